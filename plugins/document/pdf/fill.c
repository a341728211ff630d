/* SPDX-License-Identifier: MIT */

/* Filling in a form, and making it part of its pages. */

#include "document/pdf/form.h"
#include "document/pdf/pdf.h"

#define MAX_LISTED 200

/* The bits of an annotation's /F that keep it off the screen. */
#define HIDDEN (1 << 1 | 1 << 5)

static char *
quote_all (GPtrArray *names)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < MIN (names->len, MAX_LISTED); i++)
    g_string_append_printf (list, "%s\"%s\"", i > 0 ? ", " : "", (char *) names->pdata[i]);
  if (names->len > MAX_LISTED)
    g_string_append (list, ", and more that readForm lists");

  return g_string_free (list, FALSE);
}

static gboolean
fail_field (const SbField *field, const char *problem, GError **error)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The field \"%s\" %s.", field->name, problem);
}

/* NULL unless it is a string or a number. */
static char *
to_text (SbJson value)
{
  return sb_json_type (value) == SB_JSON_NUMBER ? sb_json_dup (value) : sb_json_to_string (value);
}

/* The functions from here to convert_value() give the object to store, or 0. */

static qpdf_oh
convert_text (qpdf_data q, const SbField *field, SbJson value, GError **error)
{
  g_autofree char *text = to_text (value);
  qpdf_oh widget = g_array_index (field->widgets, qpdf_oh, 0);
  int limit = (int) sb_pdf_number (q, sb_pdf_inherit (q, widget, "/MaxLen"));

  if (text == NULL)
    return fail_field (field, "takes text", error);
  if (limit > 0 && g_utf8_strlen (text, -1) > limit)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The field \"%s\" takes at most %d characters.", field->name, limit);

  return qpdf_oh_new_unicode_string (q, text);
}

static qpdf_oh
convert_option (qpdf_data q, const SbField *field, SbJson value, GError **error)
{
  g_autofree char *text = to_text (value);
  g_autofree char *known = NULL;
  g_autofree char *given = NULL;
  guint index;
  int stored;

  if (text != NULL && g_ptr_array_find_with_equal_func (field->labels, text, g_str_equal, &index))
    return g_array_index (field->values, qpdf_oh, index);
  if (text != NULL && (stored = sb_field_find_value (q, field, text)) >= 0)
    return g_array_index (field->values, qpdf_oh, stored);
  if (field->type == SB_FIELD_CHOICE && (field->flags & SB_FIELD_EDITABLE))
    return convert_text (q, field, value, error);

  known = quote_all (field->labels);
  given = sb_json_dup (value);
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "The field \"%s\" has no option %s. Its options are: %s.", field->name, given,
                  known);
}

static qpdf_oh
convert_options (qpdf_data q, const SbField *field, SbJson list, GError **error)
{
  qpdf_oh array = qpdf_oh_new_array (q);
  SbJson value;

  for (SbJsonIter iter = sb_json_iter (list); sb_json_next (&iter, NULL, &value);)
    {
      qpdf_oh option = convert_option (q, field, value, error);

      if (option == 0)
        return 0;
      qpdf_oh_append_item (q, array, option);
    }

  return array;
}

static qpdf_oh
convert_value (qpdf_data q, const SbField *field, SbJson value, GError **error)
{
  gboolean is_button = field->type == SB_FIELD_CHECKBOX || field->type == SB_FIELD_RADIO;

  if (field->type == SB_FIELD_BUTTON || field->type == SB_FIELD_SIGNATURE)
    return fail_field (field, "is a button or a signature, and takes no value", error);
  if (field->flags & SB_FIELD_READ_ONLY)
    return fail_field (field, "is read-only", error);
  if (sb_json_type (value) == SB_JSON_NULL)
    return qpdf_oh_parse (q, is_button ? "/Off" : "()");
  if (field->type == SB_FIELD_TEXT)
    return convert_text (q, field, value, error);
  if (field->type == SB_FIELD_CHECKBOX && sb_json_type (value) != SB_JSON_BOOLEAN)
    return fail_field (field, "is a checkbox, and takes true or false", error);
  if (field->type == SB_FIELD_CHECKBOX)
    return sb_json_is_true (value) ? g_array_index (field->values, qpdf_oh, 0)
                                   : qpdf_oh_new_name (q, "/Off");
  if (sb_json_type (value) == SB_JSON_ARRAY && !is_button && (field->flags & SB_FIELD_MULTIPLE))
    return convert_options (q, field, value, error);

  return convert_option (q, field, value, error);
}

