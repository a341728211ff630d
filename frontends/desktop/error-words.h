/* SPDX-License-Identifier: MIT */

/* What went wrong, as one or two sentences in the user's language. They are chosen by code and
 * reason, never by the daemon's text, and are not markup. */

#pragma once

#include "base/reason.h"

/* The domain of errors that the window raises itself, whose message is already translated:
 *   g_set_error (error, SB_WORDED_ERROR, 0, _ ("…")) */
#define SB_WORDED_ERROR (g_quark_from_static_string ("sunaba-worded-error"))

char *sb_word_error (const GError *error);

/* The "reason" that stands beside a problem in an answer. NULL if it is absent or unknown. */
char *sb_word_reason (SbJson reason);

/* Why @task failed or stopped, or NULL if it did neither. It uses the receipt and the result where
 * @task has them. */
char *sb_word_failure (SbJson task);

/* A finding of doctor.check. */
char *sb_word_finding (SbJson finding);
