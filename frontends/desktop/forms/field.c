/* SPDX-License-Identifier: MIT */

#include "desktop/forms/field.h"

#include <string.h>

#include "base/bounds.h"
#include "base/words/errors.h"
#include "desktop/access/item-list.h"
#include "desktop/forms/place-dialog.h"
#include "desktop/forms/typed.h"

/* Base64 of it must fit a call's arguments. */
#define MAX_UPLOAD_MB 40

/* GTK cuts what is pasted a few bytes past this. */
#define MAX_TEXT_BYTES 65000

typedef struct
{
  SbFieldKind kind;
  char *initial; /* as JSON */
  gboolean is_changed;
  gboolean hides_json; /* a secret that is no string */
  GtkWidget *toggle;
  GPtrArray *choices; /* as JSON; NULL for no choice */
  char *upload;       /* a file on this machine */
} Field;

static void
field_free (gpointer data)
{
  g_autofree Field *field = data;

  g_clear_pointer (&field->choices, g_ptr_array_unref);
  g_free (field->initial);
  g_free (field->upload);
}

static Field *
get_field (gpointer row)
{
  return g_object_get_data (row, "field");
}

static void
note_change (Field *field)
{
  field->is_changed = TRUE;
}

gboolean
sb_schema_has_type (SbJson schema, const char *name)
{
  SbJson type = sb_json_get (schema, "type");

  return sb_json_equals (type, name) || sb_json_contains (type, name);
}

SbJson
sb_schema_without_null (SbJson schema)
{
  SbJson choices = sb_json_get (schema, "anyOf"), choice;

  if (sb_json_count (choices) != 2 || sb_json_find (choices, "type", "null").text == NULL)
    return schema;

  for (SbJsonIter iter = sb_json_iter (choices); sb_json_next (&iter, NULL, &choice);)
    if (!sb_schema_has_type (choice, "null"))
      return choice;
  return schema;
}

static gboolean
takes_text (SbJson schema)
{
  return sb_schema_has_type (schema, "string") ||
         sb_json_find (sb_json_get (schema, "anyOf"), "type", "string").text != NULL ||
         (sb_json_get (schema, "type").text == NULL && sb_json_get (schema, "format").text != NULL);
}

/* JSON Schema has no format for paths. A wrong guess only adds a button. */
static SbFieldKind
choose_text_kind (const char *key, SbJson schema)
{
  SbJson format = sb_json_get (schema, "format");

  if (sb_json_equals (format, "password"))
    return SB_FIELD_SECRET;
  if (sb_json_equals (format, "date"))
    return SB_FIELD_DATE;
  if (sb_json_equals (format, "date-time"))
    return SB_FIELD_MOMENT;
  if (g_regex_match_simple ("((^|[-_])(folder|dir|directory)|Folder|Dir|Directory)s?$", key, 0, 0))
    return SB_FIELD_FOLDER_PATH;
  if (g_regex_match_simple ("((^|[-_])(file|path|filepath)|File|Path)s?$", key, 0, 0))
    return SB_FIELD_FILE_PATH;
  return SB_FIELD_TEXT;
}

SbFieldKind
sb_field_choose_kind (const char *key, SbJson schema)
{
  if (sb_json_equals (sb_json_get (schema, "contentEncoding"), "base64"))
    return SB_FIELD_UPLOAD;
  if (sb_json_count (sb_json_get (schema, "enum")) > 0)
    return SB_FIELD_CHOICE;
  if (takes_text (schema))
    return choose_text_kind (key, schema);
  if (sb_schema_has_type (schema, "array") || sb_schema_has_type (schema, "object"))
    return SB_FIELD_JSON;
  if (sb_schema_has_type (schema, "number") || sb_schema_has_type (schema, "integer"))
    return SB_FIELD_NUMBER;
  return sb_schema_has_type (schema, "boolean") ? SB_FIELD_SWITCH : SB_FIELD_JSON;
}

static char *
to_text (SbJson value)
{
  return sb_json_type (value) == SB_JSON_STRING ? sb_json_to_string (value) : sb_json_dup (value);
}

static void
add_choice (Field *field, GtkStringList *names, SbJson choice)
{
  g_autofree char *text = to_text (choice);

  g_ptr_array_add (field->choices, sb_json_dup (choice));
  gtk_string_list_take (names, sb_shorten (text != NULL ? text : _ ("Not set"), 100));
}

/* A value that the schema no longer has is shown all the same. */
static GtkWidget *
new_choice (Field *field, SbJson schema, SbJson value)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);
  guint selected = 0;
  SbJson choice;

  field->choices = g_ptr_array_new_with_free_func (g_free);
  if (value.text == NULL || sb_json_get (schema, "default").text == NULL)
    add_choice (field, names, SB_JSON_NONE);
  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "enum"));
       sb_json_next (&iter, NULL, &choice);)
    add_choice (field, names, choice);

  while (selected < field->choices->len &&
         g_strcmp0 (field->choices->pdata[selected], field->initial) != 0)
    selected++;
  if (selected == field->choices->len)
    add_choice (field, names, value);
  return g_object_new (ADW_TYPE_COMBO_ROW, "model", names, "selected", selected, NULL);
}

