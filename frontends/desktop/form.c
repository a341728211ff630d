/* SPDX-License-Identifier: MIT */

#include "desktop/form.h"

#include <string.h>

#include "base/bounds.h"
#include "base/schema.h"

/* Base64 of it must fit a call's arguments. */
#define MAX_UPLOAD_MB 40
#define MAX_FIELDS 200

/* GTK cuts what is pasted a few bytes past this. */
#define MAX_TEXT_BYTES 65000

typedef enum
{
  KIND_TEXT,
  KIND_JSON,
  KIND_SWITCH,
  KIND_CHOICE,
  KIND_FILE,
} Kind;

typedef struct
{
  char *key; /* NULL for a field that holds all of the object */
  Kind kind;
  GtkWidget *row;
  GtkWidget *toggle;
  GtkWidget *remover; /* for a stored secret, whose field is empty anyway */
  GPtrArray *choices; /* as JSON; NULL for no choice */
  char *initial;      /* the value that it started with, as JSON */
  gboolean is_required;
  gboolean is_changed;
} Field;

struct _SbForm
{
  AdwPreferencesGroup parent_instance;
  GPtrArray *fields;
};

G_DEFINE_FINAL_TYPE (SbForm, sb_form, ADW_TYPE_PREFERENCES_GROUP)

static void
field_free (gpointer data)
{
  g_autofree Field *field = data;

  g_clear_pointer (&field->choices, g_ptr_array_unref);
  g_free (field->initial);
  g_free (field->key);
}

static void
note_change (Field *field)
{
  field->is_changed = TRUE;
}

static gboolean
has_type (SbJson schema, const char *name)
{
  SbJson type = sb_json_get (schema, "type");

  return sb_json_equals (type, name) || sb_json_contains (type, name);
}

static gboolean
takes_text (SbJson schema)
{
  SbJson choice;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "anyOf"));
       sb_json_next (&iter, NULL, &choice);)
    if (has_type (choice, "string"))
      return TRUE;

  return has_type (schema, "string") ||
         (sb_json_get (schema, "type").text == NULL && sb_json_get (schema, "format").text != NULL);
}

static Kind
choose_kind (SbJson schema)
{
  if (sb_json_equals (sb_json_get (schema, "contentEncoding"), "base64"))
    return KIND_FILE;
  if (sb_json_count (sb_json_get (schema, "enum")) > 0)
    return KIND_CHOICE;
  if (sb_json_equals (sb_json_get (schema, "type"), "boolean"))
    return KIND_SWITCH;
  return takes_text (schema) ? KIND_TEXT : KIND_JSON;
}

static char *
to_text (SbJson value)
{
  return sb_json_type (value) == SB_JSON_STRING ? sb_json_to_string (value) : sb_json_dup (value);
}

static GtkWidget *
new_choice (Field *field, SbJson schema, SbJson value)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);
  g_autofree char *wanted = sb_json_dup (value);
  guint selected = 0;
  SbJson choice;

  field->choices = g_ptr_array_new_with_free_func (g_free);
  if (wanted == NULL)
    {
      g_ptr_array_add (field->choices, NULL);
      gtk_string_list_append (names, _ ("Not set"));
    }

  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "enum"));
       sb_json_next (&iter, NULL, &choice);)
    {
      g_autofree char *text = to_text (choice);
      char *json = sb_json_dup (choice);

      if (g_strcmp0 (json, wanted) == 0)
        selected = field->choices->len;
      g_ptr_array_add (field->choices, json);
      gtk_string_list_take (names, sb_shorten (text, 100));
    }

  return g_object_new (ADW_TYPE_COMBO_ROW, "model", names, "selected", selected, NULL);
}

static void
on_file_chosen (gpointer row, const char *const *paths)
{
  g_autofree char *name = g_filename_display_basename (paths[0]);

  g_object_set_data_full (row, "path", g_strdup (paths[0]), g_free);
  adw_action_row_set_subtitle (row, name);
}

static void
choose_file (GtkWidget *row)
{
  sb_choose_files (row, _ ("Choose a File"), GTK_FILE_CHOOSER_ACTION_OPEN, FALSE, on_file_chosen);
}

