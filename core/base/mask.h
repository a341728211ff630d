/* SPDX-License-Identifier: MIT */

/* Hides secrets: a run's in all that it outputs, and an account's in what its hosts answer. */

#pragma once

#include "base/json.h"

typedef struct SbMask SbMask;

SbMask *sb_mask_new (void);
void sb_mask_free (SbMask *mask);

/* @secret is any JSON value; each string or number in it of 6 or more
 * characters is hidden from now on, in each form of base/respellings.h. */
void sb_mask_add (SbMask *mask, SbJson secret);

/* The same for a string. One of 3 to 5 characters, such as a PIN, is hidden too, in text and
 * JSON, unless it is part of a longer number or word. */
void sb_mask_add_code (SbMask *mask, SbJson code);

/* Hides all that @other does by now. */
void sb_mask_add_all (SbMask *mask, const SbMask *other);

/* Return: (transfer full) (nullable): a copy with the secrets hidden, or NULL if there was nothing
 * to hide. A value keeps its type, so a number that equals a secret becomes 0. */
char *sb_mask_json (SbMask *mask, SbJson json);
char *sb_mask_text (SbMask *mask, const char *text);

/* A sentence on what those two have hidden so far, or NULL if nothing. */
const char *sb_mask_get_notice (const SbMask *mask);

/* For text that arrives in pieces: how many of its bytes can be masked and passed on
 * without cutting a secret that the next piece may complete. */
gsize sb_mask_count_settled (const SbMask *mask, const GString *text);

/* Grows with each new secret. */
guint sb_mask_get_size (const SbMask *mask);

/* For any bytes that arrive in pieces: whether @data holds a secret, or completes one. @held
 * starts empty, and carries what may be the start of a secret from one piece to the next. */
gboolean sb_mask_search (const SbMask *mask, GString *held, gconstpointer data, gsize length);

/* As that, but gives the bytes that are settled, with the secrets hidden, and sets @has_hidden if
 * there was one. Only what may be the start of a secret is held back, until @is_last. */
GBytes *sb_mask_filter (SbMask *mask, GString *held, GBytes *piece, gboolean is_last,
                        gboolean *has_hidden);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbMask, sb_mask_free)
