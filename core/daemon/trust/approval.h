/* SPDX-License-Identifier: MIT */

/* What the user has approved, and what waits for them.
 *
 * An approval is of one source with one set of permissions. Hosts that may
 * receive the user's files are approved apart from that, in the configuration. */

#pragma once

#include "daemon/loader/plugins.h"
#include "daemon/trust/vault.h"

typedef struct
{
  SbStore *store;
  SbConfig *config;
  SbPlugins *plugins;
  SbVault *vault;
} SbTrust;

/* Stored in the database. */
typedef enum
{
  SB_SCOPE_RUN = 1 << 0,          /* to run at all, under approval.always */
  SB_SCOPE_SECRETS = 1 << 1,      /* to be given the tool's secrets */
  SB_SCOPE_FILES = 1 << 2,        /* to read the user's files while it has the network */
  SB_SCOPE_SECRET_FILES = 1 << 3, /* to read the files that hold one other tool's secrets */
} SbScopes;

/* What a run needs the user to approve. */
typedef struct
{
  SbScopes scopes;
  char *file;         /* that it wanted. NULL or empty if none is known */
  char *secret_of;    /* for SB_SCOPE_SECRET_FILES */
  gboolean is_stored; /* it wanted what an earlier run stored after reading the file */
} SbNeed;

/* One that is written on the stack may borrow its strings. These are for one that owns them. */
SbNeed sb_need_copy (const SbNeed *need);
void sb_need_clear (SbNeed *need);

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

/* An installed tool as it is now, or a script that has asked. */
SbSubject *sb_subject_find (SbTrust *trust, const char *name, GError **error);
void sb_subject_free (SbSubject *subject);

/* What a run needs before main() starts. @tool may be NULL. */
gboolean sb_approval_needed_to_start (SbTrust *trust, const char *tool, const SbGrant *grant,
                                      SbScopes *scopes, GError **error);

/* What approval.always asks of a run that gets the network or a file, by any route. */
SbScopes sb_approval_needed_for_any_access (SbConfig *config);

/* Takes the scopes that have been approved out of @need. */
gboolean sb_approval_find_missing (SbTrust *trust, const SbSubject *subject, SbNeed *need,
                                   GError **error);

/* How far to look past what a run of @subject has been refused for, and what it needs to start. */
typedef enum
{
  SB_AWAITED_NOW,
  SB_AWAITED_FORESEEN, /* files too, if an earlier version was approved for them */
  SB_AWAITED_OFFERED,  /* files, if the user approves a tool that waits for nothing and never has */
} SbAwaited;

/* Fills @need, which then owns its strings, with what is missing. */
gboolean sb_approval_find_awaited (SbTrust *trust, const SbSubject *subject, SbAwaited extent,
                                   SbNeed *need, GError **error);

/* For @for_ms, this also covers other sources of the tool that ask for no more. */
gboolean sb_approval_grant (SbTrust *trust, const SbSubject *subject, const SbNeed *need,
                            gint64 for_ms, GError **error);

/* A new secret is for the source that it was entered for, and for no other. That source is given
 * the tool's secrets only if this is its @only_secret. */
gboolean sb_approval_bind_secrets (SbTrust *trust, const SbSubject *subject, gboolean only_secret,
                                   GError **error);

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

/* approval-text.c */

/* The lines of the source that the user has not yet trusted: all of them unless @was_trusted. */
char *sb_approval_compare (SbTrust *trust, const SbSubject *subject, gboolean *was_trusted,
                           GError **error);

/* The permissions in plain words, and the source or how it has changed. */
char *sb_approval_describe (SbTrust *trust, const SbSubject *subject, const SbNeed *missing,
                            GError **error);
char *sb_approval_explain (const SbSubject *subject, const SbNeed *missing);

/* The file of @need, on one line and with nothing hidden. NULL if it has none. */
char *sb_need_show_file (const SbNeed *need);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbSubject, sb_subject_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SbNeed, sb_need_clear)
