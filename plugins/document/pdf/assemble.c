/* SPDX-License-Identifier: MIT */

/* The methods that make a PDF of others' pages. */

#include "document/pdf/assemble.h"

#include "base/cleanup.h"
#include "document/pdf/file.h"
#include "document/pdf/pdf.h"
#include "document/selection.h"

typedef struct
{
  SbPdf *pdf;
  GHashTable *field_names;
  gboolean skips_bookmarks;
} Assembly;

static Assembly
assembly_like (const SbPdf *model)
{
  return (Assembly){ sb_pdf_new_like (model),
                     g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
}

static void
assembly_clear (Assembly *assembly)
{
  g_clear_pointer (&assembly->pdf, sb_pdf_free);
  g_clear_pointer (&assembly->field_names, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Assembly, assembly_clear)

/* qpdf drops a reference to a page that it has not copied yet, so annotations follow later. */
static void
copy_bare_page (const SbPdfTransfer *transfer, qpdf_oh page)
{
  qpdf_data from = transfer->from, to = transfer->to;
  qpdf_oh annotations = sb_pdf_get (from, page, "/Annots");

  qpdf_oh_remove_key (from, page, "/Annots");
  qpdf_oh_remove_key (from, page, "/B");
  qpdf_add_page (to, from, page, FALSE);
  if (qpdf_oh_is_array (from, annotations))
    qpdf_oh_replace_key (from, page, "/Annots", annotations);

  g_hash_table_insert (transfer->pages, sb_pdf_id (from, page),
                       GUINT_TO_POINTER (qpdf_get_page_n (to, qpdf_get_num_pages (to) - 1)));
}

static void
copy_annotations (const SbPdfTransfer *transfer, qpdf_oh original, qpdf_oh page, GArray *widgets)
{
  qpdf_data from = transfer->from, to = transfer->to;
  qpdf_oh annotations = sb_pdf_get (from, original, "/Annots");

  for (int i = 0; i < sb_pdf_length (from, annotations); i++)
    {
      qpdf_oh annotation = sb_pdf_item (from, annotations, i);

      if (!qpdf_oh_is_dictionary (from, annotation) || !sb_pdf_prepare_link (transfer, annotation))
        continue;

      annotation = sb_pdf_copy (to, from, annotation);
      qpdf_oh_append_item (to, sb_pdf_ensure_array (to, page, "/Annots"), annotation);
      if (sb_pdf_is (to, annotation, "/Subtype", "/Widget"))
        g_array_append_val (widgets, annotation);
    }
}

static void
append_pages (Assembly *assembly, SbPdf *input, GHashTable *destinations, GArray *numbers)
{
  g_autoptr (GHashTable) pages = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) widgets = g_array_new (FALSE, FALSE, sizeof (qpdf_oh));
  SbPdfTransfer transfer = { input->q, assembly->pdf->q, destinations, pages };
  int first = qpdf_get_num_pages (transfer.to);

  for (guint i = 0; i < numbers->len; i++)
    {
      qpdf_oh page = qpdf_get_page_n (input->q, g_array_index (numbers, guint, i) - 1);

      if (!g_str_equal (input->source->job->method, "mergePdf"))
        sb_pdf_prune_resources (input->q, page);
      copy_bare_page (&transfer, page);
    }
  for (guint i = 0; i < numbers->len; i++)
    copy_annotations (&transfer, qpdf_get_page_n (input->q, g_array_index (numbers, guint, i) - 1),
                      qpdf_get_page_n (transfer.to, first + i), widgets);

  if (widgets->len > 0 && sb_pdf_adopt_fields (&transfer, widgets, assembly->field_names))
    sb_json_add_string (input->source->job->data, "message",
                        "Form fields of the same name were renamed, as in \"name+1\", so that each "
                        "keeps its value.");
  if (!assembly->skips_bookmarks)
    sb_pdf_copy_bookmarks (&transfer);
  sb_pdf_copy_layers (&transfer);
}

/* Returns the input's named destinations. */
static GHashTable *
prepare_input (SbPdf *input)
{
  qpdf_push_inherited_attributes_to_page (input->q);
  return sb_pdf_read_destinations (input->q);
}

static void
require_version_of (Assembly *assembly, const SbPdf *input)
{
  qpdf_set_minimum_pdf_version (sb_pdf_writer (assembly->pdf), qpdf_get_pdf_version (input->q));
}

static int
rank_protection (const SbPdf *pdf)
{
  return pdf->needs_password + qpdf_is_encrypted (pdf->q);
}

static gboolean
join (SbJob *job, GPtrArray *inputs, GError **error)
{
  g_auto (Assembly) assembly = { NULL };
  const SbPdf *model = inputs->pdata[0];

  for (guint i = 1; i < inputs->len; i++)
    if (rank_protection (inputs->pdata[i]) > rank_protection (model))
      model = inputs->pdata[i];
  assembly = assembly_like (model);

  for (guint i = 0; i < inputs->len; i++)
    {
      SbPdf *input = inputs->pdata[i];
      g_autoptr (GArray) numbers = sb_select_pages (input->source, input->n_pages, error);
      g_autoptr (GHashTable) destinations = prepare_input (input);

      if (numbers == NULL)
        return FALSE;

      append_pages (&assembly, input, destinations, numbers);
      require_version_of (&assembly, input);
      if (!sb_pdf_finish (input, error))
        return FALSE;
      sb_host->progress (job->call, i + 1, inputs->len + 1);
    }

  sb_json_add_int (job->data, "pages", qpdf_get_num_pages (assembly.pdf->q));
  return sb_pdf_save (assembly.pdf, error);
}

static gboolean
join_paths (SbJob *job, const char *const *paths, GError **error)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_source_free);
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_pdf_free);

  for (; *paths != NULL; paths++)
    {
      SbSource *source = sb_source_open (job, *paths, error);
      SbPdf *input;

      if (source == NULL)
        return FALSE;

      /* The mapping is enough, and there may be more inputs than descriptors. */
      sb_clear_fd (&source->fd);
      g_ptr_array_add (sources, source);
      if ((input = sb_pdf_open (source, NULL, error)) == NULL)
        return FALSE;
      g_ptr_array_add (inputs, input);
    }

  return join (job, inputs, error);
}