static void
make_row (Field *field, SbJson schema, SbJson value, const char *title, gboolean is_secret)
{
  g_autofree char *text = to_text (value);
  gboolean is_typed = field->kind == KIND_TEXT || field->kind == KIND_JSON;

  field->row = field->kind == KIND_CHOICE ? new_choice (field, schema, value)
               : !is_typed                ? adw_action_row_new ()
               : is_secret                ? adw_password_entry_row_new ()
                                          : adw_entry_row_new ();
  g_object_set (field->row, "use-markup", FALSE, NULL);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (field->row), title);

  if (field->kind == KIND_SWITCH)
    {
      field->toggle = sb_row_add_switch (field->row, sb_json_is_true (value));
      adw_action_row_set_activatable_widget (ADW_ACTION_ROW (field->row), field->toggle);
      g_signal_connect_swapped (field->toggle, "notify::active", G_CALLBACK (note_change), field);
    }
  else if (field->kind == KIND_FILE)
    g_signal_connect_swapped (sb_row_add_button (field->row, NULL, _ ("Choose…"), NULL, NULL),
                              "clicked", G_CALLBACK (choose_file), field->row);
  else
    {
      if (is_typed && text != NULL)
        gtk_editable_set_text (GTK_EDITABLE (field->row), text);
      g_signal_connect_swapped (field->row, is_typed ? "changed" : "notify::selected",
                                G_CALLBACK (note_change), field);
    }
}

/* A row that is typed in has no subtitle, so each field has a list of its own and a line below. */
static void
add_row (SbForm *self, GtkWidget *row, const char *help)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                 6, "margin-bottom", 14, NULL);
  GtkWidget *list = sb_list_new ();

  gtk_list_box_append (GTK_LIST_BOX (list), row);
  gtk_box_append (GTK_BOX (box), list);
  if (*help != '\0')
    gtk_box_append (GTK_BOX (box), sb_label_new (help, "caption dim-label"));
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), box);
}

static char *
write_help (SbJson schema, Kind kind, SbJson setting)
{
  g_autofree char *description = sb_json_get_string (schema, "description");
  g_autofree char *start = sb_shorten (description, 500);
  const char *note = "";

  if (sb_json_is_true (sb_json_get (setting, "secret")) &&
      sb_json_is_true (sb_json_get (setting, "set")))
    note = _ ("A value is stored. Type only to replace it.");
  else if (kind == KIND_JSON && (has_type (schema, "array") || has_type (schema, "object")))
    note = has_type (schema, "array") ? _ ("As JSON, such as [\"a\", \"b\"]")
                                      : _ ("As JSON, such as {\"name\": 1}");
  return g_strconcat (start, *start != '\0' && *note != '\0' ? "\n" : "", note, NULL);
}

static void
add_remover (Field *field, const char *title)
{
  field->remover =
      g_object_new (GTK_TYPE_TOGGLE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame", FALSE,
                    "tooltip-text", _ ("Remove"), "valign", GTK_ALIGN_CENTER, NULL);
  sb_name_button (field->remover, _ ("Remove"), title);
  adw_entry_row_add_suffix (ADW_ENTRY_ROW (field->row), field->remover);
}

static void
add_field (SbForm *self, const char *key, SbJson schema, gboolean is_required, SbJson setting,
           SbJson value)
{
  Field *field = g_memdup2 (
      &(Field){ g_strdup (key), choose_kind (schema), .is_required = is_required }, sizeof (Field));
  gboolean is_secret = sb_json_is_true (sb_json_get (setting, "secret")) ||
                       sb_json_equals (sb_json_get (schema, "format"), "password");
  g_autofree char *given = sb_json_get_string (schema, "title");
  g_autofree char *name = sb_shorten (given != NULL ? given
                                      : key != NULL ? key
                                                    : _ ("Arguments"),
                                      80);
  g_autofree char *title =
      is_required ? g_strdup_printf (_ ("%s (required)"), name) : g_strdup (name);
  g_autofree char *help = write_help (schema, field->kind, setting);

  if (value.text == NULL && !is_secret)
    value = sb_json_get (schema, "default");
  if (sb_json_type (value) == SB_JSON_NULL)
    value = SB_JSON_NONE;
  make_row (field, schema, value, title, is_secret);
  if (is_secret && sb_json_is_true (sb_json_get (setting, "set")) && ADW_IS_ENTRY_ROW (field->row))
    add_remover (field, title);
  field->initial = sb_json_dup (value);
  add_row (self, field->row, help);
  g_ptr_array_add (self->fields, field);
}

