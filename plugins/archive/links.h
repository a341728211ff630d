/* SPDX-License-Identifier: MIT */

/* Follows the hard links of a tar. The tar holds a file's content once, under its first name.
 * Each further name is extracted as a copy, so that no output can stand for another file. */

#pragma once

#include "archive/reader.h"

/* The host lets 64 outputs be open, so one pass over the archive makes this many copies of a file.
 */
#define SB_COPIES_A_PASS 64

typedef struct SbLinks SbLinks;

SbLinks *sb_links_new (void);
void sb_links_free (SbLinks *links);

/* Takes each entry in turn. One that is a link to the name @target, which is otherwise NULL,
 * gets its original and its size if it can be copied, and is then no longer skipped. */
void sb_links_follow (SbLinks *links, SbEntry *entry, const char *target);
