/* SPDX-License-Identifier: MIT */

/* What belongs to a file as a whole, and not to one of its pages. */

#include "document/pdf/assemble.h"
#include "document/pdf/trees.h"

/* Attachments */

/* As "notes (2).txt". */
static qpdf_oh
number_name (qpdf_data q, qpdf_oh string, guint number)
{
  g_autofree char *text = sb_pdf_text (q, string);
  g_autoptr (GString) name = g_string_new (text);
  g_autofree char *mark = g_strdup_printf (" (%u)", number);
  const char *dot = strrchr (name->str, '.');

  g_string_insert (name, dot != NULL ? dot - name->str : -1, mark);
  return qpdf_oh_new_unicode_string (q, name->str);
}

/* Returns whether it had to be renamed. */
static gboolean
copy_attachment (const SbPdfTransfer *transfer, const SbPdfEntry *entry, GTree *attachments)
{
  static const char *const file_names[] = { "/F", "/UF" };
  qpdf_data from = transfer->from, to = transfer->to;
  qpdf_oh copy = sb_pdf_copy (to, from, entry->value);
  guint number = transfer->number;

  if (sb_pdf_names_add (attachments, from, entry->key, copy))
    return FALSE;

  while (!sb_pdf_names_add (attachments, from, number_name (from, entry->key, number), copy))
    number = MAX (number + 1, (guint) g_tree_nnodes (attachments));
  for (gsize i = 0; qpdf_oh_is_dictionary (to, copy) && i < G_N_ELEMENTS (file_names); i++)
    if (sb_pdf_has (to, copy, file_names[i]))
      qpdf_oh_replace_key (to, copy, file_names[i],
                           number_name (to, sb_pdf_get (to, copy, file_names[i]), number));
  return TRUE;
}

void
sb_pdf_copy_attachments (const SbPdfTransfer *transfer, GTree *attachments)
{
  g_autoptr (GArray) entries = sb_pdf_read_names (transfer->from, "/EmbeddedFiles");
  qpdf_oh root = qpdf_get_root (transfer->from);

  for (guint i = 0; i < entries->len; i++)
    if (copy_attachment (transfer, &g_array_index (entries, SbPdfEntry, i), attachments))
      sb_report_remark (transfer->report,
                        "Attachments of the same name were renamed, as in \"notes (2).txt\".");

  /* This tells what each is to the document: an invoice's data, say. */
  if (sb_pdf_has (transfer->from, root, "/AF"))
    sb_pdf_copy_list (transfer, root, qpdf_get_root (transfer->to), "/AF");
}

void
sb_pdf_omit_attachments (const SbPdfTransfer *transfer)
{
  g_autoptr (GArray) entries = sb_pdf_read_names (transfer->from, "/EmbeddedFiles");

  for (guint i = 0; i < entries->len; i++)
    sb_report_omit (transfer->report, 0, "attachment");
}

/* Page labels */

typedef struct
{
  gint64 first_page; /* from 0 */
  qpdf_oh style;
} LabelRange;

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  gint64 difference = ((const LabelRange *) a)->first_page - ((const LabelRange *) b)->first_page;

  return (difference > 0) - (difference < 0);
}

GArray *
sb_pdf_read_labels (qpdf_data q)
{
  g_autoptr (GArray) entries =
      sb_pdf_read_tree (q, sb_pdf_get (q, qpdf_get_root (q), "/PageLabels"), "/Nums");
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (LabelRange));

  for (guint i = 0; i < entries->len; i++)
    {
      const SbPdfEntry *entry = &g_array_index (entries, SbPdfEntry, i);

      g_array_append_vals (
          ranges, &(LabelRange){ (gint64) sb_pdf_number (q, entry->key), entry->value }, 1);
    }

  g_array_sort (ranges, compare_ranges);
  return ranges;
}

/* Returns: (nullable): the last range that starts at or before @page. */
static const LabelRange *
find_range (GArray *ranges, gint64 page)
{
  guint low = 0, high = ranges->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (ranges, LabelRange, middle).first_page <= page)
        low = middle + 1;
      else
        high = middle;
    }

  return low > 0 ? &g_array_index (ranges, LabelRange, low - 1) : NULL;
}

static qpdf_oh
new_label (const SbPdfTransfer *transfer, const LabelRange *range, gint64 page)
{
  qpdf_data from = transfer->from, to = transfer->to;
  qpdf_oh label = qpdf_oh_new_dictionary (to), style = sb_pdf_get (from, range->style, "/S");
  g_autofree char *prefix = sb_pdf_text (from, sb_pdf_get (from, range->style, "/P"));
  int start = sb_pdf_get_int (from, range->style, "/St");

  if (qpdf_oh_is_name (from, style))
    qpdf_oh_replace_key (to, label, "/S", qpdf_oh_new_name (to, qpdf_oh_get_name (from, style)));
  if (prefix != NULL)
    qpdf_oh_replace_key (to, label, "/P", qpdf_oh_new_unicode_string (to, prefix));
  sb_pdf_set (to, label, "/St", "%" G_GINT64_FORMAT, MAX (start, 1) + page - range->first_page);
  return label;
}

