/* SPDX-License-Identifier: MIT */

/* Names and values that the user adds one by one: a server's variables, or its headers. */

#pragma once

#include "desktop/entry-row.h"

GtkWidget *sb_pairs_new (void);

/* Adds a button that adds a pair. */
void sb_pairs_offer (GtkWidget *pairs, const char *label, gboolean is_secret);

/* Adds those that are filled in to @table, and the names of the secret ones to @secrets, which may
 * be NULL. Refuses half a pair. */
gboolean sb_pairs_read (GtkWidget *pairs, GHashTable *table, GPtrArray *secrets);
