/* SPDX-License-Identifier: MIT */

#include "document/pdf/form.h"

#include "document/pdf/pdf.h"

static void
field_free (gpointer data)
{
  SbField *field = data;

  g_free (field->name);
  g_array_unref (field->widgets);
  g_ptr_array_unref (field->labels);
  g_array_unref (field->values);
  g_free (field);
}

qpdf_oh
sb_widget_get_field (qpdf_data q, qpdf_oh widget)
{
  qpdf_oh parent = sb_pdf_get (q, widget, "/Parent");

  return sb_pdf_has (q, widget, "/T") || !qpdf_oh_is_dictionary (q, parent) ? widget : parent;
}

qpdf_oh
sb_widget_get_on_state (qpdf_data q, qpdf_oh widget)
{
  g_auto (GStrv) states = sb_pdf_keys (q, sb_pdf_get (q, sb_pdf_get (q, widget, "/AP"), "/N"));

  for (char **state = states; *state != NULL; state++)
    if (!g_str_equal (*state, "/Off"))
      return qpdf_oh_new_name (q, *state);

  return qpdf_oh_new_name (q, "/Yes");
}

static char *
get_full_name (qpdf_data q, qpdf_oh node)
{
  GString *name = g_string_new (NULL);

  for (int depth = 0; depth < SB_PDF_MAX_DEPTH && qpdf_oh_is_dictionary (q, node); depth++)
    {
      g_autofree char *part = sb_pdf_text (q, sb_pdf_get (q, node, "/T"));

      if (part != NULL)
        g_string_prepend (g_string_prepend (name, name->len > 0 ? "." : ""), part);
      node = sb_pdf_get (q, node, "/Parent");
    }

  return g_string_free (name, FALSE);
}

static SbFieldType
get_type (qpdf_data q, qpdf_oh widget, int flags)
{
  qpdf_oh type = sb_pdf_inherit (q, widget, "/FT");

  if (qpdf_oh_is_name_and_equals (q, type, "/Ch"))
    return SB_FIELD_CHOICE;
  if (qpdf_oh_is_name_and_equals (q, type, "/Sig"))
    return SB_FIELD_SIGNATURE;
  if (!qpdf_oh_is_name_and_equals (q, type, "/Btn"))
    return SB_FIELD_TEXT;
  if (flags & SB_FIELD_IS_BUTTON)
    return SB_FIELD_BUTTON;

  return flags & SB_FIELD_IS_RADIO ? SB_FIELD_RADIO : SB_FIELD_CHECKBOX;
}

static void
add_option (qpdf_data q, SbField *field, qpdf_oh value, qpdf_oh label)
{
  char *text = sb_pdf_text (q, label);

  if (text == NULL && (text = sb_pdf_text (q, value)) == NULL)
    return;

  g_ptr_array_add (field->labels, text);
  g_array_append_val (field->values, value);
}

static SbField *
field_new (qpdf_data q, qpdf_oh widget, const char *name, guint page)
{
  SbField *field = g_new (SbField, 1);
  int flags = (int) sb_pdf_number (q, sb_pdf_inherit (q, widget, "/Ff"));
  qpdf_oh options = sb_pdf_inherit (q, widget, "/Opt");

  *field = (SbField){ g_strdup (name),
                      get_type (q, widget, flags),
                      flags,
                      page,
                      g_array_new (FALSE, FALSE, sizeof (qpdf_oh)),
                      g_ptr_array_new_with_free_func (g_free),
                      g_array_new (FALSE, FALSE, sizeof (qpdf_oh)) };

  for (int i = 0; field->type == SB_FIELD_CHOICE && i < sb_pdf_length (q, options); i++)
    {
      qpdf_oh pair = qpdf_oh_wrap_in_array (q, sb_pdf_item (q, options, i));

      add_option (q, field, sb_pdf_item (q, pair, 0), sb_pdf_item (q, pair, 1));
    }

  return field;
}

int
sb_field_find_value (qpdf_data q, const SbField *field, const char *value)
{
  for (guint i = 0; i < field->values->len; i++)
    {
      g_autofree char *text = sb_pdf_text (q, g_array_index (field->values, qpdf_oh, i));

      if (g_strcmp0 (text, value) == 0)
        return (int) i;
    }

  return -1;
}

/* A button's /Opt has a label for each of its /Kids. */
static void
add_button_option (qpdf_data q, SbField *field, qpdf_oh widget)
{
  qpdf_oh state = sb_widget_get_on_state (q, widget);
  qpdf_oh kids = sb_pdf_get (q, sb_widget_get_field (q, widget), "/Kids");
  g_autofree char *value = sb_pdf_text (q, state);
  int index = 0;

  if (sb_field_find_value (q, field, value) >= 0)
    return;

  while (index < sb_pdf_length (q, kids) &&
         sb_pdf_id (q, sb_pdf_item (q, kids, index)) != sb_pdf_id (q, widget))
    index++;
  add_option (q, field, state, sb_pdf_item (q, sb_pdf_inherit (q, widget, "/Opt"), index));

  /* Checkboxes of one name and several values exclude each other. */
  if (field->values->len > 1)
    field->type = SB_FIELD_RADIO;
}