gboolean
sb_method_merge_pdf (SbJob *job, GError **error)
{
  g_auto (GStrv) paths = sb_json_to_strv (sb_json_get (job->options, "inputs"));

  return join_paths (job, (const char *const *) paths, error);
}

gboolean
sb_method_extract_pages (SbJob *job, GError **error)
{
  const char *paths[] = { sb_host->get_string (job->call, "input"), NULL };

  return join_paths (job, paths, error);
}

/* Returns: (element-type GArray): the page numbers of each part. */
static GPtrArray *
plan_parts (const SbPdf *input, GError **error)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  SbJson ranges = sb_json_get (input->source->job->options, "ranges");
  SbJson range;

  for (guint number = 1; ranges.text == NULL && number <= input->n_pages; number++)
    g_ptr_array_add (parts,
                     g_array_append_val (g_array_new (FALSE, FALSE, sizeof (guint)), number));

  for (SbJsonIter iter = sb_json_iter (ranges); sb_json_next (&iter, NULL, &range);)
    {
      GArray *numbers = sb_select_ranges (input->source, range, input->n_pages, error);

      if (numbers == NULL)
        return NULL;
      g_ptr_array_add (parts, numbers);
    }

  return g_steal_pointer (&parts);
}

gboolean
sb_method_split_pdf (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = NULL;
  g_autoptr (SbPdf) input = sb_pdf_open_input (job, &source, error);
  g_autoptr (GPtrArray) parts = input != NULL ? plan_parts (input, error) : NULL;
  g_autoptr (GHashTable) destinations = parts != NULL ? prepare_input (input) : NULL;

  if (parts == NULL)
    return FALSE;

  for (guint i = 0; i < parts->len; i++)
    {
      GArray *numbers = parts->pdata[i];
      g_auto (Assembly) assembly = assembly_like (input);
      const guint8 *data;
      sunaba_output *output;
      gsize length;

      /* Going through all the bookmarks for every page would take quadratic time. */
      assembly.skips_bookmarks = numbers->len == 1;
      append_pages (&assembly, input, destinations, numbers);
      require_version_of (&assembly, input);
      if ((data = sb_pdf_write (assembly.pdf, &length, error)) == NULL)
        return FALSE;

      output = sb_pdf_create_numbered (source, i + 1, parts->len, "pdf");
      sb_host->write_output (output, data, length, -1);
      sb_host->close_output (output, 0);
      sb_host->progress (job->call, i + 1, parts->len);
    }

  return sb_pdf_finish (input, error);
}
