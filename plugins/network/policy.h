/* SPDX-License-Identifier: MIT */

/* The one place that decides which hosts and addresses a run may reach. */

#pragma once

#include <gio/gio.h>

#include "base/json.h"
#include "network/target.h"

/* Before any DNS query: the tool's @permissions, and the user's ceiling over them. Sets @account if
 * the host is that of one of the tool's accounts. */
gboolean sb_policy_check_host (SbJson permissions, const SbTarget *target, char **account,
                               GError **error);

/* Whether @account's credential may be sent to @target, which is one of its hosts. */
gboolean sb_policy_check_signing (const char *account, const SbTarget *target, GError **error);

/* After it. Returns: (transfer container): those of @addresses that may be
 * connected to, or NULL with @error set. */
GList *sb_policy_filter_addresses (const SbTarget *target, GList *addresses, GError **error);

/* Instead, if the name has no address here: whether a proxy may look it up. */
gboolean sb_policy_check_unresolved (const SbTarget *target, GError **error);

/* The value for @target's may_be_private. */
gboolean sb_policy_grants_private (SbJson permissions, const SbTarget *target);
