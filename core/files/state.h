/* SPDX-License-Identifier: MIT */

/* What is at a path, as the journal writes it down. Errors are SB_ERRNO. */

#pragma once

#include "files/tree.h"

/* A state is one of these two, or a file's size and modification time. That notices most
 * changes cheaply, but two files can have one state: entry.h tells them apart. */
#define SB_STATE_ABSENT ""
#define SB_STATE_FOLDER "folder"

char *sb_state_of (const struct stat *st);

/* @place may be NULL, for a path whose folder is missing. */
char *sb_state_at (const SbPlace *place);

/* Fails with ESTALE if another program has changed @place since it was found. */
gboolean sb_place_check_unchanged (const SbPlace *place, GError **error);

gboolean sb_state_is_file (const char *state);
gint64 sb_state_get_size (const char *state);
struct timespec sb_state_get_time (const char *state);

/* The time to give a file that is being written. The kernel's own ticks in milliseconds, so two
 * writes could share a state. */
struct timespec sb_state_now (void);
gboolean sb_state_set_time (int fd, struct timespec modified, GError **error);

/* Tells files apart by inode, so that it follows a rename; and by birth, since the numbers of
 * removed files are used again. With an empty @name, @fd is the file itself. */
char *sb_identify (int fd, const char *name);

/* Returns FALSE to stop. */
typedef gboolean (*SbChunkFunc) (const char *bytes, gsize length, gint64 position,
                                 gpointer user_data);

/* Gives @func the bytes from @start to @end, or to the end of the file if that comes first. */
gboolean sb_read_range (int fd, gint64 start, gint64 end, SbChunkFunc func, gpointer user_data,
                        GError **error);

/* Both files have @size bytes. One that cannot be read differs. */
gboolean sb_files_are_equal (int a, int b, gint64 size);
