/* SPDX-License-Identifier: MIT */

/* Who makes a call. The daemon decides this; no message can claim it. */

#pragma once

#include <gio/gio.h>

#include "daemon/policy/grant.h"
#include "files/access.h"
#include "state/receipt.h"

typedef enum
{
  SB_CALLER_USER,
  SB_CALLER_ASSISTANT,
  SB_CALLER_SERVICE,
  SB_CALLER_SESSION,
  SB_N_CALLER_KINDS,
} SbCallerKind;

typedef struct SbCaller SbCaller;

/* The run in whose name a session calls. */
typedef struct
{
  const char *task_id;
  const char *tool; /* NULL for a one-off script */
  SbMask *mask;
  SbSide *overlay;  /* NULL unless it is a rehearsal */
  SbCaller *parent; /* that of the run which called it, or NULL */

  /* Whether it may read files without asking, whichever they are. */
  gboolean (*may_read_all) (gpointer user_data);
  gpointer user_data;
} SbCallerRun;

struct SbCaller
{
  SbCallerKind kind;
  guint64 id;         /* one for each connection; it scopes sandboxIds */
  GCancellable *gone; /* cancelled when that connection ends */
  char *json;         /* as plugins see it */

  SbAccess *files; /* see sb_caller_get_files() */
  GData *data;     /* what the layers above keep for it */

  /* For a session. Without a grant, the tool's top-level code is running. */
  SbGrant *grant;
  SbReceipt *receipt;
  gboolean is_rehearsal;
  const SbCallerRun *run; /* NULL once it has ended */
};

SbCaller *sb_caller_new (SbCallerKind kind);
SbCaller *sb_caller_ref (SbCaller *caller);
void sb_caller_unref (SbCaller *caller);

/* Gives a session's caller its permissions, as main() is about to start. */
void sb_caller_grant (SbCaller *caller, SbGrant *grant);

/* Returns: (transfer none): its use of @tree, which begins with the first call of this. */
SbAccess *sb_caller_get_files (SbCaller *caller, SbTree *tree);

const char *sb_caller_kind_name (SbCallerKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbCaller, sb_caller_unref)
