/* SPDX-License-Identifier: MIT */

/* A boxed list with a row for each item of a JSON array, and rows that do something. */

#pragma once

#include "desktop/widgets.h"

typedef void (*SbRowFunc) (GtkWidget *list, SbJson item);

/* It shows @empty while there are no items, and offers more after SB_PAGE_ROWS. */
GtkWidget *sb_item_list_new (SbRowFunc add_row, const char *empty);

/* Does nothing if @items are those that it has, and otherwise keeps the focus on its row. */
void sb_item_list_set (GtkWidget *list, SbJson items);

/* A titled group around @child. @title and @description may be NULL, and are markup. */
GtkWidget *sb_group_new (const char *title, const char *description, GtkWidget *child);

/* Makes the row lead to the page that @show opens for @name. */
void sb_row_add_link (GtkWidget *row, void (*show) (const char *name), const char *name);

/* Adds a button that calls @on_click with @owner, which must outlive it. */
GtkWidget *sb_row_add_action (GtkWidget *row, const char *label, void (*on_click) (gpointer owner),
                              gpointer owner);

/* Adds a row that is a switch. */
GtkSwitch *sb_list_add_switch (GtkWidget *list, const char *title, const char *subtitle,
                               gboolean is_on);

GtkWidget *sb_list_add_warning (GtkWidget *list, const char *title, const char *subtitle);
