/* SPDX-License-Identifier: MIT */

#pragma once

/* Makes the file tree the only place where SQLite can open a file. A second call does nothing. */
void sb_vfs_install (void);
