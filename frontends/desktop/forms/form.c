/* SPDX-License-Identifier: MIT */

#include "desktop/forms/form.h"

#include "base/schema.h"
#include "base/words/errors.h"
#include "desktop/forms/form-item.h"

#define MAX_ITEMS 200

struct _SbForm
{
  AdwPreferencesGroup parent_instance;
  char *schema;
  char *values; /* those that it started with */
  gboolean is_for_settings;
  GPtrArray *items;
  SbFormItem *whole; /* holds all of the object, if the schema names no properties */
  GtkWidget *expander;
  char *left_out;

  /* While it is checked. */
  char *outcome;
  gboolean is_unreadable; /* a field is missing from the outcome, even if it is mended meanwhile */
  SbResultFunc on_valid;
};

G_DEFINE_FINAL_TYPE (SbForm, sb_form, ADW_TYPE_PREFERENCES_GROUP)

static SbForm *
form_new (SbJson schema, SbJson settings, SbJson values)
{
  SbForm *self = g_object_new (sb_form_get_type (), NULL);
  SbJson name, property;

  self->schema = sb_json_dup (schema);
  self->values = sb_json_dup (values);
  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "properties"));
       self->items->len < MAX_ITEMS && sb_json_next (&iter, &name, &property);)
    {
      g_autofree char *key = sb_json_to_string (name);
      SbFormItem *item =
          sb_form_item_new (key, property, sb_schema_needs (schema, key),
                            sb_json_find (settings, "key", key), sb_json_get (values, key));

      g_ptr_array_add (self->items, item);
      adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), GTK_WIDGET (item));
    }

  return self;
}

SbForm *
sb_form_new_for_settings (SbJson schema, SbJson settings, SbJson values)
{
  SbForm *self = form_new (schema, settings, values);

  self->is_for_settings = TRUE;
  return self;
}

/* A tool may take input that it does not declare. */
static void
add_whole (SbForm *self, SbJson values)
{
  gboolean has_values = sb_json_count (values) > 0;

  self->whole = sb_form_item_new (_ ("Input"), sb_json_of ("{\"type\":\"object\"}"), FALSE,
                                  SB_JSON_NONE, has_values ? values : SB_JSON_NONE);
  self->expander = sb_expander_new (_ ("Give It Input Anyway"), GTK_WIDGET (self->whole));
  gtk_expander_set_expanded (GTK_EXPANDER (self->expander), has_values);
  gtk_widget_set_margin_top (GTK_WIDGET (self->whole), 6);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), self->expander);
}

/* A server's tool has no metadata around its schema. */
SbForm *
sb_form_new (SbJson tool, SbJson values)
{
  SbJson metadata = sb_json_get (tool, "metadata");
  SbForm *self = form_new (sb_json_get (metadata.text != NULL ? metadata : tool, "inputSchema"),
                           SB_JSON_NONE, values);

  if (self->items->len == 0)
    add_whole (self, values);
  sb_form_leave_out (self, NULL);
  return self;
}

static gboolean
is_left_out (SbForm *self, const char *key)
{
  return g_strcmp0 (key, self->left_out) == 0;
}

void
sb_form_leave_out (SbForm *self, const char *key)
{
  gboolean asks = FALSE;

  g_free (self->left_out);
  self->left_out = g_strdup (key);
  for (guint i = 0; i < self->items->len; i++)
    {
      gboolean is_shown = !is_left_out (self, sb_form_item_get_key (self->items->pdata[i]));

      gtk_widget_set_visible (self->items->pdata[i], is_shown);
      asks |= is_shown;
    }

  adw_preferences_group_set_description (ADW_PREFERENCES_GROUP (self),
                                         asks ? NULL : _ ("The tool asks for no input"));
}

static SbFormItem *
find_item (SbForm *self, const char *key)
{
  for (guint i = 0; i < self->items->len; i++)
    if (g_strcmp0 (sb_form_item_get_key (self->items->pdata[i]), key) == 0)
      return self->items->pdata[i];
  return self->whole;
}

/* What it started with and has no field for is not lost. */
static void
write_rest (SbForm *self, GString *object)
{
  SbJson name, value;

  for (SbJsonIter iter = sb_json_iter (sb_json_of (self->values));
       sb_json_next (&iter, &name, &value);)
    {
      g_autofree char *key = sb_json_to_string (name);

      if (find_item (self, key) == NULL && !is_left_out (self, key))
        sb_json_add_member (object, name, value);
    }
}

