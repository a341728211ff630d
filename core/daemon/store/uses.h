/* SPDX-License-Identifier: MIT */

/* Which tools have used a folder, an account, a server or a host.
 *
 * The table "uses" has the last run of each tool that did, for as long as that is in the history.
 * Triggers fill it from the receipt as a run ends, so no answer needs a search of the history. A
 * resource is named:
 *
 *   /               the tree, without the shares
 *   /Shared/NAME    a share
 *   NAME            an account or a server, as base/account-name.h has it
 *   host:PATTERN    a host */

#pragma once

#include "daemon/store/store.h"

/* Adds {name?, taskId, endedAt} for each tool to an open array, newest first. One-off scripts count
 * as one, without a name. A pattern with "*" stands for each host that it matches. */
gboolean sb_uses_write (SbStore *store, const char *resource, GString *out, GError **error);
