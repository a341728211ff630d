/* SPDX-License-Identifier: MIT */

/* What the user has approved, and what waits for them.
 *
 * An approval is of one source with one set of permissions. Hosts that may
 * receive the user's files are approved apart from that, in the configuration. */

#pragma once

#include "daemon/daemon.h"

/* Stored in the database. */
typedef enum
{
  SB_SCOPE_RUN = 1 << 0,     /* to run at all, under approval.always */
  SB_SCOPE_SECRETS = 1 << 1, /* to be given the tool's secrets */
  SB_SCOPE_FILES = 1 << 2,   /* to read the user's files while it has the network */
} SbScopes;

typedef struct
{
  char *name;   /* a tool's, or one made from a script's digest */
  char *source; /* a JSON string */
  char *permissions;
  char *digest;
  SbGrant *grant;

  /* Other scripts run in the same sandbox, so approving this one says little. */
  gboolean shares_sandbox;
} SbSubject;

/* @tool is NULL for a one-off script. */
SbSubject *sb_subject_new (const char *tool, SbJson source, SbGrant *grant);

/* An installed tool as it is now, or a script that has asked. @scopes is what it could use. */
SbSubject *sb_subject_find (SbDaemon *daemon, const char *name, SbScopes *scopes, GError **error);
void sb_subject_free (SbSubject *subject);

/* What a run needs before main() starts. */
SbScopes sb_approval_needed_to_start (SbDaemon *daemon, const char *tool, const SbGrant *grant);

/* What approval.always asks of a run that gets the network or a file, by any route. */
SbScopes sb_approval_needed_for_any_access (SbDaemon *daemon);

SbScopes sb_approval_find_missing (SbDaemon *daemon, const SbSubject *subject, SbScopes wanted);

/* What a run of the installed tool @subject can be expected to be refused for. */
SbScopes sb_approval_find_awaited (SbDaemon *daemon, const SbSubject *subject);

/* For @for_ms, this also covers other sources of the tool that ask for no more. */
gboolean sb_approval_grant (SbDaemon *daemon, const SbSubject *subject, SbScopes scopes,
                            gint64 for_ms, GError **error);

/* A new secret is for the source that it was entered for. */
gboolean sb_approval_revoke_secrets_of_others (SbDaemon *daemon, const SbSubject *subject,
                                               GError **error);

/* Adds @patterns to approval.file-hosts. */
gboolean sb_approval_grant_hosts (SbDaemon *daemon, const char *const *patterns, GError **error);

/* Notes the request for "sunaba approve", and fails with SB_ERROR_APPROVAL_REQUIRED. */
gboolean sb_approval_refuse (SbDaemon *daemon, const SbSubject *subject, SbScopes missing,
                             GError **error);

gboolean sb_approval_drop_request (SbDaemon *daemon, const char *name, GError **error);

/* The names of those that have asked, oldest first. */
GStrv sb_approval_list_requests (SbDaemon *daemon);

/* approval-text.c */

/* The lines of the source that the user has not yet trusted: all of them unless @was_trusted. */
char *sb_approval_compare (SbDaemon *daemon, const SbSubject *subject, gboolean *was_trusted);

/* The permissions in plain words, and the source or how it has changed. */
char *sb_approval_describe (SbDaemon *daemon, const SbSubject *subject, SbScopes missing);
char *sb_approval_explain (const SbSubject *subject, SbScopes missing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbSubject, sb_subject_free)
