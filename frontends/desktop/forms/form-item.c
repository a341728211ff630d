/* SPDX-License-Identifier: MIT */

#include "desktop/forms/form-item.h"

#include "desktop/forms/field.h"
#include "desktop/forms/problem-words.h"

/* A longer list is edited as JSON. */
#define MAX_LIST_FIELDS 100

typedef enum
{
  PROBLEM_NONE,
  PROBLEM_VAGUE,
  PROBLEM_TOLD,
} ProblemLevel;

struct _SbFormItem
{
  GtkBox parent_instance;
  char *key;
  char *name;
  char *schema; /* of its field, or of each of a list's */
  SbFieldKind kind;
  gboolean is_required;
  gboolean is_setting;
  gboolean shows_default; /* which is left for the run to fill in */
  gboolean has_default;

  GtkListBox *rows;
  GtkWidget *heading; /* only a list has one */
  char *initial_list;
  GPtrArray *fields;
  GPtrArray *filled; /* the fields of a list that had a value when it was last read */
  guint n_numbered;
  gboolean has_lost_field;
  GtkWidget *remover; /* for a stored secret, whose field is empty anyway */

  GtkWidget *problem;
  GtkWidget *marked;
  ProblemLevel level;
};

G_DEFINE_FINAL_TYPE (SbFormItem, sb_form_item, GTK_TYPE_BOX)

static void
clear_problem (SbFormItem *self)
{
  if (self->marked != NULL)
    sb_row_mark (g_steal_pointer (&self->marked), NULL);
  gtk_widget_set_visible (self->problem, FALSE);
  self->level = PROBLEM_NONE;
}

/* @text is NULL if all that is known is that the value does not fit. */
static void
show_problem (SbFormItem *self, GtkWidget *row, const char *text)
{
  ProblemLevel level = text != NULL ? PROBLEM_TOLD : PROBLEM_VAGUE;

  if (level <= self->level)
    return;

  clear_problem (self);
  self->level = level;
  self->marked = row;
  gtk_label_set_text (GTK_LABEL (self->problem),
                      text != NULL ? text : _ ("The tool does not take this value."));
  gtk_widget_set_visible (self->problem, TRUE);
  sb_row_mark (row, gtk_label_get_text (GTK_LABEL (self->problem)));
}

static GtkWidget *
add_field (SbFormItem *self, const char *title, SbJson value)
{
  GtkWidget *field = sb_field_new (self->kind, title, sb_json_of (self->schema), value);

  g_ptr_array_add (self->fields, field);
  gtk_list_box_append (self->rows, field);
  if (GTK_IS_EDITABLE (field))
    g_signal_connect_object (field, "changed", G_CALLBACK (clear_problem), self, G_CONNECT_SWAPPED);
  return field;
}

static GtkWidget *
add_remover (GtkWidget *field, GType type)
{
  GtkWidget *button = g_object_new (type, "icon-name", "user-trash-symbolic", "has-frame", FALSE,
                                    "tooltip-text", _ ("Remove"), "valign", GTK_ALIGN_CENTER, NULL);

  sb_name_button (button, _ ("Remove"),
                  adw_preferences_row_get_title (ADW_PREFERENCES_ROW (field)));
  if (ADW_IS_ENTRY_ROW (field))
    adw_entry_row_add_suffix (ADW_ENTRY_ROW (field), button);
  else
    adw_action_row_add_suffix (ADW_ACTION_ROW (field), button);
  return button;
}

static void
remove_from_list (GtkWidget *button, SbFormItem *self)
{
  GtkWidget *field = gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW);

  clear_problem (self);
  self->has_lost_field = TRUE;
  sb_row_focus (self->heading);
  g_ptr_array_remove (self->fields, field);
  g_ptr_array_set_size (self->filled, 0);
  gtk_list_box_remove (self->rows, field);
}

static GtkWidget *
add_to_list (SbFormItem *self, SbJson value)
{
  /* Translators: the name of a list, and the number of one of its values. */
  g_autofree char *title = g_strdup_printf (C_ ("list", "%s %u"), self->name, ++self->n_numbered);
  GtkWidget *field = add_field (self, title, value);

  g_signal_connect_object (add_remover (field, GTK_TYPE_BUTTON), "clicked",
                           G_CALLBACK (remove_from_list), self, 0);
  return field;
}

static void
on_add_clicked (SbFormItem *self)
{
  sb_row_focus (add_to_list (self, SB_JSON_NONE));
}

