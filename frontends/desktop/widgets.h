/* SPDX-License-Identifier: MIT */

/* What the pages are put together from. Every text that these take is shown as it is, never as
 * markup, since much of it comes from tools. */

#pragma once

#include <adwaita.h>
#include <glib/gi18n.h>

#include "desktop/alert.h"
#include "desktop/link.h"

#define SB_RESOURCES "/io/sunaba/Sunaba"
#define SB_UI(name) SB_RESOURCES "/ui/" name ".ui"

/* How many rows a list shows before "Show More". */
#define SB_PAGE_ROWS 50

/* Returns: (transfer none): the app's one window, or NULL while it is closed. */
GtkWindow *sb_find_main_window (void);

GtkWidget *sb_list_new (void);

/* Adds a row to a boxed list. @icon and @subtitle may be NULL. */
GtkWidget *sb_list_add (GtkWidget *list, const char *icon, const char *title, const char *subtitle);
void sb_row_set_texts (gpointer row, const char *title, const char *subtitle);
void sb_list_clear (GtkWidget *list);
gboolean sb_list_is_empty (GtkWidget *list);

/* Adds a button for @action with a string, or NULL, as its target. With an @icon, @label is
 * its tooltip. A screen reader gets the row's title too. */
GtkWidget *sb_row_add_button (GtkWidget *row, const char *icon, const char *label,
                              const char *action, const char *target);
GtkWidget *sb_row_add_switch (GtkWidget *row, gboolean is_on);
void sb_name_button (GtkWidget *button, const char *verb, const char *subject);

/* Call once, before any widget is made. */
void sb_name_inner_controls (void);

GtkWidget *sb_expander_new (const char *title, GtkWidget *child);
GtkWidget *sb_label_new (const char *text, const char *style);

/* Cut to a length that a label can lay out. */
char *sb_shorten (const char *text, glong max_chars);

/* Calls @refresh when @widget appears, and soon after each change to @topic while it is shown. */
void sb_watch (GtkWidget *widget, const char *topic, void (*refresh) (gpointer widget));

/* As if that topic had changed. */
void sb_watch_poke (GtkWidget *widget);

/* A collapsed "Details" with the daemon's own @text, which can be selected. */
GtkWidget *sb_details_new (const char *text);

/* Fills @bin with the error in the user's words, above its details. */
void sb_bin_show_error (AdwBin *bin, const GError *error);

/* @owner is a widget, or any other object for the active window. */
void sb_show_error (gpointer owner, const GError *error);
void sb_toast (const char *text);

/* Runs @on_yes, with a copy of @data, unless the user cancels or @owner has gone by then. */
typedef void (*SbConfirmFunc) (gpointer owner, const char *data);
SbAlert *sb_ask_first (gpointer owner, const char *heading, const char *body, const char *verb,
                       SbConfirmFunc on_yes, const char *data);

/* @on_chosen gets one path or, for several, each of them at once. */
typedef void (*SbPathsFunc) (gpointer owner, const char *const *paths);
void sb_choose_files (gpointer owner, const char *title, GtkFileChooserAction action,
                      gboolean several, SbPathsFunc on_chosen);

void sb_open_folder (gpointer owner, const char *path);
