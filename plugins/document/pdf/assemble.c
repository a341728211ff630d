/* SPDX-License-Identifier: MIT */

/* The methods that make a PDF of others' pages. */

#include "document/pdf/assemble.h"

#include "base/cleanup.h"
#include "document/open.h"
#include "document/pdf/file.h"
#include "document/pdf/pdf.h"
#include "document/pdf/tags.h"
#include "document/pdf/trees.h"
#include "document/selection.h"

/* What is read of an input once, however many parts it gives. */
typedef struct
{
  SbPdf *pdf;
  GHashTable *destinations;
  GArray *labels;
  SbPdfTags *tags;
} Input;

typedef struct
{
  SbPdf *pdf;
  SbReport *report;
  GHashTable *field_names;
  GTree *attachments, *tag_ids;
  qpdf_oh labels;
  guint n_inputs, n_tagged_inputs;
  gboolean has_labels;
  gboolean skips_bookmarks, is_later_part;
} Assembly;

static Input
input_prepare (SbPdf *pdf, guint *n_tags, SbReport *report)
{
  qpdf_push_inherited_attributes_to_page (pdf->q);
  sb_pdf_report_left_behind (pdf->q, report);
  return (Input){ pdf, sb_pdf_read_destinations (pdf->q), sb_pdf_read_labels (pdf->q),
                  sb_pdf_tags_read (pdf->q, n_tags, report) };
}

static void
input_clear (Input *input)
{
  g_clear_pointer (&input->destinations, g_hash_table_unref);
  g_clear_pointer (&input->labels, g_array_unref);
  g_clear_pointer (&input->tags, sb_pdf_tags_free);
}

static Assembly
assembly_like (const SbPdf *model)
{
  SbPdf *pdf = sb_pdf_new_like (model);

  return (Assembly){ pdf,
                     pdf->report,
                     g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                     sb_pdf_names_new (),
                     sb_pdf_names_new (),
                     qpdf_oh_new_array (pdf->q) };
}

static void
assembly_clear (Assembly *assembly)
{
  g_clear_pointer (&assembly->pdf, sb_pdf_free);
  g_clear_pointer (&assembly->field_names, g_hash_table_unref);
  g_clear_pointer (&assembly->attachments, g_tree_unref);
  g_clear_pointer (&assembly->tag_ids, g_tree_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Input, input_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Assembly, assembly_clear)

/* qpdf drops a reference to a page that it has not copied yet, so annotations follow later. */
static void
copy_bare_page (const SbPdfTransfer *transfer, qpdf_oh page)
{
  qpdf_data from = transfer->from, to = transfer->to;
  qpdf_oh annotations = sb_pdf_get (from, page, "/Annots");

  qpdf_oh_remove_key (from, page, "/Annots");
  qpdf_oh_remove_key (from, page, "/B");
  qpdf_oh_remove_key (from, page, "/StructParents");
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

      if (!qpdf_oh_is_dictionary (from, annotation))
        continue;
      if (!sb_pdf_prepare_link (transfer, annotation))
        {
          sb_report_omit (transfer->report, 0, "link to a page that is not in the same file");
          continue;
        }

      /* Its tag gives it a new number. */
      qpdf_oh_remove_key (from, annotation, "/StructParent");
      sb_pdf_visit (from, transfer->annotations, annotation);
      annotation = sb_pdf_copy (to, from, annotation);
      qpdf_oh_append_item (to, sb_pdf_ensure_array (to, page, "/Annots"), annotation);
      if (sb_pdf_is (to, annotation, "/Subtype", "/Widget"))
        g_array_append_val (widgets, annotation);
    }
}

static void
copy_pages (Assembly *assembly, const SbPdfTransfer *transfer, gboolean prunes)
{
  g_autoptr (GArray) widgets = g_array_new (FALSE, FALSE, sizeof (qpdf_oh));
  GArray *numbers = transfer->numbers;

  for (guint i = 0; i < numbers->len; i++)
    {
      qpdf_oh page = qpdf_get_page_n (transfer->from, g_array_index (numbers, guint, i) - 1);

      if (prunes)
        sb_pdf_prune_resources (transfer->from, page);
      copy_bare_page (transfer, page);
    }
  for (guint i = 0; i < numbers->len; i++)
    copy_annotations (transfer,
                      qpdf_get_page_n (transfer->from, g_array_index (numbers, guint, i) - 1),
                      qpdf_get_page_n (transfer->to, transfer->first_page + i), widgets);

  if (widgets->len > 0 && sb_pdf_adopt_fields (transfer, widgets, assembly->field_names))
    sb_report_remark (transfer->report,
                      "Form fields of the same name were renamed, as in \"name+1\", so that each "
                      "keeps its value.");
}

