/* SPDX-License-Identifier: MIT */

/* The user's accounts, and their servers: see base/account-name.h. Of each, the core reads what it
 * needs to decide on a run:
 *
 *   hosts      the patterns of those that get its credential
 *   approves   what a source needs the user's approval for: "writes", "all" or "nothing"
 *   is_lapsed  its login has to be renewed
 *
 * The rest is a plugin's: details, which may be shown, and the sealed secret. But an account
 * whose details have the kind "browser" is a login: see run/run-login.c. */

#pragma once

#include "daemon/policy/grant.h"
#include "daemon/store/store.h"

/* Returns: (transfer full): @grant, with the terms of those of its accounts and servers that exist.
 */
SbGrant *sb_accounts_complete (SbStore *store, SbGrant *grant, GError **error);

/* The same for a tool's metadata, or its permissions. */
SbGrant *sb_accounts_read_grant (SbStore *store, SbJson metadata, GError **error);

/* Fails with SB_ERROR_SETTINGS_REQUIRED and the user's command, unless @name can be used. */
gboolean sb_accounts_check (SbStore *store, const char *name, GError **error);

/* The same for each account of @grant. A server's trouble fails only the calls to it. */
gboolean sb_accounts_check_grant (SbStore *store, const SbGrant *grant, GError **error);

/* What tools stored with @name stays private, and is not for a later account of that name. */
gboolean sb_accounts_disown_data (SbStore *store, const char *name, GError **error);

/* Adds {name, hosts, approves, isLapsed, toolCount?} and the details of each account, or of each
 * server, to an open array. */
gboolean sb_accounts_write (SbStore *store, gboolean of_servers, GString *out, GError **error);
