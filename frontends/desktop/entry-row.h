/* SPDX-License-Identifier: MIT */

/* The fields of an SbDialog that has no schema. Enter in one submits the dialog. */

#pragma once

#include "desktop/access/item-list.h"
#include "desktop/dialog.h"

/* @parent is a boxed list, or what sb_entry_row_add_expander() gave. @text may be NULL. */
GtkWidget *sb_entry_row_add (GtkWidget *parent, const char *title, const char *text);
GtkWidget *sb_entry_row_add_secret (GtkWidget *parent, const char *title);
GtkWidget *sb_entry_row_add_expander (GtkWidget *list, const char *title);

/* Puts the focus in @field or, so that typing does not replace a text that is there, in @next. */
void sb_entry_row_start_at (GtkWidget *field, GtkWidget *next);

/* Without the space around it, unless it is a secret. NULL if it is empty. */
char *sb_entry_row_read (GtkWidget *field);

/* Has the dialog show @problem, and puts the cursor in the field. Returns FALSE. */
gboolean sb_entry_row_refuse (GtkWidget *field, const char *problem);

/* These refuse what they cannot read, and then return NULL or FALSE. */
char *sb_entry_row_require (GtkWidget *field);

/* Host patterns, from names or whole addresses with commas or spaces between them. */
GStrv sb_entry_row_read_sites (GtkWidget *field);

/* It is https unless it says otherwise. */
char *sb_entry_row_read_address (GtkWidget *field);

/* Adds the field's text or port to an open object, unless it is empty. */
void sb_entry_row_write (GtkWidget *field, GString *out, const char *key);
gboolean sb_entry_row_write_port (GtkWidget *field, GString *out, const char *key);

/* Buttons that choose one of several sets of fields. */
GtkWidget *sb_tabs_new (void);
void sb_tabs_add (GtkWidget *tabs, const char *label, GtkWidget *content);
int sb_tabs_get_chosen (GtkWidget *tabs);