static void
store (qpdf_data q, SbField *field, qpdf_oh value)
{
  g_autofree char *state =
      qpdf_oh_is_name (q, value) ? g_strdup (qpdf_oh_get_name (q, value)) : NULL;

  for (guint i = 0; i < field->widgets->len; i++)
    {
      qpdf_oh widget = g_array_index (field->widgets, qpdf_oh, i);
      qpdf_oh holder = sb_widget_get_field (q, widget);

      /* Viewers prefer these, the rich text and the chosen indices, to the value. */
      qpdf_oh_remove_key (q, holder, "/RV");
      qpdf_oh_remove_key (q, holder, "/I");
      qpdf_oh_remove_key (q, widget, "/V");
      qpdf_oh_replace_key (q, holder, "/V", value);

      if (state != NULL)
        {
          gboolean is_on =
              qpdf_oh_is_name_and_equals (q, sb_widget_get_on_state (q, widget), state);

          qpdf_oh_replace_key (q, widget, "/AS", qpdf_oh_new_name (q, is_on ? state : "/Off"));
        }
    }

  field->is_changed = TRUE;
}

static gboolean
fill_fields (SbPdf *pdf, GPtrArray *fields, GError **error)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  SbJsonIter iter = sb_json_iter (sb_json_get (pdf->source->job->options, "fields"));
  SbJson key, value;

  for (guint i = 0; i < fields->len; i++)
    {
      SbField *field = fields->pdata[i];

      g_hash_table_insert (by_name, field->name, field);
      g_ptr_array_add (names, field->name);
    }

  while (sb_json_next (&iter, &key, &value))
    {
      g_autofree char *name = sb_json_to_string (key);
      SbField *field = g_hash_table_lookup (by_name, name);
      g_autofree char *known = field == NULL ? quote_all (names) : NULL;
      qpdf_oh object;

      if (field == NULL)
        return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                        "%s has no field \"%s\". Its fields are: %s.", pdf->source->path, name,
                        known);
      if ((object = convert_value (pdf->q, field, value, error)) == 0)
        return FALSE;
      store (pdf->q, field, object);
    }

  return TRUE;
}

/* An appearance's box, after its own matrix, is stretched over the widget's. */
static gboolean
fit_appearance (qpdf_data q, qpdf_oh appearance, SbPdfBox target, cairo_matrix_t *matrix)
{
  SbPdfBox box = sb_pdf_box (q, sb_pdf_get (q, appearance, "/BBox"));
  qpdf_oh own = sb_pdf_get (q, appearance, "/Matrix");
  double m[6] = { 1, 0, 0, 1, 0, 0 };
  double left, bottom, width, height;

  for (int i = 0; i < 6 && sb_pdf_length (q, own) == 6; i++)
    m[i] = sb_pdf_number (q, sb_pdf_item (q, own, i));

  left =
      m[0] * box.x + m[2] * box.y + m[4] + MIN (0, m[0] * box.width) + MIN (0, m[2] * box.height);
  bottom =
      m[1] * box.x + m[3] * box.y + m[5] + MIN (0, m[1] * box.width) + MIN (0, m[3] * box.height);
  width = ABS (m[0]) * box.width + ABS (m[2]) * box.height;
  height = ABS (m[1]) * box.width + ABS (m[3]) * box.height;
  if (width == 0 || height == 0)
    return FALSE;

  cairo_matrix_init (matrix, target.width / width, 0, 0, target.height / height, target.x,
                     target.y);
  cairo_matrix_translate (matrix, -left, -bottom);
  return TRUE;
}

