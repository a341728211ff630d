/* SPDX-License-Identifier: MIT */

/* Keeps the focus in its place while a list is made anew. */

#pragma once

#include <gtk/gtk.h>

/* Returns NULL if the focus is not within @container. */
GArray *sb_focus_save (GtkWidget *container);

/* Gives the focus to what is now at @place, or near it. */
void sb_focus_restore (GtkWidget *container, GArray *place);