static void
append_pages (Assembly *assembly, const Input *input, GArray *numbers)
{
  g_autoptr (GHashTable) pages = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) annotations = g_hash_table_new (NULL, NULL);
  const char *method = input->pdf->source->job->method;
  gboolean is_merge = g_str_equal (method, "mergePdf");
  SbPdfTransfer transfer = {
    .from = input->pdf->q,
    .to = assembly->pdf->q,
    .destinations = input->destinations,
    .pages = pages,
    .annotations = annotations,
    .numbers = numbers,
    .first_page = qpdf_get_num_pages (assembly->pdf->q),
    .number = ++assembly->n_inputs,
    .report = assembly->report,
  };

  copy_pages (assembly, &transfer, !is_merge);
  sb_pdf_copy_layers (&transfer);
  sb_pdf_copy_settings (&transfer);
  sb_pdf_copy_labels (&transfer, input->labels, assembly->labels);
  if (input->tags != NULL)
    sb_pdf_tags_copy (input->tags, &transfer, assembly->tag_ids);
  if (!assembly->skips_bookmarks)
    sb_pdf_copy_bookmarks (&transfer);

  /* Whoever passes on a few pages does not mean to pass these on. */
  if (is_merge)
    sb_pdf_copy_attachments (&transfer, assembly->attachments);
  else if (!assembly->is_later_part)
    sb_pdf_omit_attachments (&transfer);

  assembly->has_labels |= input->labels->len > 0;
  assembly->n_tagged_inputs += input->tags != NULL;
  qpdf_set_minimum_pdf_version (sb_pdf_writer (assembly->pdf),
                                qpdf_get_pdf_version (transfer.from));
}

/* Writes the tables to which each input has added. */
static void
complete (Assembly *assembly)
{
  qpdf_data q = assembly->pdf->q;
  qpdf_oh root = qpdf_get_root (q);

  if (assembly->has_labels)
    qpdf_oh_replace_key (q, sb_pdf_ensure_dictionary (q, root, "/PageLabels"), "/Nums",
                         assembly->labels);
  if (g_tree_nnodes (assembly->attachments) > 0)
    qpdf_oh_replace_key (q, sb_pdf_ensure_dictionary (q, root, "/Names"), "/EmbeddedFiles",
                         sb_pdf_names_to_tree (assembly->attachments, q));
  if (assembly->n_tagged_inputs > 0)
    sb_pdf_tags_complete (q, assembly->tag_ids);
  if (assembly->n_tagged_inputs > 0 && assembly->n_tagged_inputs < assembly->n_inputs)
    sb_report_remark (assembly->report,
                      "Only some inputs have tags, so a screen reader may pass over the others.");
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
  guint n_tags = 0;

  for (guint i = 1; i < inputs->len; i++)
    if (rank_protection (inputs->pdata[i]) > rank_protection (model))
      model = inputs->pdata[i];
  assembly = assembly_like (model);

  for (guint i = 0; i < inputs->len; i++)
    {
      SbPdf *pdf = inputs->pdata[i];
      g_autoptr (GArray) numbers = sb_select_pages (pdf->source, pdf->n_pages, error);
      g_auto (Input) input = input_prepare (pdf, &n_tags, assembly.report);

      if (numbers == NULL)
        return FALSE;

      sb_pdf_report_signatures (pdf, assembly.report);
      append_pages (&assembly, &input, numbers);
      if (!sb_pdf_check_into (pdf, assembly.report, error))
        return FALSE;
      sb_host->progress (job->call, i + 1, inputs->len + 1);
    }

  complete (&assembly);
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

static gboolean
save_part (const Input *input, GPtrArray *parts, guint index, GError **error)
{
  GArray *numbers = parts->pdata[index];
  g_auto (Assembly) assembly = assembly_like (input->pdf);
  qpdf_data q = input->pdf->q;
  const guint8 *data;
  sunaba_output *output;
  gsize length;

  /* All the bookmarks for every page would take quadratic time. */
  assembly.skips_bookmarks = numbers->len == 1;
  assembly.is_later_part = index > 0;
  assembly.report = input->pdf->report;
  if (assembly.skips_bookmarks &&
      sb_pdf_has (q, sb_pdf_get (q, qpdf_get_root (q), "/Outlines"), "/First"))
    sb_report_omit (assembly.report, g_array_index (numbers, guint, 0),
                    "bookmark list of a one-page part");

  append_pages (&assembly, input, numbers);
  complete (&assembly);
  if ((data = sb_pdf_write (assembly.pdf, &length, error)) == NULL)
    return FALSE;

  output = sb_pdf_create_numbered (input->pdf->source, index + 1, parts->len, "pdf");
  sb_host->write_output (output, data, length, -1);
  sb_host->close_output (output, 0);
  return TRUE;
}

gboolean
sb_method_split_pdf (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = NULL;
  g_autoptr (SbPdf) pdf = sb_pdf_open_input (job, &source, error);
  g_autoptr (GPtrArray) parts = pdf != NULL ? plan_parts (pdf, error) : NULL;
  g_auto (Input) input = { NULL };

  if (parts == NULL)
    return FALSE;

  input = input_prepare (pdf, &(guint){ 0 }, pdf->report);
  for (guint i = 0; i < parts->len; i++)
    {
      if (!save_part (&input, parts, i, error))
        return FALSE;
      sb_host->progress (job->call, i + 1, parts->len);
    }

  if (!sb_pdf_check_into (pdf, pdf->report, error))
    return FALSE;

  sb_report_write (pdf->report, job->data);
  return TRUE;
}
