/* SPDX-License-Identifier: MIT */

/* The row of a form in which one value is entered. */

#pragma once

#include "desktop/widgets.h"

typedef enum
{
  SB_FIELD_TEXT,
  SB_FIELD_SECRET,
  SB_FIELD_NUMBER,
  SB_FIELD_DATE,
  SB_FIELD_MOMENT,
  SB_FIELD_FILE_PATH,
  SB_FIELD_FOLDER_PATH,
  SB_FIELD_JSON, /* this kind and those above are typed in */
  SB_FIELD_SWITCH,
  SB_FIELD_CHOICE,
  SB_FIELD_UPLOAD,
} SbFieldKind;

/* Of a schema that also allows null, the part that does not. */
SbJson sb_schema_without_null (SbJson schema);
gboolean sb_schema_has_type (SbJson schema, const char *name);

/* @key is the value's name, which may tell that it is a path. */
SbFieldKind sb_field_choose_kind (const char *key, SbJson schema);

/* Returns a row for a boxed list that shows @value, which may be absent. */
GtkWidget *sb_field_new (SbFieldKind kind, const char *title, SbJson schema, SbJson value);

/* Whether the user has touched it. */
gboolean sb_field_is_changed (GtkWidget *field);

/* Gives JSON, which is exactly the first value unless it was touched. NULL is no value, or a
 * failure with a message for the user. */
char *sb_field_read (GtkWidget *field, GError **error);

/* These take any row in a dialog. */

/* Has Enter in an entry row submit the dialog. */
void sb_row_submit_on_enter (GtkWidget *row);

/* Shows that @row has @problem, also to a screen reader. With NULL it has none. */
void sb_row_mark (GtkWidget *row, const char *problem);

/* Puts the focus where the row's value is entered. */
void sb_row_focus (GtkWidget *row);
