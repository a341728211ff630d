/* SPDX-License-Identifier: MIT */

#include "document/pdf/file.h"

#include "document/open.h"
#include "document/selection.h"

#define WAY_OUT "Get a new copy of it."

static qpdf_data
start_qpdf (void)
{
  qpdf_data q = qpdf_init ();

  qpdf_silence_errors (q);
  qpdf_set_suppress_warnings (q, TRUE);
  return q;
}

static void
stop_qpdf (qpdf_data q)
{
  /* It would print an error that nobody asked for. */
  qpdf_get_error (q);
  qpdf_cleanup (&q);
}

static enum qpdf_error_code_e
read_with (SbPdf *pdf, const char *password)
{
  gsize size;
  const char *data = g_bytes_get_data (pdf->source->bytes, &size);

  g_clear_pointer (&pdf->q, stop_qpdf);
  pdf->q = start_qpdf ();
  qpdf_read_memory (pdf->q, "", data, size, password);
  return qpdf_get_error_code (pdf->q, qpdf_get_error (pdf->q));
}

/* No password is tried first, since the one of a merge need not be for each of its inputs. */
static enum qpdf_error_code_e
read_source (SbPdf *pdf)
{
  const char *password = sb_host->get_string (pdf->source->job->call, "password");
  enum qpdf_error_code_e code = read_with (pdf, "");
  g_autofree char *latin1 = NULL;

  pdf->needs_password = code == qpdf_e_password;
  if (!pdf->needs_password || password == NULL)
    return code;

  /* Before AES-256, passwords were not UTF-8. */
  code = read_with (pdf, password);
  latin1 = g_convert (password, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);
  return code == qpdf_e_password && latin1 != NULL ? read_with (pdf, latin1) : code;
}

gboolean
sb_pdf_is_cut_short (const SbSource *source)
{
  gsize size;
  const char *data = g_bytes_get_data (source->bytes, &size);

  /* Anything may follow the last mark, but for more objects. */
  for (gsize end = size; end >= 5; end--)
    if (memcmp (data + end - 5, "%%EOF", 5) == 0)
      return FALSE;
    else if (memcmp (data + end - 5, "0 obj", 5) == 0)
      break;

  return TRUE;
}

static gboolean
fail_damaged (const SbPdf *pdf, const char *how, GError **error)
{
  if (sb_pdf_is_cut_short (pdf->source))
    return sb_source_fail (pdf->source, error,
                           "truncated: the end of the PDF is missing, as after a download that "
                           "was interrupted. " WAY_OUT);

  return sb_source_fail (pdf->source, error, "a damaged PDF: %s. " WAY_OUT, how);
}

static gboolean
fail_locked (const SbSource *source, GError **error)
{
  if (g_str_equal (source->job->method, "protectPdf"))
    return sb_source_fail (source, error,
                           "already protected with another password. Use unlockPdf first.");
  if (sb_host->get_string (source->job->call, "password") != NULL)
    return sb_source_fail (source, error, "protected, and the password is wrong.");
  if (g_str_equal (source->job->method, "search"))
    return sb_source_fail (source, error, "protected with a password.");

  return sb_source_fail (source, error, "protected with a password. Give it as password.");
}

/* Returns whether there were any. qpdf tells its warnings apart by their words alone. */
static gboolean
take_warnings (SbPdf *pdf, gboolean *has_lost)
{
  gboolean has_any = qpdf_more_warnings (pdf->q);

  while (qpdf_more_warnings (pdf->q))
    {
      const char *detail = qpdf_get_error_message_detail (pdf->q, qpdf_next_warning (pdf->q));

      pdf->is_repaired |= strstr (detail, "reconstruct") != NULL;
      *has_lost |= strstr (detail, "not found in file") != NULL ||
                   strstr (detail, "error decoding stream") != NULL;
    }

  return has_any;
}

static gboolean
is_page_whole (qpdf_data q, qpdf_oh page)
{
  qpdf_oh contents = sb_pdf_get (q, page, "/Contents");
  g_autoptr (GBytes) content = NULL;

  if (!qpdf_oh_is_dictionary (q, page))
    return FALSE;
  if (qpdf_oh_is_null (q, contents))
    return !qpdf_oh_is_indirect (q, contents);

  content = sb_pdf_get_content (q, page);
  return content != NULL;
}

