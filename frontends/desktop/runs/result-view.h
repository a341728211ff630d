/* SPDX-License-Identifier: MIT */

/* A tool's result, for a reader who does not know JSON. */

#pragma once

#include "desktop/widgets.h"

/* Appends to @box. Returns the text that it has shown as rows, or NULL. */
char *sb_result_view_fill (GtkBox *box, SbJson result);

/* Adds a last row to @list that tells of @n_more, if there are any. */
void sb_list_add_more (GtkWidget *list, guint n_more);