static void
flatten_widget (qpdf_data q, qpdf_oh page, qpdf_oh widget, GString *operators)
{
  qpdf_oh appearance = sb_pdf_get (q, sb_pdf_get (q, widget, "/AP"), "/N");
  qpdf_oh state = sb_pdf_get (q, widget, "/AS");
  g_autofree char *key =
      g_strdup (qpdf_oh_is_name (q, state) ? qpdf_oh_get_name (q, state) : "/Off");
  cairo_matrix_t matrix;

  if (qpdf_oh_is_dictionary (q, appearance))
    appearance = sb_pdf_get (q, appearance, key);
  if (!qpdf_oh_is_stream (q, appearance) || (sb_pdf_get_int (q, widget, "/F") & HIDDEN) ||
      !fit_appearance (q, appearance, sb_pdf_box (q, sb_pdf_get (q, widget, "/Rect")), &matrix))
    return;

  sb_pdf_set (q, qpdf_oh_get_dict (q, appearance), "/Subtype", "/Form");
  if (!sb_pdf_has (q, appearance, "/Resources"))
    qpdf_oh_replace_key (q, qpdf_oh_get_dict (q, appearance), "/Resources",
                         sb_pdf_get (q, sb_pdf_get (q, qpdf_get_root (q), "/AcroForm"), "/DR"));
  sb_pdf_place (q, page, appearance, &matrix, operators);
}

static void
flatten_page (qpdf_data q, qpdf_oh page)
{
  qpdf_oh annotations = sb_pdf_get (q, page, "/Annots");
  qpdf_oh others = qpdf_oh_new_array (q);
  g_autoptr (GString) operators = g_string_new (NULL);

  for (int i = 0; i < sb_pdf_length (q, annotations); i++)
    if (sb_pdf_is (q, sb_pdf_item (q, annotations, i), "/Subtype", "/Widget"))
      flatten_widget (q, page, sb_pdf_item (q, annotations, i), operators);
    else
      qpdf_oh_append_item (q, others, sb_pdf_item (q, annotations, i));

  if (sb_pdf_length (q, annotations) > 0)
    qpdf_oh_replace_key (q, page, "/Annots", others);
  if (operators->len > 0)
    sb_pdf_overlay (q, page, operators);
}

gboolean
sb_method_fill_form (SbJob *job, GError **error)
{
  g_autoptr (SbDrawing) drawing = sb_drawing_new ();
  g_autoptr (SbSource) source = NULL;
  g_autoptr (SbPdf) pdf = sb_pdf_open_input (job, &source, error);
  g_autoptr (GPtrArray) fields = pdf != NULL ? sb_form_read (pdf) : NULL;
  qpdf_oh root, form;

  if (pdf == NULL)
    return FALSE;
  if (fields->len == 0)
    return sb_source_fail (source, error, "a PDF without form fields that can be filled in.");
  if (!fill_fields (pdf, fields, error) || !sb_form_draw (pdf->q, fields, drawing, error))
    return FALSE;

  /* With these, a viewer would draw the values again in fonts that lack their characters, show
   * the old ones of the XFA, or complain that the file's usage rights are broken. */
  root = qpdf_get_root (pdf->q);
  form = sb_pdf_ensure_dictionary (pdf->q, root, "/AcroForm");
  if (sb_pdf_has (pdf->q, form, "/XFA"))
    sb_report_omit (pdf->report, 0, "XFA version of the form");
  if (sb_pdf_length (pdf->q, sb_pdf_get (pdf->q, form, "/CO")) > 0)
    sb_report_remark (
        pdf->report,
        "The form has calculated fields, such as totals. Its scripts do not run, so fill those in too.");
  qpdf_oh_remove_key (pdf->q, form, "/NeedAppearances");
  qpdf_oh_remove_key (pdf->q, form, "/XFA");
  qpdf_oh_remove_key (pdf->q, root, "/Perms");

  if (sb_json_is_true (sb_json_get (job->options, "flatten")))
    {
      for (guint i = 0; i < pdf->n_pages; i++)
        flatten_page (pdf->q, qpdf_get_page_n (pdf->q, i));
      qpdf_oh_remove_key (pdf->q, root, "/AcroForm");
    }

  return sb_pdf_save (pdf, error);
}
