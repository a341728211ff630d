/* SPDX-License-Identifier: MIT */

/* A file before and after a rehearsal's change. */

#pragma once

/* @name is the file's. @before and @after are paths on this computer, and one may be NULL. */
void sb_show_comparison (const char *name, const char *before, const char *after);
