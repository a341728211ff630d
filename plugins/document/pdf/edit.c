/* SPDX-License-Identifier: MIT */

/* The methods that leave a PDF's content alone. */

#include "document/pdf/file.h"
#include "document/pdf/pdf.h"

/* AES-256 ignores the rest. */
#define MAX_PASSWORD_BYTES 127

static void
add_info (qpdf_data q, GString *out, const char *name, const char *key)
{
  qpdf_oh info = sb_pdf_get (q, qpdf_get_trailer (q), "/Info");
  g_autofree char *text = sb_pdf_text (q, sb_pdf_get (q, info, key));

  if (text != NULL && *text != '\0')
    sb_json_add_string (out, name, text);
}

gboolean
sb_pdf_describe (const SbSource *source, GString *out, GError **error)
{
  g_autoptr (GError) problem = NULL;
  gboolean is_locked = FALSE;
  g_autoptr (SbPdf) pdf = sb_pdf_open (source, &is_locked, &problem);

  if (is_locked && sb_host->get_string (source->job->call, "password") == NULL)
    {
      sb_json_add_boolean (out, "encrypted", TRUE);
      sb_json_add_string (out, "message", problem->message);
      return TRUE;
    }
  if (pdf == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }

  sb_json_add_int (out, "pages", pdf->n_pages);
  add_info (pdf->q, out, "title", "/Title");
  add_info (pdf->q, out, "author", "/Author");
  sb_json_add_boolean (out, "encrypted", qpdf_is_encrypted (pdf->q));
  return sb_pdf_finish (pdf, error);
}

gboolean
sb_method_rotate_pdf (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = NULL;
  g_autoptr (SbPdf) pdf = sb_pdf_open_input (job, &source, error);
  g_autoptr (GArray) pages = pdf != NULL ? sb_pdf_select (pdf, error) : NULL;
  int angle = (int) sb_host->get_number (job->call, "angle", 0);

  if (pages == NULL)
    return FALSE;
  if (angle % 90 != 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "angle must be a multiple of 90.");

  for (guint i = 0; i < pages->len; i++)
    {
      qpdf_oh page = g_array_index (pages, qpdf_oh, i);
      int before = (int) sb_pdf_number (pdf->q, sb_pdf_inherit (pdf->q, page, "/Rotate")) % 360;

      sb_pdf_set (pdf->q, page, "/Rotate", "%d", (before + angle + 720) % 360);
    }

  return sb_pdf_save (pdf, error);
}

gboolean
sb_method_protect_pdf (SbJob *job, GError **error)
{
  const char *password = sb_host->get_string (job->call, "password");
  g_autoptr (SbSource) source = NULL;
  g_autoptr (SbPdf) pdf = NULL;

  if (strlen (password) > MAX_PASSWORD_BYTES)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A PDF's password may have at most %d bytes.", MAX_PASSWORD_BYTES);
  if ((pdf = sb_pdf_open_input (job, &source, error)) == NULL)
    return FALSE;

  /* Whoever has the password may do everything. */
  qpdf_set_r6_encryption_parameters2 (sb_pdf_writer (pdf), password, password, TRUE, TRUE, TRUE,
                                      TRUE, TRUE, TRUE, qpdf_r3p_full, TRUE);
  return sb_pdf_save (pdf, error);
}

gboolean
sb_method_unlock_pdf (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = NULL;
  g_autoptr (SbPdf) pdf = sb_pdf_open_input (job, &source, error);

  if (pdf == NULL)
    return FALSE;

  qpdf_set_preserve_encryption (sb_pdf_writer (pdf), FALSE);
  return sb_pdf_save (pdf, error);
}
