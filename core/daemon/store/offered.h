/* SPDX-License-Identifier: MIT */

/* The tools that a plugin offers: those of the user's other MCP servers, each named SERVER/TOOL.
 *
 * The core keeps their list, so that it can search them and decide on a call without starting a
 * server. The plugin says which revision of the list it knows, and so notices a stale decision. */

#pragma once

#include "daemon/policy/grant.h"
#include "daemon/store/tools.h"

/* Replaces the tools of @account, a server's, with @tools, as tools/list of MCP gives them.
 * Returns the revision. */
char *sb_offered_replace (SbStore *store, const char *account, SbJson tools, GError **error);

/* Call in a transaction. */
gboolean sb_offered_remove (SbStore *store, const char *account, GError **error);

/* Points into a query. */
typedef struct
{
  const char *revision; /* NULL until the server has been listed */
  gboolean guards_writes;
  SbJson definition; /* absent if the server has no such tool */
  gboolean is_read_only;
} SbOffered;

/* Fails if there is no such server. Returns: (transfer full): what @offered points into. */
SbQuery *sb_offered_find (SbStore *store, const char *name, SbOffered *offered, GError **error);

/* These fail with SB_ERROR_NOT_FOUND: for a server, and for a tool that its server does not have.
 */
gboolean sb_offered_refuse_server (const char *account, GError **error);
gboolean sb_offered_refuse_unknown (const char *name, GError **error);

/* Fails if @name is that of a server's tool, and the server's last list lacks it. */
gboolean sb_offered_check_listed (SbStore *store, const char *name, GError **error);

/* As sb_tools_find_at(), but @name may be SERVER/TOOL too. That stands for a small tool which does
 * nothing but call it, so the rules for a tool that calls one hold for any caller. */
SbQuery *sb_tools_find_callable (SbStore *store, const char *name, gint64 version, SbTool *tool,
                                 GError **error);

/* Gives them from the name @first on, in order, until @func returns FALSE. */
typedef gboolean (*SbOfferedFunc) (const char *name, const char *description, gpointer user_data);
gboolean sb_offered_list (SbStore *store, const char *first, SbOfferedFunc func, gpointer user_data,
                          GError **error);

/* Whether a tool of @account that @grant allows may reach the outside world. */
gboolean sb_offered_is_open (SbStore *store, const char *account, const SbGrant *grant,
                             gboolean *is_open, GError **error);

gboolean sb_offered_has_unlisted (SbStore *store, gboolean *has_unlisted, GError **error);