SbForm *
sb_form_new_for_settings (SbJson schema, SbJson settings, SbJson values)
{
  SbForm *self = g_object_new (sb_form_get_type (), NULL);
  SbJson name, property;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "properties"));
       self->fields->len < MAX_FIELDS && sb_json_next (&iter, &name, &property);)
    {
      g_autofree char *key = sb_json_to_string (name);

      add_field (self, key, property, sb_schema_needs (schema, key),
                 sb_json_find (settings, "key", key), sb_json_get (values, key));
    }

  return self;
}

SbForm *
sb_form_new (SbJson schema)
{
  SbForm *self = sb_form_new_for_settings (schema, SB_JSON_NONE, SB_JSON_NONE);

  if (self->fields->len == 0)
    add_field (self, NULL, sb_json_of ("{\"type\":\"object\"}"), FALSE, SB_JSON_NONE, SB_JSON_NONE);
  return self;
}

static gboolean
read_file (const Field *field, GString *out, GError **error)
{
  const char *path = g_object_get_data (G_OBJECT (field->row), "path");
  g_autoptr (GMappedFile) file = path != NULL ? g_mapped_file_new (path, FALSE, error) : NULL;
  g_autofree char *base64 = NULL;

  if (file == NULL)
    return path == NULL;
  if (g_mapped_file_get_length (file) > MAX_UPLOAD_MB * SB_MIB)
    return sb_fail (error, SB_ERROR_TOO_LARGE, _ ("The file is over %d MB."), MAX_UPLOAD_MB);

  base64 = g_base64_encode ((guchar *) g_mapped_file_get_contents (file),
                            g_mapped_file_get_length (file));
  sb_json_add_string (out, NULL, base64);
  return TRUE;
}

/* What is not JSON is passed as a string, and the daemon says what it should have been. */
static void
read_text (const Field *field, GString *out)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (field->row));
  SbJson json;

  if (field->kind == KIND_JSON &&
      sb_json_parse (text, strlen (text), SB_MAX_JSON_DEPTH / 2, &json, NULL))
    sb_json_add (out, NULL, json);
  else if (*text != '\0')
    sb_json_add_string (out, NULL, text);
}

/* Leaves @out empty for no value. */
static gboolean
read_field (const Field *field, GString *out, GError **error)
{
  if (field->kind == KIND_FILE)
    return read_file (field, out, error);

  if (GTK_IS_EDITABLE (field->row) && field->is_changed &&
      strlen (gtk_editable_get_text (GTK_EDITABLE (field->row))) > MAX_TEXT_BYTES)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    _ ("“%s” is too long for this form. Use the command line."),
                    adw_preferences_row_get_title (ADW_PREFERENCES_ROW (field->row)));

  if (!field->is_changed && field->initial != NULL)
    g_string_append (out, field->initial);
  else if (field->kind == KIND_CHOICE)
    sb_json_add (
        out, NULL,
        sb_json_of (
            field->choices->pdata[adw_combo_row_get_selected (ADW_COMBO_ROW (field->row))]));
  else if (field->kind != KIND_SWITCH)
    read_text (field, out);
  else if (field->is_changed || field->is_required)
    sb_json_add_boolean (out, NULL, gtk_switch_get_active (GTK_SWITCH (field->toggle)));
  return TRUE;
}

char *
sb_form_collect (SbForm *self, gboolean only_changes, GError **error)
{
  g_autoptr (GString) object = sb_json_new ('{');

  for (guint i = 0; i < self->fields->len; i++)
    {
      const Field *field = self->fields->pdata[i];
      g_autoptr (GString) value = g_string_new (NULL);

      if (!read_field (field, value, error))
        return NULL;
      if (field->key == NULL && value->len > 0)
        return g_strdup (value->str);

      if (value->len > 0 &&
          (!only_changes || field->is_changed || field->is_required || field->kind == KIND_FILE))
        sb_json_add (object, field->key, sb_json_of_string (value));
      else if (only_changes && (field->remover != NULL ? gtk_toggle_button_get_active (
                                                             GTK_TOGGLE_BUTTON (field->remover))
                                                       : field->is_changed))
        sb_json_add (object, field->key, sb_json_of ("null"));
    }

  return sb_json_end (g_steal_pointer (&object));
}

static void
sb_form_finalize (GObject *object)
{
  g_ptr_array_unref (SB_FORM (object)->fields);
  G_OBJECT_CLASS (sb_form_parent_class)->finalize (object);
}

static void
sb_form_init (SbForm *self)
{
  self->fields = g_ptr_array_new_with_free_func (field_free);
}

static void
sb_form_class_init (SbFormClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = sb_form_finalize;
}
