/* SPDX-License-Identifier: MIT */

#pragma once

/* Unmaps the read-only pages that loading has touched in the program and its libraries. Most are
 * never wanted again, and the rest come back from the page cache. */
void sb_pages_release (void);