static void
on_upload_chosen (gpointer row, const char *const *paths)
{
  g_autofree char *name = g_filename_display_basename (paths[0]);
  Field *field = get_field (row);

  g_free (field->upload);
  field->upload = g_strdup (paths[0]);
  note_change (field);
  adw_action_row_set_subtitle (row, name);
}

static void
choose_upload (gpointer row)
{
  sb_choose_files (row, _ ("Choose a File"), GTK_FILE_CHOOSER_ACTION_OPEN, FALSE, on_upload_chosen);
}

static void
fill_upload (GtkWidget *row, SbJson value)
{
  g_autofree char *path = sb_json_get_string (value, "$file");

  if (value.text != NULL)
    adw_action_row_set_subtitle (ADW_ACTION_ROW (row),
                                 path != NULL ? path : _ ("A file is stored"));
  sb_row_add_action (row, _ ("Choose…"), choose_upload, row);
}

static void
set_text (gpointer row, const char *text)
{
  gtk_editable_set_text (row, text);
}

static void
choose_path (GtkWidget *row)
{
  sb_choose_place (row, get_field (row)->kind == SB_FIELD_FILE_PATH, set_text);
}

/* A time that has been typed stays. */
static void
on_day_selected (GtkCalendar *calendar, GtkEditable *row)
{
  g_autoptr (GDateTime) day = gtk_calendar_get_date (calendar);
  g_autofree char *date = g_date_time_format (day, "%F");
  const char *time = strpbrk (gtk_editable_get_text (row), " T");
  g_autofree char *text = g_strconcat (date,
                                       get_field (row)->kind == SB_FIELD_DATE ? ""
                                       : time != NULL                         ? time
                                                                              : " 0:00",
                                       NULL);

  gtk_editable_set_text (row, text);
}

/* The calendar tells nothing of a click on the day that it opened with, which is today. */
static void
on_calendar_clicked (GtkEventController *click, int n_presses, double x, double y, GtkEditable *row)
{
  on_day_selected (GTK_CALENDAR (gtk_event_controller_get_widget (click)), row);
}

static void
create_calendar (GtkMenuButton *button, gpointer row)
{
  g_autofree char *noon = g_strdup_printf ("%.10sT12:00:00Z", gtk_editable_get_text (row));
  g_autoptr (GDateTime) day = g_date_time_new_from_iso8601 (noon, NULL);
  GtkWidget *calendar = gtk_calendar_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  if (day != NULL)
    g_object_set (calendar, "day", 1, "year", g_date_time_get_year (day), "month",
                  g_date_time_get_month (day) - 1, "day", g_date_time_get_day_of_month (day), NULL);
  g_signal_connect_object (calendar, "day-selected", G_CALLBACK (on_day_selected), row, 0);
  g_signal_connect_object (click, "released", G_CALLBACK (on_calendar_clicked), row, 0);
  gtk_widget_add_controller (calendar, GTK_EVENT_CONTROLLER (click));
  gtk_menu_button_set_popover (button, g_object_new (GTK_TYPE_POPOVER, "child", calendar, NULL));
}

static GtkWidget *
add_suffix (GtkWidget *row, GType type, const char *icon, const char *label)
{
  const char *title = adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row));
  GtkWidget *button = g_object_new (type, "icon-name", icon, "has-frame", FALSE, "tooltip-text",
                                    label, "valign", GTK_ALIGN_CENTER, NULL);

  sb_name_button (button, label, title);
  if (GTK_IS_MENU_BUTTON (button))
    sb_name_button (gtk_widget_get_first_child (button), label, title);
  adw_entry_row_add_suffix (ADW_ENTRY_ROW (row), button);
  return button;
}

static void
fill_entry (GtkWidget *row, Field *field, SbJson value)
{
  g_autofree char *text = to_text (value);

  if (text != NULL)
    set_text (row, text);
  g_signal_connect_swapped (row, "changed", G_CALLBACK (note_change), field);
  sb_row_submit_on_enter (row);

  if (field->kind == SB_FIELD_NUMBER)
    adw_entry_row_set_input_purpose (ADW_ENTRY_ROW (row), GTK_INPUT_PURPOSE_NUMBER);
  else if (field->kind == SB_FIELD_DATE || field->kind == SB_FIELD_MOMENT)
    gtk_menu_button_set_create_popup_func (
        GTK_MENU_BUTTON (
            add_suffix (row, GTK_TYPE_MENU_BUTTON, "x-office-calendar-symbolic", _ ("Calendar"))),
        create_calendar, row, NULL);
  else if (field->kind == SB_FIELD_FILE_PATH || field->kind == SB_FIELD_FOLDER_PATH)
    g_signal_connect_swapped (
        add_suffix (row, GTK_TYPE_BUTTON, "folder-open-symbolic", _ ("Choose…")), "clicked",
        G_CALLBACK (choose_path), row);
}

