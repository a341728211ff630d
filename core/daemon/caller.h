/* SPDX-License-Identifier: MIT */

/* Who makes a call. The daemon decides this; no message can claim it. */

#pragma once

#include <gio/gio.h>

#include "daemon/grant.h"
#include "files/access.h"
#include "state/receipt.h"

typedef struct SbCompanion SbCompanion;
typedef struct SbCrew SbCrew;
typedef struct SbOperation SbOperation;
typedef struct SbRun SbRun;

typedef enum
{
  SB_CALLER_USER,
  SB_CALLER_ASSISTANT,
  SB_CALLER_SERVICE,
  SB_CALLER_SESSION,
  SB_N_CALLER_KINDS,
} SbCallerKind;

typedef struct
{
  SbCallerKind kind;
  guint64 id;         /* one for each connection; it scopes sandboxIds */
  GCancellable *gone; /* cancelled when that connection ends */
  char *json;         /* as plugins see it */

  /* For a session. Without a grant, the tool's top-level code is running. */
  SbGrant *grant;
  SbReceipt *receipt;
  SbRun *run;             /* NULL once it has ended */
  SbCrew *crew;           /* made on first use, and freed as the run ends */
  SbCompanion *companion; /* the session's, while it serves this caller */

  SbAccess *files;        /* made on first use */
  SbOperation *operation; /* of the user's changes to files, while they make up a task */
} SbCaller;

SbCaller *sb_caller_new (SbCallerKind kind);
SbCaller *sb_caller_ref (SbCaller *caller);
void sb_caller_unref (SbCaller *caller);

/* Gives a session's caller its permissions, as main() is about to start. */
void sb_caller_grant (SbCaller *caller, const char *task_id, SbGrant *grant);

SbCrew *sb_caller_get_crew (SbCaller *caller);

const char *sb_caller_kind_name (SbCallerKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbCaller, sb_caller_unref)