gboolean
sb_pdf_check (SbPdf *pdf, gboolean is_suspect, GError **error)
{
  gboolean has_lost = FALSE;

  if (!take_warnings (pdf, &has_lost) && !is_suspect)
    return TRUE;
  if (pdf->is_repaired && sb_pdf_is_cut_short (pdf->source))
    return fail_damaged (pdf, "", error);

  for (guint i = 0; i < pdf->n_pages; i++)
    if (!is_page_whole (pdf->q, qpdf_get_page_n (pdf->q, i)))
      {
        g_autofree char *how = g_strdup_printf ("page %u cannot be read", i + 1);

        return fail_damaged (pdf, how, error);
      }

  take_warnings (pdf, &has_lost);
  return !has_lost || fail_damaged (pdf, "parts of it are lost", error);
}

static gboolean
count_pages (SbPdf *pdf, GError **error)
{
  qpdf_data q = pdf->q;
  int declared = sb_pdf_get_int (q, sb_pdf_get (q, qpdf_get_root (q), "/Pages"), "/Count");
  int found = qpdf_get_num_pages (q);

  if (found <= 0 || found < declared)
    return fail_damaged (pdf, found == 0 ? "it has no pages" : "pages are missing", error);

  /* qpdf puts an empty dictionary, or nothing, in the place of a page that is lost. */
  for (int i = 0; i < found; i++)
    {
      qpdf_oh page = qpdf_get_page_n (q, i);

      if (!sb_pdf_has (q, page, "/Parent") && !sb_pdf_has (q, page, "/Contents"))
        return fail_damaged (pdf, "pages are missing", error);
    }

  pdf->n_pages = found;
  return TRUE;
}

SbPdf *
sb_pdf_open (const SbSource *source, gboolean *is_locked, GError **error)
{
  g_autoptr (SbPdf) pdf = g_new0 (SbPdf, 1);
  enum qpdf_error_code_e code;

  if (source->format != SB_FORMAT_PDF)
    {
      sb_source_fail (source, error, "not a PDF. document.convert makes one of other documents.");
      return NULL;
    }

  pdf->source = source;
  pdf->report = sb_report_new ();
  code = read_source (pdf);
  if (is_locked != NULL)
    *is_locked = code == qpdf_e_password;

  if (code == qpdf_e_password)
    fail_locked (source, error);
  else if (code == qpdf_e_unsupported)
    sb_source_fail (source, error,
                    "protected by a certificate or rights management, which cannot be opened.");
  else if (code != qpdf_e_success)
    fail_damaged (pdf, "its structure cannot be read", error);
  else if (count_pages (pdf, error) && sb_pdf_check (pdf, FALSE, error))
    return g_steal_pointer (&pdf);

  return NULL;
}

SbPdf *
sb_pdf_open_input (SbJob *job, SbSource **source, GError **error)
{
  SbPdf *pdf;

  *source = sb_source_open (job, sb_host->get_string (job->call, "input"), error);
  if (*source == NULL || (pdf = sb_pdf_open (*source, NULL, error)) == NULL)
    return NULL;

  sb_pdf_report_signatures (pdf, pdf->report);
  return pdf;
}

SbPdf *
sb_pdf_new (const SbSource *source)
{
  SbPdf *pdf = g_new (SbPdf, 1);

  *pdf = (SbPdf){ start_qpdf (), source, sb_report_new () };
  qpdf_empty_pdf (pdf->q);
  return pdf;
}

/* qpdf's C API cannot copy encryption, whose owner password we may not know. So the model is
 * read again and given an empty catalog: what is no longer referred to is not written. */
static void
start_from_source (SbPdf *pdf)
{
  qpdf_oh root, pages;

  read_source (pdf);
  pages = qpdf_oh_parse (pdf->q, "<< /Type /Pages /Kids [] /Count 0 >>");
  root = qpdf_oh_parse (pdf->q, "<< /Type /Catalog >>");
  qpdf_oh_replace_key (pdf->q, root, "/Pages", qpdf_make_indirect_object (pdf->q, pages));
  qpdf_oh_replace_key (pdf->q, qpdf_get_trailer (pdf->q), "/Root",
                       qpdf_make_indirect_object (pdf->q, root));
  qpdf_update_all_pages_cache (pdf->q);
}

SbPdf *
sb_pdf_new_like (const SbPdf *model)
{
  SbPdf *pdf = sb_pdf_new (model->source);
  qpdf_oh info = sb_pdf_get (model->q, qpdf_get_trailer (model->q), "/Info");

  if (qpdf_is_encrypted (model->q))
    start_from_source (pdf);
  else if (qpdf_oh_is_dictionary (model->q, info))
    qpdf_oh_replace_key (pdf->q, qpdf_get_trailer (pdf->q), "/Info",
                         sb_pdf_copy (pdf->q, model->q, info));

  return pdf;
}

