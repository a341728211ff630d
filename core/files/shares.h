/* SPDX-License-Identifier: MIT */

/* The user's folders that tools may read, at /Shared/NAME. */

#pragma once

#include "base/sqlite-store.h"

gboolean sb_shares_add (SbStore *store, const char *name, const char *folder, GError **error);
gboolean sb_shares_remove (SbStore *store, const char *name, GError **error);
GStrv sb_shares_list (SbStore *store, GError **error);

/* Adds each name, with its folder, to an open object. */
gboolean sb_shares_write (SbStore *store, GString *out, GError **error);

/* Returns -1 on failure: with @error set if it is the database's, and otherwise errno. */
int sb_shares_open (SbStore *store, const char *name, GError **error);

/* Refuses a folder that would show Sunaba's own database or configuration to tools. */
gboolean sb_check_shareable (const char *folder, GError **error);
