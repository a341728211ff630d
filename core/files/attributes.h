/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/tree.h"

/* The mode, owner and extended attributes of what is in a share. Errors are SB_ERRNO. */

/* Returns them as text, for the journal. @place is a file or a folder. */
char *sb_attributes_read (const SbPlace *place, GError **error);

/* Gives @fd all that it can have, and fails if that is not all. */
gboolean sb_attributes_apply (int fd, const char *attributes, GError **error);

/* Gives the folder at @place what it can have of @attributes, which may be NULL. */
void sb_attributes_restore (const SbPlace *place, const char *attributes);

/* Makes what the daemon creates private, and remembers the umask that it was started with. */
void sb_take_umask (void);

/* What a new file with @mode gets under that umask. */
mode_t sb_mask_for_user (mode_t mode);

/* As openat() with O_CREAT and O_EXCL, and as mkdirat(), under that umask. */
int sb_create_for_user (int folder_fd, const char *name, mode_t mode);
int sb_make_folder_for_user (int folder_fd, const char *name);
