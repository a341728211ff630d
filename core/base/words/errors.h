/* SPDX-License-Identifier: MIT */

/* What went wrong, for the window and for notifications: a sentence or two in the user's language.
 * They are chosen by code and reason, never by the daemon's text, and are not markup. */

#pragma once

#include "base/reason.h"

#define SB_TEXT_DOMAIN "sunaba"

/* The domain of errors that a frontend raises itself, whose message is already translated:
 *   g_set_error (error, SB_WORDED_ERROR, 0, _ ("…")) */
#define SB_WORDED_ERROR (g_quark_from_static_string ("sunaba-worded-error"))

char *sb_word_error (const GError *error);

/* The "reason" that stands beside a problem in an answer. NULL if it is absent or unknown. */
char *sb_word_reason (SbJson reason);

/* Why @task failed or stopped, or NULL if it did neither. It uses the receipt and the result where
 * @task has them. */
char *sb_word_failure (SbJson task);

/* One of the "notices" of @receipt. NULL if it has no reason, as one from a sandbox has not. */
char *sb_word_notice (SbJson receipt, const char *notice);

/* A finding of doctor.check that is not "ok". */
char *sb_word_finding (SbJson finding);
