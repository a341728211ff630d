/* SPDX-License-Identifier: MIT */

/* A form's fields, when their pages move to another PDF. */

#include "document/pdf/assemble.h"

/* A field brings all its relatives along, with their values, from pages that stay behind too. */
static void
prune_kids (qpdf_data q, qpdf_oh field, GHashTable *kept)
{
  qpdf_oh kids = sb_pdf_get (q, field, "/Kids");
  qpdf_oh remaining = qpdf_oh_new_array (q);
  qpdf_oh options = sb_pdf_get (q, field, "/Opt");
  qpdf_oh remaining_options = qpdf_oh_new_array (q);

  if (sb_pdf_length (q, kids) == 0)
    return;

  for (int i = 0; i < sb_pdf_length (q, kids); i++)
    if (g_hash_table_contains (kept, sb_pdf_id (q, sb_pdf_item (q, kids, i))))
      {
        qpdf_oh_append_item (q, remaining, sb_pdf_item (q, kids, i));
        qpdf_oh_append_item (q, remaining_options, sb_pdf_item (q, options, i));
      }

  qpdf_oh_replace_key (q, field, "/Kids", remaining);
  if (sb_pdf_length (q, options) > 0 && sb_pdf_is (q, field, "/FT", "/Btn"))
    qpdf_oh_replace_key (q, field, "/Opt", remaining_options);
}

/* Fields of one name would share one value. */
static gboolean
name_uniquely (qpdf_data q, qpdf_oh field, GHashTable *names)
{
  g_autofree char *name = sb_pdf_text (q, sb_pdf_get (q, field, "/T"));
  g_autofree char *unique = g_strdup (name);

  if (name == NULL || !g_hash_table_contains (names, name))
    return FALSE;

  for (guint n = 1; g_hash_table_contains (names, unique); n++)
    {
      g_free (unique);
      unique = g_strdup_printf ("%s+%u", name, n);
    }
  qpdf_oh_replace_key (q, field, "/T", qpdf_oh_new_unicode_string (q, unique));
  return TRUE;
}

static gboolean
is_same_font (const SbPdfTransfer *transfer, qpdf_oh original, qpdf_oh present)
{
  g_autofree char *one =
      sb_pdf_text (transfer->from, sb_pdf_get (transfer->from, original, "/BaseFont"));
  g_autofree char *other =
      sb_pdf_text (transfer->to, sb_pdf_get (transfer->to, present, "/BaseFont"));

  return g_strcmp0 (one, other) == 0;
}

/* A field's /DA names a font of its form, for what is typed later. */
static void
copy_font (const SbPdfTransfer *transfer, qpdf_oh original_form, qpdf_oh form, qpdf_oh field)
{
  qpdf_data from = transfer->from, to = transfer->to;
  g_autofree char *style = sb_pdf_text (to, sb_pdf_get (to, field, "/DA"));
  const char *start = style != NULL ? strchr (style, '/') : NULL;
  g_autoptr (GString) key = NULL;
  g_autofree char *renamed = NULL;
  qpdf_oh font, fonts;
  gsize length;

  if (start == NULL)
    return;

  length = strcspn (start, " \t\r\n");
  key = g_string_new_len (start, (gssize) length);
  font = sb_pdf_get (from, sb_pdf_get (from, sb_pdf_get (from, original_form, "/DR"), "/Font"),
                     key->str);
  if (!qpdf_oh_is_dictionary (from, font))
    return;

  fonts = sb_pdf_ensure_dictionary (to, sb_pdf_ensure_dictionary (to, form, "/DR"), "/Font");
  while (sb_pdf_has (to, fonts, key->str) &&
         !is_same_font (transfer, font, sb_pdf_get (to, fonts, key->str)))
    g_string_append_c (key, '_');
  if (!sb_pdf_has (to, fonts, key->str))
    qpdf_oh_replace_key (to, fonts, key->str, sb_pdf_copy (to, from, font));

  renamed = g_strdup_printf ("%.*s%s%s", (int) (start - style), style, key->str, start + length);
  qpdf_oh_replace_key (to, field, "/DA", qpdf_oh_new_string (to, renamed));
}

/* The form's defaults may differ from one input to the next. */
static void
apply_defaults (const SbPdfTransfer *transfer, qpdf_oh original_form, qpdf_oh field)
{
  qpdf_data from = transfer->from, to = transfer->to;
  g_autofree char *style = sb_pdf_text (from, sb_pdf_get (from, original_form, "/DA"));

  if (style != NULL && !sb_pdf_has (to, field, "/DA"))
    qpdf_oh_replace_key (to, field, "/DA", qpdf_oh_new_string (to, style));
  if (sb_pdf_has (from, original_form, "/Q") && !sb_pdf_has (to, field, "/Q"))
    sb_pdf_set (to, field, "/Q", "%d", sb_pdf_get_int (from, original_form, "/Q"));
}

gboolean
sb_pdf_adopt_fields (const SbPdfTransfer *transfer, GArray *widgets, GHashTable *names)
{
  qpdf_data from = transfer->from, to = transfer->to;
  qpdf_oh original_form = sb_pdf_get (from, qpdf_get_root (from), "/AcroForm");
  qpdf_oh form = sb_pdf_ensure_dictionary (to, qpdf_get_root (to), "/AcroForm");
  qpdf_oh tops = sb_pdf_ensure_array (to, form, "/Fields");
  int first_new = sb_pdf_length (to, tops);
  g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (qpdf_oh));
  g_autoptr (GHashTable) kept = g_hash_table_new (NULL, NULL);
  QPDF_BOOL needs_appearances = FALSE;
  gboolean is_renamed = FALSE;

  for (guint i = 0; i < widgets->len; i++)
    for (qpdf_oh field = g_array_index (widgets, qpdf_oh, i);
         qpdf_oh_is_dictionary (to, field) && sb_pdf_visit (to, kept, field);
         field = sb_pdf_get (to, field, "/Parent"))
      g_array_append_val (fields, field);

  for (guint i = 0; i < fields->len; i++)
    {
      qpdf_oh field = g_array_index (fields, qpdf_oh, i);

      if (!sb_pdf_has (to, field, "/Parent"))
        {
          is_renamed |= name_uniquely (to, field, names);
          apply_defaults (transfer, original_form, field);
          qpdf_oh_append_item (to, tops, field);
        }
      prune_kids (to, field, kept);
      copy_font (transfer, original_form, form, field);
    }

  /* Only now, since namesakes within one input are meant to share their value. */
  for (int i = first_new; i < sb_pdf_length (to, tops); i++)
    {
      char *name = sb_pdf_text (to, sb_pdf_get (to, sb_pdf_item (to, tops, i), "/T"));

      if (name != NULL)
        g_hash_table_add (names, name);
    }

  qpdf_oh_get_value_as_bool (from, sb_pdf_get (from, original_form, "/NeedAppearances"),
                             &needs_appearances);
  if (needs_appearances)
    sb_pdf_set (to, form, "/NeedAppearances", "true");
  return is_renamed;
}
