/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/sqlite-store.h"

/* One of the user's folders, which tools see at /Shared/NAME. */
typedef struct
{
  char *name;
  char *folder; /* with no link in it */
  gboolean is_writable;

  /* What its file system was like when it was shared. Only a writable one's is tried out. */
  char *mount_point;
  gboolean ignores_case;
  gboolean marks_all_executable;
} SbShare;

void sb_share_free (SbShare *share);

/* Returns: the SbShare of each, in the order of their names. */
GPtrArray *sb_shares_load (SbStore *store, GError **error);
const SbShare *sb_shares_find (const GPtrArray *shares, const char *name, gsize length);

/* Replaces one of the same name. */
gboolean sb_shares_store (SbStore *store, const SbShare *share, GError **error);
gboolean sb_shares_delete (SbStore *store, const char *name, GError **error);

/* Opens the folder of @share, one of @shares. Fails with SB_ERRNO, and returns -1. */
int sb_share_open (const SbShare *share, const GPtrArray *shares, GError **error);

/* @path with no link in it, as far as it exists. */
char *sb_resolve (const char *path);
gboolean sb_is_mount_point (int folder_fd, const char *path);

/* Refuses a folder that would show Sunaba's own database or configuration to tools. */
gboolean sb_check_shareable (const char *folder, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbShare, sb_share_free)
