/* SPDX-License-Identifier: MIT */

/* An error's reason: a stable name for its cause, finer than its code, by which the user's
 * frontends tell errors apart and word them.
 *
 * It is attached to the address of a GError or a sunaba_error, as a GLib dataset. So neither struct
 * changes, every module of a process sees it, and code that does not ask for it never meets it.
 * It follows g_error_copy(), g_propagate_error() and g_prefix_error(). */

#pragma once

#include "base/channel.h"
#include "base/error.h"
#include "sunaba-plugin.h"

typedef struct
{
  const char *name;
  const char *subject; /* what the sentence names, such as a file or a site; or NULL */
} SbReason;

/* Takes a literal name, and a subject if its sentence has one. A test holds each use against
 * words/reason-sentences.c. */
#define SB_REASON(...) ((SbReason){ __VA_ARGS__ })

/* A notice on a receipt is also in a list of this name, followed by that of its reason. */
#define SB_NOTICES_FOR "notices:"

/* As g_error_new(), sb_fail() and sb_fail_with_errno(). */
GError *sb_error_new_for (SbReason reason, SbError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
gboolean sb_fail_for (GError **error, SbReason reason, SbError code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
gboolean sb_fail_with_errno_for (GError **error, SbReason reason, int code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* Gives @reason to an error that is set and has none yet. One from another library becomes
 * SB_ERROR_INTERNAL, as it would on the bus. Returns FALSE. */
gboolean sb_explain (GError **error, SbReason reason);

/* The same for a reason that sb_reason_of() gave, which may be absent. */
gboolean sb_explain_as (GError **error, SbJson reason);

/* @error is a GError, a sunaba_error or NULL.
 * Returns: {name, subject?}, which lasts as long as @error; or an absent value. */
SbJson sb_reason_of (gconstpointer error);
gboolean sb_has_reason (gconstpointer error, SbReason reason);

/* Onto the bus. The result borrows the message of @error. */
typedef sunaba_error SbFailure;
SbFailure *sb_failure_new (const GError *error);
void sb_failure_free (SbFailure *failure);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbFailure, sb_failure_free)

/* Off the bus. NULL gives NULL. */
GError *sb_error_from_failure (const sunaba_error *failure);

/* Off the daemon's socket, where the reason is the error frame's data. */
GError *sb_error_from_frame (const SbFrame *frame);
