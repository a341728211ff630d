/* SPDX-License-Identifier: MIT */

/* What asks for approval, and what it lacks. */

#pragma once

#include "daemon/policy/grant.h"

/* Stored in the database. */
typedef enum
{
  SB_SCOPE_RUN = 1 << 0,     /* to run at all, under approval.always */
  SB_SCOPE_SECRETS = 1 << 1, /* to be given the tool's secrets */
  SB_SCOPE_FILES = 1 << 2, /* to see private data while it has hosts that this did not come from */
  SB_SCOPE_SECRET_FILES = 1 << 3, /* to read the files that hold one other tool's secrets */
  SB_SCOPE_ACCOUNTS = 1 << 4, /* to make those requests with its accounts that the user guards */

  /* Only stored. It stands for SB_SCOPE_FILES where a "*" is not among the source's own hosts, but
   * comes with a tool that it calls. */
  SB_SCOPE_RELAYS = 1 << 5,
} SbScopes;

/* What a run needs the user to approve. */
typedef struct
{
  SbScopes scopes;
  char *file;         /* that it wanted. NULL or empty if none is known */
  char *secret_of;    /* for SB_SCOPE_SECRET_FILES */
  gboolean is_stored; /* it wanted what an earlier run stored after reading the file */

  /* For SB_SCOPE_FILES: the data is from this account, and not from a file. Several names are
   * joined by commas. That is no account's name, so none of the run's hosts is then exempt.
   * For SB_SCOPE_ACCOUNTS alone: the account that it wanted to use. */
  char *account;
  char *request; /* for SB_SCOPE_ACCOUNTS: what it wanted to send, or NULL */

  /* For SB_SCOPE_FILES, if the data and the hosts meet only through calls between tools: those
   * hosts, joined by ";". Otherwise NULL, for the subject's own. */
  char *hosts;

  char *request_account; /* the one that the request was to be made with, if that is known */
} SbNeed;

/* One that is written on the stack may borrow its strings. These are for one that owns them. */
SbNeed sb_need_copy (const SbNeed *need);
void sb_need_clear (SbNeed *need);

typedef struct
{
  char *name;   /* a tool's, or one made from a script's digest */
  char *source; /* a JSON string */
  char *lock;   /* or NULL */
  char *permissions;
  char *digest;
  SbGrant *grant;

  /* Other scripts run in the same sandbox, so approving this one says little. */
  gboolean shares_sandbox;

  /* Only to be shown. Either may be NULL. */
  char *description; /* its own */
  char *task;        /* the outermost of the run that it is in */
} SbSubject;

/* @tool is NULL for a one-off script. */
SbSubject *sb_subject_new (const char *tool, SbJson source, SbJson lock, SbGrant *grant);
/* Adds what the user is shown of @lock, which may be absent, to an open object. */
void sb_lock_write (SbJson lock, GString *out);

SbSubject *sb_subject_ref (SbSubject *subject);
void sb_subject_unref (SbSubject *subject);

/* The hosts that could get the data of SB_SCOPE_FILES, and whether "*" is among them. */
GStrv sb_need_list_hosts (const SbSubject *subject, const SbNeed *need);
gboolean sb_need_reaches_anywhere (const SbSubject *subject, const SbNeed *need);

/* Whether it is one of the scripts that explore a site in a browser that is signed in. Those are
 * approved together, for a time. */
gboolean sb_subject_is_exploring (const SbSubject *subject);
gboolean sb_need_is_for_exploring (const SbSubject *subject, const SbNeed *need);

/* What holds for one source only cannot be given to a sandbox that others share. */
gboolean sb_need_is_approvable (const SbSubject *subject, const SbNeed *need);

/* Adds who asks, and for what, to an open object. base/words/approval.h has the members. */
void sb_need_write (const SbSubject *subject, const SbNeed *need, GString *out);

/* Its name, as a word of a command. */
char *sb_subject_quote (const SbSubject *subject);

/* The message of the error with which a run is refused. */
char *sb_need_explain (const SbSubject *subject, const SbNeed *need);

/* A file's name or a request, in quotes, on one line and with nothing hidden. NULL if it is empty.
 */
char *sb_need_quote (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbSubject, sb_subject_unref)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SbNeed, sb_need_clear)