static void
add_widget (qpdf_data q, GPtrArray *fields, GHashTable *by_name, qpdf_oh widget, guint page)
{
  g_autofree char *name = get_full_name (q, widget);
  SbField *field = g_hash_table_lookup (by_name, name);

  if (*name == '\0')
    return;
  if (field == NULL)
    {
      field = field_new (q, widget, name, page);
      g_ptr_array_add (fields, field);
      g_hash_table_insert (by_name, field->name, field);
    }

  g_array_append_val (field->widgets, widget);
  if (field->type == SB_FIELD_CHECKBOX || field->type == SB_FIELD_RADIO)
    add_button_option (q, field, widget);
}

GPtrArray *
sb_form_read (const SbPdf *pdf)
{
  GPtrArray *fields = g_ptr_array_new_with_free_func (field_free);
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  qpdf_data q = pdf->q;

  for (guint page = 1; page <= pdf->n_pages; page++)
    {
      qpdf_oh annotations = sb_pdf_get (q, qpdf_get_page_n (q, page - 1), "/Annots");

      for (int i = 0; i < sb_pdf_length (q, annotations); i++)
        if (sb_pdf_is (q, sb_pdf_item (q, annotations, i), "/Subtype", "/Widget"))
          add_widget (q, fields, by_name, sb_pdf_item (q, annotations, i), page);
    }

  return fields;
}

/* Long text may be a stream. */
static char *
get_value_text (qpdf_data q, qpdf_oh value)
{
  g_autoptr (GBytes) data =
      qpdf_oh_is_stream (q, value) ? sb_pdf_get_data (q, value, qpdf_dl_generalized) : NULL;

  if (data != NULL && g_bytes_get_size (data) > 0)
    value = qpdf_oh_new_binary_string (q, g_bytes_get_data (data, NULL), g_bytes_get_size (data));
  return sb_pdf_text (q, value);
}

GStrv
sb_field_get_texts (qpdf_data q, const SbField *field)
{
  g_autoptr (GStrvBuilder) texts = g_strv_builder_new ();
  qpdf_oh widget = g_array_index (field->widgets, qpdf_oh, 0);
  qpdf_oh values = qpdf_oh_wrap_in_array (q, sb_pdf_inherit (q, widget, "/V"));
  gboolean is_button = field->type == SB_FIELD_CHECKBOX || field->type == SB_FIELD_RADIO;

  for (int i = 0; i < sb_pdf_length (q, values); i++)
    {
      g_autofree char *text = get_value_text (q, sb_pdf_item (q, values, i));
      int index = sb_field_find_value (q, field, text);

      if (index >= 0)
        g_strv_builder_add (texts, field->labels->pdata[index]);
      else if (text != NULL && *text != '\0' && !(is_button && g_str_equal (text, "Off")))
        g_strv_builder_add (texts, text);
    }

  return g_strv_builder_end (texts);
}

static void
describe_field (qpdf_data q, const SbField *field, GString *out)
{
  static const char *const types[] = {
    "text", "checkbox", "radio", "choice", "button", "signature"
  };
  g_auto (GStrv) texts = sb_field_get_texts (q, field);

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "name", field->name);
  sb_json_add_string (out, "type", types[field->type]);

  if (field->type == SB_FIELD_CHECKBOX)
    sb_json_add_boolean (out, "value", texts[0] != NULL);
  else if (field->type == SB_FIELD_CHOICE && (field->flags & SB_FIELD_MULTIPLE))
    sb_json_add_strv (out, "value", (const char *const *) texts);
  else if (texts[0] != NULL)
    sb_json_add_string (out, "value", texts[0]);
  else
    sb_json_add (out, "value", sb_json_of (field->type == SB_FIELD_TEXT ? "\"\"" : "null"));

  sb_json_open (out, "options", '[');
  for (guint i = 0; field->type != SB_FIELD_CHECKBOX && i < field->labels->len; i++)
    sb_json_add_string (out, NULL, field->labels->pdata[i]);
  sb_json_close (out, ']');

  sb_json_add_int (out, "page", field->page);
  sb_json_add_boolean (out, "readOnly", (field->flags & SB_FIELD_READ_ONLY) != 0);
  sb_json_close (out, '}');
}

gboolean
sb_method_read_form (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = NULL;
  g_autoptr (SbPdf) pdf = sb_pdf_open_input (job, &source, error);
  g_autoptr (GPtrArray) fields = pdf != NULL ? sb_form_read (pdf) : NULL;

  if (pdf == NULL)
    return FALSE;

  sb_json_open (job->data, "fields", '[');
  for (guint i = 0; i < fields->len; i++)
    describe_field (pdf->q, fields->pdata[i], job->data);
  sb_json_close (job->data, ']');

  if (fields->len == 0 &&
      sb_pdf_has (pdf->q, sb_pdf_get (pdf->q, qpdf_get_root (pdf->q), "/AcroForm"), "/XFA"))
    sb_json_add_string (job->data, "message",
                        "This is an XFA form, whose fields cannot be read. It needs Adobe Reader.");
  return sb_pdf_finish (pdf, error);
}