static void
fill_list (SbFormItem *self, const char *title, SbJson values)
{
  GtkWidget *button;
  SbJson value;

  self->initial_list = sb_json_dup (values);
  self->heading = sb_list_add (GTK_WIDGET (self->rows), NULL, title, NULL);
  button = sb_row_add_button (self->heading, "list-add-symbolic", _ ("Add"), NULL, NULL);
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (self->heading), button);
  sb_name_button (button, _ ("Add"), self->name);
  g_signal_connect_object (button, "clicked", G_CALLBACK (on_add_clicked), self, G_CONNECT_SWAPPED);

  for (SbJsonIter iter = sb_json_iter (values); sb_json_next (&iter, NULL, &value);)
    add_to_list (self, value);
  if (self->fields->len == 0)
    add_to_list (self, SB_JSON_NONE);
}

static gboolean
fits_a_list (const char *key, SbJson schema, SbJson value)
{
  SbFieldKind kind = sb_field_choose_kind (key, sb_json_get (schema, "items"));

  return sb_schema_has_type (schema, "array") && kind != SB_FIELD_JSON && kind != SB_FIELD_SWITCH &&
         sb_json_get (schema, "prefixItems").text == NULL &&
         (sb_json_type (value) <= SB_JSON_NULL || sb_json_type (value) == SB_JSON_ARRAY) &&
         sb_json_count (value) <= MAX_LIST_FIELDS;
}

static const char *
get_note (SbFormItem *self)
{
  SbJson schema = sb_json_of (self->schema);

  if (self->remover != NULL)
    return _ ("A value is stored. Type only to replace it.");
  if (self->kind == SB_FIELD_JSON && sb_schema_has_type (schema, "array"))
    return _ ("As JSON, such as [\"a\", \"b\"]");
  if (self->kind == SB_FIELD_JSON && sb_schema_has_type (schema, "object"))
    return _ ("As JSON, such as {\"name\": 1}");
  return "";
}

/* A row that is typed in has no subtitle, so the help is a line below. */
static void
add_help (SbFormItem *self, SbJson schema)
{
  g_autofree char *description = sb_json_get_string (schema, "description");
  g_autofree char *start = sb_shorten (description, 500);
  const char *note = get_note (self);
  g_autofree char *help =
      g_strconcat (start, *start != '\0' && *note != '\0' ? "\n" : "", note, NULL);

  if (*help != '\0')
    gtk_box_append (GTK_BOX (self), sb_label_new (help, "caption dim-label"));
}

static void
fill (SbFormItem *self, SbJson schema, gboolean is_secret, SbJson value)
{
  g_autofree char *title =
      self->is_required ? g_strdup_printf (_ ("%s (required)"), self->name) : g_strdup (self->name);
  gboolean is_list = !is_secret && fits_a_list (self->key, schema, value);
  SbJson of_field = is_list ? sb_json_get (schema, "items") : schema;

  self->schema = sb_json_dup (of_field);
  self->kind = sb_field_choose_kind (self->key, of_field);
  if (is_secret && self->kind <= SB_FIELD_JSON)
    self->kind = SB_FIELD_SECRET;

  if (is_list)
    fill_list (self, title, value);
  else
    add_field (self, title, value);
}

SbFormItem *
sb_form_item_new (const char *key, SbJson schema, gboolean is_required, SbJson setting,
                  SbJson value)
{
  SbFormItem *self =
      g_object_new (sb_form_item_get_type (), "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6,
                    "margin-bottom", 14, NULL);
  g_autofree char *title = sb_json_get_string (schema, "title");
  gboolean is_secret = sb_json_is_true (sb_json_get (setting, "secret")) ||
                       sb_json_equals (sb_json_get (schema, "format"), "password");
  SbJson preset = is_secret ? SB_JSON_NONE : sb_json_get (schema, "default");

  self->key = g_strdup (key);
  self->name = sb_shorten (title != NULL ? title : key, 80);
  self->is_required = is_required;
  self->is_setting = setting.text != NULL;
  self->has_default = sb_json_type (preset) > SB_JSON_NULL;
  self->shows_default = self->has_default && value.text == NULL;
  fill (self, sb_schema_without_null (schema), is_secret, self->shows_default ? preset : value);
  if (is_secret && sb_json_is_true (sb_json_get (setting, "set")))
    self->remover = add_remover (self->fields->pdata[0], GTK_TYPE_TOGGLE_BUTTON);
  add_help (self, schema);
  return self;
}

const char *
sb_form_item_get_key (SbFormItem *self)
{
  return self->key;
}

