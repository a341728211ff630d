/* SPDX-License-Identifier: MIT */

/* The user's folders that tools may read, at /Shared/NAME. */

#pragma once

#include "base/sqlite-store.h"

gboolean sb_shares_add (SbStore *store, const char *name, const char *folder, GError **error);
gboolean sb_shares_remove (SbStore *store, const char *name, GError **error);
GStrv sb_shares_list (SbStore *store);

/* Adds each name, with its folder, to an open object. */
void sb_shares_write (SbStore *store, GString *out);

/* Returns -1, with errno set, on failure. */
int sb_shares_open (SbStore *store, const char *name);

/* Refuses a folder that would show Sunaba's own database or configuration to tools. */
gboolean sb_check_shareable (const char *folder, GError **error);
