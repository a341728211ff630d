/* SPDX-License-Identifier: MIT */

/* The capability sandboxes of one run, and the calls that wait for them.
 *
 * A sandbox takes one call at a time. So a crash fails one call, cancelling is killing, and a
 * plugin need not be thread-safe. Calls in parallel get several. */

#pragma once

#include "daemon/capability/blobs.h"
#include "daemon/capability/sandbox.h"

typedef struct SbSandboxes SbSandboxes;

/* One call's claim on a sandbox. It lives in its owner. */
typedef struct
{
  SbPlugin *plugin;
  gboolean with_cache;

  /* loaded() gives it the sandbox. ended() must remove the claim; with a NULL reason, the run has
   * ended. */
  const SbSandboxHandlers *handlers;
  gpointer user_data;
} SbClaim;

/* Returns: (transfer none): those of a session's caller, made at the first call of this. */
SbSandboxes *sb_sandboxes_of (SbCaller *caller);

/* As a run ends, the first ends its claims and destroys its sandboxes. The second drops its blobs,
 * and belongs on the fiber. */
void sb_sandboxes_stop (SbCaller *caller);
void sb_sandboxes_free (SbCaller *caller);

/* The bytes that the run and its plugins pass to each other. */
SbBlobs *sb_sandboxes_get_blobs (SbSandboxes *sandboxes);

/* A claim is added at once, so that it hears of the run's end, and later asks for a sandbox. */
void sb_sandboxes_add (SbSandboxes *sandboxes, SbClaim *claim);
void sb_sandboxes_request (SbSandboxes *sandboxes, SbClaim *claim);

/* Gives up the claim's sandbox, if it has one. Unless @is_reusable, that is destroyed. */
void sb_sandboxes_release (SbSandboxes *sandboxes, SbClaim *claim, gboolean is_reusable);
void sb_sandboxes_remove (SbSandboxes *sandboxes, SbClaim *claim);