static char *
read_items (SbForm *self, gboolean only_unsaved)
{
  GString *object = sb_json_new ('{');

  for (guint i = 0; i < self->items->len; i++)
    {
      SbFormItem *item = self->items->pdata[i];
      const char *key = sb_form_item_get_key (item);
      g_autofree char *value = NULL;

      if (is_left_out (self, key) || (only_unsaved && !sb_form_item_is_unsaved (item)))
        continue;

      value = sb_form_item_read (item);
      sb_json_add (object, key, sb_json_of (value == NULL && only_unsaved ? "null" : value));
    }

  if (!self->is_for_settings)
    write_rest (self, object);
  return sb_json_end (object);
}

static char *
read_whole (SbForm *self)
{
  g_autofree char *value = sb_form_item_read (self->whole);

  if (sb_json_type (sb_json_of (value)) == SB_JSON_OBJECT)
    return g_steal_pointer (&value);

  if (value != NULL)
    sb_form_item_add_problem (self->whole,
                              sb_json_of ("{\"keyword\":\"type\",\"expected\":\"object\"}"));
  return g_strdup ("{}");
}

/* Returns FALSE for one that is at no field, and so must be told otherwise. With some of the values
 * elsewhere, the schema's demands on the whole cannot be judged here. */
static gboolean
place_problem (SbForm *self, SbJson problem)
{
  g_auto (GStrv) path = sb_json_to_strv (sb_json_get (problem, "path"));
  SbFormItem *item = find_item (self, path[0]);

  if (self->left_out != NULL && (path[0] == NULL || is_left_out (self, path[0])))
    return TRUE;

  if (item != NULL)
    sb_form_item_add_problem (item, item == self->whole ? SB_JSON_NONE : problem);
  return item != NULL || self->is_for_settings;
}

/* Returns whether there is one. */
static gboolean
focus_problem (SbForm *self)
{
  if (self->whole != NULL && sb_form_item_focus_problem (self->whole))
    {
      gtk_expander_set_expanded (GTK_EXPANDER (self->expander), TRUE);
      return sb_form_item_focus_problem (self->whole);
    }

  for (guint i = 0; i < self->items->len; i++)
    if (gtk_widget_get_visible (self->items->pdata[i]) &&
        sb_form_item_focus_problem (self->items->pdata[i]))
      return TRUE;
  return FALSE;
}

static void
on_not_checked (gpointer self, const GError *error)
{
  sb_dialog_fail (gtk_widget_get_root (self), error);
}

static void
on_checked (gpointer owner, SbJson result)
{
  SbForm *self = owner;
  SbDialog *dialog = SB_DIALOG (gtk_widget_get_root (owner));
  g_autofree char *outcome = g_steal_pointer (&self->outcome);
  gboolean are_all_placed = TRUE;
  SbJson problem;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (result, "problems"));
       sb_json_next (&iter, NULL, &problem);)
    are_all_placed &= place_problem (self, problem);

  if (focus_problem (self) || self->is_unreadable)
    sb_dialog_set_ready (dialog);
  else if (!are_all_placed)
    sb_dialog_fail (
        dialog,
        &(GError){
            SB_WORDED_ERROR, 0,
            _ ("The tool does not take these values together. One may be missing, or one too many.") });
  else
    self->on_valid (dialog, sb_json_of (outcome));
}

void
sb_form_check (SbForm *self, SbResultFunc on_valid)
{
  g_autofree char *values = self->whole != NULL ? read_whole (self) : read_items (self, FALSE);
  GString *params = sb_json_new ('{');

  g_free (self->outcome);
  self->outcome = self->is_for_settings ? read_items (self, TRUE) : g_strdup (values);
  self->on_valid = on_valid;
  self->is_unreadable = focus_problem (self);
  sb_json_add (params, "schema", sb_json_of (self->schema));
  sb_json_add (params, "value", sb_json_of (values));
  sb_call_full (self, "schemas.check", sb_json_end (params),
                (SbHandlers){ on_checked, on_not_checked });
}

static void
sb_form_finalize (GObject *object)
{
  SbForm *self = SB_FORM (object);

  g_ptr_array_unref (self->items);
  g_free (self->schema);
  g_free (self->values);
  g_free (self->left_out);
  g_free (self->outcome);
  G_OBJECT_CLASS (sb_form_parent_class)->finalize (object);
}

static void
sb_form_init (SbForm *self)
{
  self->items = g_ptr_array_new ();
}

static void
sb_form_class_init (SbFormClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = sb_form_finalize;
}