static gboolean
is_changed (SbFormItem *self)
{
  for (guint i = 0; i < self->fields->len; i++)
    if (sb_field_is_changed (self->fields->pdata[i]))
      return TRUE;
  return self->has_lost_field;
}

gboolean
sb_form_item_is_unsaved (SbFormItem *self)
{
  g_autofree char *value = sb_form_item_read (self);

  if (self->remover != NULL)
    return value != NULL || gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self->remover));
  return is_changed (self) || (self->is_required && value != NULL);
}

static char *
read_field (SbFormItem *self, GtkWidget *field)
{
  g_autoptr (GError) error = NULL;
  char *value = sb_field_read (field, &error);

  if (error != NULL)
    show_problem (self, field, error->message);
  return value;
}

static char *
read_list (SbFormItem *self)
{
  g_autoptr (GString) list = sb_json_new ('[');

  g_ptr_array_set_size (self->filled, 0);
  for (guint i = 0; i < self->fields->len; i++)
    {
      g_autofree char *value = read_field (self, self->fields->pdata[i]);

      sb_json_add (list, NULL, sb_json_of (value));
      if (value != NULL)
        g_ptr_array_add (self->filled, self->fields->pdata[i]);
    }

  if (!is_changed (self))
    return g_strdup (self->initial_list);
  return self->filled->len > 0 || self->has_default ? sb_json_end (g_steal_pointer (&list)) : NULL;
}

/* What an empty field stands for. With no value, a default that the user has cleared away would
 * come back. For a setting that is what clearing means. */
static const char *
get_blank (SbFormItem *self)
{
  if (self->kind == SB_FIELD_SWITCH && self->is_required)
    return "false";

  return self->kind == SB_FIELD_TEXT && self->has_default && !self->is_setting ? "\"\"" : NULL;
}

char *
sb_form_item_read (SbFormItem *self)
{
  char *value;

  clear_problem (self);
  if (self->shows_default && !is_changed (self))
    return NULL;
  if (self->heading != NULL)
    return read_list (self);

  value = read_field (self, self->fields->pdata[0]);
  return value != NULL ? value : g_strdup (get_blank (self));
}

/* @index is absent for the value as a whole. */
static GtkWidget *
find_row (SbFormItem *self, SbJson index)
{
  g_autofree char *digits = sb_json_to_string (index);
  guint64 number = digits != NULL ? g_ascii_strtoull (digits, NULL, 10) : G_MAXUINT;

  if (number < self->filled->len)
    return self->filled->pdata[number];
  return self->fields->len > 0 ? self->fields->pdata[0] : self->heading;
}

void
sb_form_item_add_problem (SbFormItem *self, SbJson problem)
{
  g_autofree char *text = sb_word_problem (problem);
  SbJson path = sb_json_get (problem, "path"), within = SB_JSON_NONE;
  SbJsonIter iter = sb_json_iter (path);

  if (sb_json_count (path) > 1 && sb_json_next (&iter, NULL, &within))
    sb_json_next (&iter, NULL, &within);
  if (self->remover != NULL && sb_json_equals (sb_json_get (problem, "keyword"), "required"))
    return;

  if (self->heading == NULL && within.text != NULL && text != NULL)
    {
      g_autofree char *key = sb_json_to_string (within);
      g_autofree char *shown = sb_shorten (key, 80);
      g_autofree char *placed = g_strdup_printf (_ ("At “%s”: %s"), shown, text);

      show_problem (self, find_row (self, within), placed);
    }
  else
    show_problem (self, find_row (self, within), text);
}

gboolean
sb_form_item_focus_problem (SbFormItem *self)
{
  if (self->marked != NULL)
    sb_row_focus (self->marked);
  return self->marked != NULL;
}

static void
sb_form_item_finalize (GObject *object)
{
  SbFormItem *self = SB_FORM_ITEM (object);

  g_ptr_array_unref (self->fields);
  g_ptr_array_unref (self->filled);
  g_free (self->initial_list);
  g_free (self->schema);
  g_free (self->name);
  g_free (self->key);
  G_OBJECT_CLASS (sb_form_item_parent_class)->finalize (object);
}

static void
sb_form_item_init (SbFormItem *self)
{
  self->fields = g_ptr_array_new ();
  self->filled = g_ptr_array_new ();
  self->rows = GTK_LIST_BOX (sb_list_new ());
  self->problem = sb_label_new ("", "error");
  gtk_widget_set_visible (self->problem, FALSE);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->rows));
  gtk_box_append (GTK_BOX (self), self->problem);
}

static void
sb_form_item_class_init (SbFormItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = sb_form_item_finalize;
}