GtkWidget *
sb_field_new (SbFieldKind kind, const char *title, SbJson schema, SbJson value)
{
  Field *field = g_memdup2 (&(Field){ kind, sb_json_dup (value) }, sizeof (Field));
  GtkWidget *row = kind == SB_FIELD_CHOICE   ? new_choice (field, schema, value)
                   : kind == SB_FIELD_SECRET ? adw_password_entry_row_new ()
                   : kind <= SB_FIELD_JSON   ? adw_entry_row_new ()
                                             : adw_action_row_new ();

  field->hides_json =
      kind == SB_FIELD_SECRET && sb_json_get (schema, "type").text != NULL && !takes_text (schema);
  g_object_set_data_full (G_OBJECT (row), "field", field, field_free);
  g_object_set (row, "use-markup", FALSE, NULL);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), title);

  if (kind == SB_FIELD_SWITCH)
    {
      field->toggle = sb_row_add_switch (row, sb_json_is_true (value));
      adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), field->toggle);
      g_signal_connect_swapped (field->toggle, "notify::active", G_CALLBACK (note_change), field);
    }
  else if (kind == SB_FIELD_CHOICE)
    g_signal_connect_swapped (row, "notify::selected", G_CALLBACK (note_change), field);
  else if (kind == SB_FIELD_UPLOAD)
    fill_upload (row, value);
  else
    fill_entry (row, field, sb_json_type (value) == SB_JSON_NULL ? SB_JSON_NONE : value);
  return row;
}

gboolean
sb_field_is_changed (GtkWidget *row)
{
  return get_field (row)->is_changed;
}

static char *
quote (const char *text)
{
  GString *json = g_string_new (NULL);

  sb_json_add_string (json, NULL, text);
  return g_string_free (json, FALSE);
}

/* Passes on @json, or fails if it is NULL. */
static char *
or_else (char *json, const char *problem, GError **error)
{
  if (json == NULL)
    g_set_error_literal (error, SB_WORDED_ERROR, 0, problem);
  return json;
}

static char *
read_upload (const char *path, GError **error)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autofree char *base64 = NULL;

  if (file == NULL)
    return or_else (NULL, _ ("This file cannot be read. Choose it again."), error);
  if (g_mapped_file_get_length (file) > MAX_UPLOAD_MB * SB_MIB)
    {
      g_set_error (error, SB_WORDED_ERROR, 0, _ ("The file is over %d MB."), MAX_UPLOAD_MB);
      return NULL;
    }

  base64 = g_base64_encode ((guchar *) g_mapped_file_get_contents (file),
                            g_mapped_file_get_length (file));
  return quote (base64);
}

static char *
read_text (SbFieldKind kind, const char *text, GError **error)
{
  SbJson json;

  if (*text == '\0')
    return NULL;
  if (strlen (text) > MAX_TEXT_BYTES)
    return or_else (NULL, _ ("This is too long for a form."), error);
  if (kind == SB_FIELD_NUMBER)
    return or_else (sb_read_number (text), _ ("Enter a number, such as 1500 or 2.5."), error);
  if (kind == SB_FIELD_DATE)
    return or_else (sb_read_date (text), _ ("Enter a date, such as 2030-01-31."), error);
  if (kind == SB_FIELD_MOMENT)
    return or_else (sb_read_moment (text), _ ("Enter a date and a time, such as 2030-01-31 9:00."),
                    error);

  /* What is not JSON is passed as a string, which the schema may well allow. */
  return kind == SB_FIELD_JSON &&
                 sb_json_parse (text, strlen (text), SB_MAX_JSON_DEPTH / 2, &json, NULL)
             ? sb_json_dup (json)
             : quote (text);
}

char *
sb_field_read (GtkWidget *row, GError **error)
{
  const Field *field = get_field (row);

  if (!field->is_changed)
    return g_strdup (field->initial);
  if (field->kind == SB_FIELD_UPLOAD)
    return read_upload (field->upload, error);
  if (field->kind == SB_FIELD_CHOICE)
    return g_strdup (field->choices->pdata[adw_combo_row_get_selected (ADW_COMBO_ROW (row))]);
  if (field->kind == SB_FIELD_SWITCH)
    return g_strdup (gtk_switch_get_active (GTK_SWITCH (field->toggle)) ? "true" : "false");

  return read_text (field->hides_json ? SB_FIELD_JSON : field->kind,
                    gtk_editable_get_text (GTK_EDITABLE (row)), error);
}

static void
submit (GtkWidget *row)
{
  gtk_widget_activate_action (row, "dialog.submit", NULL);
}

void
sb_row_submit_on_enter (GtkWidget *row)
{
  g_signal_connect (row, "entry-activated", G_CALLBACK (submit), NULL);
}

void
sb_row_mark (GtkWidget *row, const char *problem)
{
  (problem != NULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (row, "error");
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  problem != NULL ? problem : "", -1);
  gtk_accessible_update_state (
      GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_STATE_INVALID,
      problem != NULL ? GTK_ACCESSIBLE_INVALID_TRUE : GTK_ACCESSIBLE_INVALID_FALSE, -1);
}

void
sb_row_focus (GtkWidget *row)
{
  gtk_widget_grab_focus (
      GTK_IS_EDITABLE (row) ? GTK_WIDGET (gtk_editable_get_delegate (GTK_EDITABLE (row))) : row);
}