void
sb_pdf_free (SbPdf *pdf)
{
  g_clear_pointer (&pdf->q, stop_qpdf);
  g_clear_pointer (&pdf->report, sb_report_free);
  g_free (pdf);
}

char *
sb_pdf_repair_note (const SbPdf *pdf)
{
  return pdf->is_repaired ? g_strdup_printf ("%s is damaged, and was read after repair. No page is "
                                             "missing.",
                                             pdf->source->path)
                          : NULL;
}

gboolean
sb_pdf_check_into (SbPdf *pdf, SbReport *report, GError **error)
{
  g_autofree char *note = NULL;

  if (!sb_pdf_check (pdf, FALSE, error))
    return FALSE;

  if ((note = sb_pdf_repair_note (pdf)) != NULL)
    sb_report_remark (report, "%s", note);
  return TRUE;
}

gboolean
sb_pdf_finish (SbPdf *pdf, GError **error)
{
  g_autofree char *note = NULL;

  if (!sb_pdf_check (pdf, FALSE, error))
    return FALSE;

  note = sb_pdf_repair_note (pdf);
  sb_json_add_string (pdf->source->job->data, "message", note);
  return TRUE;
}

qpdf_data
sb_pdf_writer (SbPdf *pdf)
{
  if (!pdf->is_writing)
    qpdf_init_write_memory (pdf->q);
  pdf->is_writing = TRUE;
  return pdf->q;
}

/* A signature is of the file's bytes, which are all written anew. */
static void
report_signatures (SbPdf *pdf, SbReport *report, qpdf_oh fields, GHashTable *seen, int depth)
{
  for (int i = 0; depth < SB_PDF_MAX_DEPTH && i < sb_pdf_length (pdf->q, fields); i++)
    {
      qpdf_oh field = sb_pdf_item (pdf->q, fields, i);

      if (!sb_pdf_visit (pdf->q, seen, field))
        continue;
      if (sb_pdf_has (pdf->q, sb_pdf_get (pdf->q, field, "/V"), "/ByteRange"))
        sb_report_omit (report, 0, "validity of a digital signature");
      report_signatures (pdf, report, sb_pdf_get (pdf->q, field, "/Kids"), seen, depth + 1);
    }
}

void
sb_pdf_report_signatures (SbPdf *pdf, SbReport *report)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  qpdf_oh form = sb_pdf_get (pdf->q, qpdf_get_root (pdf->q), "/AcroForm");

  report_signatures (pdf, report, sb_pdf_get (pdf->q, form, "/Fields"), seen, 0);
}

const guint8 *
sb_pdf_write (SbPdf *pdf, gsize *length, GError **error)
{
  if (qpdf_has_error (pdf->q) || (qpdf_write (sb_pdf_writer (pdf)) & QPDF_ERRORS) != 0)
    {
      fail_damaged (pdf, qpdf_get_error_message_detail (pdf->q, qpdf_get_error (pdf->q)), error);
      return NULL;
    }

  *length = qpdf_get_buffer_length (pdf->q);
  return sb_pdf_check_into (pdf, pdf->report, error) ? qpdf_get_buffer (pdf->q) : NULL;
}

gboolean
sb_pdf_save (SbPdf *pdf, GError **error)
{
  gsize length;
  const guint8 *data = sb_pdf_write (pdf, &length, error);

  if (data == NULL)
    return FALSE;

  sb_source_save_as (pdf->source, "pdf", data, length);
  sb_report_write (pdf->report, pdf->source->job->data);
  return TRUE;
}

GArray *
sb_pdf_select (SbPdf *pdf, GError **error)
{
  g_autoptr (GArray) numbers = sb_select_pages (pdf->source, pdf->n_pages, error);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GArray *pages;

  if (numbers == NULL)
    return NULL;

  pages = g_array_new (FALSE, FALSE, sizeof (qpdf_oh));
  for (guint i = 0; i < numbers->len; i++)
    {
      qpdf_oh page = qpdf_get_page_n (pdf->q, g_array_index (numbers, guint, i) - 1);

      if (sb_pdf_visit (pdf->q, seen, page))
        g_array_append_val (pages, page);
    }

  return pages;
}

sunaba_output *
sb_pdf_create_numbered (const SbSource *source, guint number, guint last, const char *extension)
{
  g_autofree char *stem = sb_name_stem (source->path);
  g_autofree char *name = sb_name_numbered (stem, number, last, extension);

  return sb_host->create_output (source->job->call, name);
}
