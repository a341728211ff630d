/* SPDX-License-Identifier: MIT */

/* What the user has approved, and what waits for them.
 *
 * An approval is of one source with one set of permissions. Hosts that may
 * receive the user's private data are approved apart from that, in the configuration. */

#pragma once

#include "daemon/loader/plugins.h"
#include "daemon/trust/need.h"
#include "daemon/trust/vault.h"

#define SB_FILE_HOSTS "approval.file-hosts"

typedef struct
{
  SbStore *store;
  SbConfig *config;
  SbPlugins *plugins;
  SbVault *vault;
} SbTrust;

/* An installed tool as it is now, a server's tool, or a script that has asked. */
SbSubject *sb_subject_find (SbTrust *trust, const char *name, GError **error);

/* Fills @need, which then owns its strings, with what a run needs before main() starts. @tool may
 * be NULL. */
gboolean sb_approval_needed_to_start (SbTrust *trust, const char *tool, const SbGrant *grant,
                                      SbNeed *need, GError **error);

/* What approval.always asks of a run that gets the network or a file, by any route. */
SbScopes sb_approval_needed_for_any_access (SbConfig *config);

/* Takes the scopes that have been approved out of @need. */
gboolean sb_approval_find_missing (SbTrust *trust, const SbSubject *subject, SbNeed *need,
                                   GError **error);

/* How far to look past what a run of @subject has been refused for, and what it needs to start. */
typedef enum
{
  SB_AWAITED_NOW,
  SB_AWAITED_FORESEEN, /* files and accounts too, if an earlier version was approved for them */
  SB_AWAITED_OFFERED,  /* those, if the user approves a tool that waits for nothing and never has */
} SbAwaited;

/* Fills @need, which then owns its strings, with what is missing. */
gboolean sb_approval_find_awaited (SbTrust *trust, const SbSubject *subject, SbAwaited extent,
                                   SbNeed *need, GError **error);

/* The same, as it is now, for one that has asked. A tool that has been uninstalled since has no
 * @subject, and needs nothing. */
gboolean sb_approval_find_request (SbTrust *trust, const char *name, SbSubject **subject,
                                   SbNeed *need, GError **error);

/* For @for_ms, this also covers other sources of the tool that ask for no more, and for a script
 * with a login, other scripts. One that is exploring gets an hour unless @for_ms is given. */
gboolean sb_approval_grant (SbTrust *trust, const SbSubject *subject, const SbNeed *need,
                            gint64 for_ms, GError **error);

/* A new secret is for the source that it was entered for, and for no other. That source is given
 * the tool's secrets only if this is its @only_secret. */
gboolean sb_approval_bind_secrets (SbTrust *trust, const SbSubject *subject, gboolean only_secret,
                                   GError **error);

/* An approval covers the accounts that the user was shown as guarded. This takes back those of the
 * sources that name @account, as that is added or its guard changes. */
gboolean sb_approval_withdraw_account (SbTrust *trust, const char *account, GError **error);

/* Adds @patterns to approval.file-hosts. */
gboolean sb_approval_grant_hosts (SbTrust *trust, const char *const *patterns, GError **error);

/* Notes the request for "sunaba approve". */
gboolean sb_approval_request (SbTrust *trust, const SbSubject *subject, const SbNeed *missing,
                              GError **error);

/* The same, and fails with SB_ERROR_APPROVAL_REQUIRED. */
gboolean sb_approval_refuse (SbTrust *trust, const SbSubject *subject, const SbNeed *missing,
                             GError **error);

gboolean sb_approval_drop_request (SbTrust *trust, const char *name, GError **error);

/* The names of those that have asked, oldest first. */
GStrv sb_approval_list_requests (SbTrust *trust, GError **error);

/* Adds all that the user must see to decide to the open object @out. base/words/approval.h has
 * the members, and puts them in words. */
gboolean sb_approval_write (SbTrust *trust, const SbSubject *subject, const SbNeed *need,
                            GString *out, GError **error);