/* A page without a label shows its place in the file, as it did before. */
static qpdf_oh
new_plain_label (qpdf_data q, guint place)
{
  qpdf_oh label = qpdf_oh_parse (q, "<< /S /D >>");

  sb_pdf_set (q, label, "/St", "%u", place + 1);
  return label;
}

void
sb_pdf_copy_labels (const SbPdfTransfer *transfer, GArray *ranges, qpdf_oh labels)
{
  const LabelRange *previous = NULL;
  qpdf_data to = transfer->to;

  for (guint i = 0; i < transfer->numbers->len; i++)
    {
      const guint *number = &g_array_index (transfer->numbers, guint, i);
      const LabelRange *range = find_range (ranges, *number - 1);
      guint place = transfer->first_page + i;

      if (i > 0 && range == previous && (range == NULL || *number == number[-1] + 1))
        continue;

      qpdf_oh_append_item (to, labels, qpdf_oh_new_integer (to, place));
      qpdf_oh_append_item (to, labels,
                           range != NULL ? new_label (transfer, range, *number - 1)
                                         : new_plain_label (to, place));
      previous = range;
    }
}

/* The rest */

void
sb_pdf_copy_settings (const SbPdfTransfer *transfer)
{
  /* Without the first, a printer would take the colours for others. The last holds the direction
   * in which a book is read. */
  static const char *const keys[] = { "/OutputIntents", "/Lang", "/PageLayout", "/PageMode",
                                      "/ViewerPreferences" };
  qpdf_data from = transfer->from, to = transfer->to;
  qpdf_oh settings = qpdf_oh_new_dictionary (from), root = qpdf_get_root (to);

  /* The others would change how the first input's pages are shown. */
  if (transfer->number > 1)
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (sb_pdf_has (from, qpdf_get_root (from), keys[i]))
      qpdf_oh_replace_key (from, settings, keys[i],
                           sb_pdf_get (from, qpdf_get_root (from), keys[i]));

  settings = sb_pdf_copy (to, from, settings);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (sb_pdf_has (to, settings, keys[i]))
      qpdf_oh_replace_key (to, root, keys[i], sb_pdf_get (to, settings, keys[i]));

  /* It names pages by number. */
  if (qpdf_oh_is_dictionary (to, sb_pdf_get (to, root, "/ViewerPreferences")))
    qpdf_oh_remove_key (to, sb_pdf_get (to, root, "/ViewerPreferences"), "/PrintPageRange");
}

/* XMP repeats the title and the author, which are kept. Only a claim to a standard is more. */
static gboolean
claims_standard (qpdf_data q)
{
  qpdf_oh stream = sb_pdf_get (q, qpdf_get_root (q), "/Metadata");
  g_autoptr (GBytes) xmp =
      qpdf_oh_is_stream (q, stream) ? sb_pdf_get_data (q, stream, qpdf_dl_generalized) : NULL;
  g_autoptr (GRegex) claim = g_regex_new ("pdf(a|ua)id:part|GTS_PDFXVersion", G_REGEX_RAW, 0, NULL);

  return xmp != NULL && g_bytes_get_size (xmp) > 0 &&
         g_regex_match_full (claim, g_bytes_get_data (xmp, NULL), (gssize) g_bytes_get_size (xmp),
                             0, 0, NULL, NULL);
}

void
sb_pdf_report_left_behind (qpdf_data q, SbReport *report)
{
  g_autoptr (GArray) scripts = sb_pdf_read_names (q, "/JavaScript");
  qpdf_oh root = qpdf_get_root (q);

  for (guint i = 0; i < scripts->len; i++)
    sb_report_omit (report, 0, "script of the document");
  if (sb_pdf_is (q, sb_pdf_get (q, root, "/OpenAction"), "/S", "/JavaScript") ||
      sb_pdf_has (q, root, "/AA"))
    sb_report_omit (report, 0, "script of the document");
  for (int i = 0; i < sb_pdf_length (q, sb_pdf_get (q, root, "/Threads")); i++)
    sb_report_omit (report, 0, "article thread");
  if (sb_pdf_has (q, sb_pdf_get (q, root, "/AcroForm"), "/XFA"))
    sb_report_omit (report, 0, "XFA version of the form");
  if (sb_pdf_has (q, root, "/Collection"))
    sb_report_omit (report, 0, "portfolio layout");
  if (claims_standard (q))
    sb_report_omit (report, 0, "declaration of PDF/A, PDF/UA or PDF/X");
}
