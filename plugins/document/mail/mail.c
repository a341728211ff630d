/* SPDX-License-Identifier: MIT */

#include "document/mail/mail.h"

#include "common/encoding.h"
#include "document/identify.h"
#include "document/mail/parts.h"
#include "document/markup/read.h"
#include "document/open.h"

static const char *
get_header (const SbMail *mail, const char *name)
{
  return g_mime_object_get_header (GMIME_OBJECT (mail->message), name);
}

static void
add_headers (SbDocument *document, const SbMail *mail)
{
  static const char *const shown[] = { "From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject" };
  GMimeHeaderList *list = g_mime_object_get_header_list (GMIME_OBJECT (mail->message));
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autofree char *text = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (shown); i++)
    for (int j = 0; j < g_mime_header_list_get_count (list); j++)
      {
        GMimeHeader *header = g_mime_header_list_get_header_at (list, j);

        /* A line break in a value could pass for a further header. */
        if (g_ascii_strcasecmp (g_mime_header_get_name (header), shown[i]) == 0)
          {
            g_autofree char *value = g_strdup (g_mime_header_get_value (header));

            g_string_append_printf (lines, "%s: %s\n", shown[i], g_strdelimit (value, "\r\n", ' '));
          }
      }

  text = g_strchomp (g_utf8_make_valid (lines->str, -1));
  sb_block_add_text (document->body, SB_BLOCK_PARAGRAPH, text);
}

static char *
choose_encoding (const SbSource *source, GMimeObject *part, GBytes *bytes)
{
  const char *label = g_mime_object_get_content_type_parameter (part, "charset");

  if (sb_is_utf8_text (bytes) && (label == NULL || g_ascii_strncasecmp (label, "utf-7", 5) != 0))
    return NULL;

  return source->encoding != NULL ? g_strdup (source->encoding) : sb_markup_resolve_charset (label);
}

static gboolean
add_body (SbDocument *document, GMimeObject *part, GError **error)
{
  g_autoptr (GBytes) bytes = sb_mail_part_get_bytes (part);
  g_autofree char *encoding = choose_encoding (document->source, part, bytes);
  g_autofree char *name = g_strconcat (document->source->path, "/body.html", NULL);
  g_autofree char *text = NULL;
  SbDocument *page;

  if (g_bytes_get_size (bytes) == 0)
    return TRUE;

  if (g_mime_content_type_is_type (g_mime_object_get_content_type (part), "text", "html"))
    {
      if ((page = sb_document_read_part (document, name, bytes, encoding, error)) != NULL)
        sb_document_adopt (document, document->body, page, 0);
      return page != NULL;
    }

  if ((text = sb_decode_text (bytes, document->source->path, encoding, error)) == NULL)
    return FALSE;

  sb_block_add_text (document->body, SB_BLOCK_PLAIN, g_strchomp (text));
  return TRUE;
}

static gboolean
has_words (const SbBlock *block, guint first_child)
{
  for (guint i = first_child; block->children != NULL && i < block->children->len; i++)
    if (has_words (sb_block_child (block, i), 0))
      return TRUE;
  for (const char *p = block->text != NULL ? block->text->str : ""; *p != '\0';
       p = g_utf8_next_char (p))
    if (g_unichar_isalnum (g_utf8_get_char (p)))
      return TRUE;

  return FALSE;
}

static gboolean
add_bodies (SbDocument *document, const SbMail *mail, GError **error)
{
  g_autofree guint *first_blocks = g_new0 (guint, mail->bodies->len + 1);
  guint n_spares = 0;

  for (guint i = 0; i <= mail->bodies->len; i++)
    {
      first_blocks[i] = document->body->children->len;
      for (; n_spares < mail->spares->len; n_spares++)
        {
          const SbMailSpare *spare = &g_array_index (mail->spares, SbMailSpare, n_spares);

          if (spare->end > i)
            break;
          if (!has_words (document->body, first_blocks[spare->first]) &&
              !add_body (document, spare->part, error))
            return FALSE;
          first_blocks[i] = document->body->children->len;
        }

      if (i < mail->bodies->len && !add_body (document, mail->bodies->pdata[i], error))
        return FALSE;
    }

  return TRUE;
}

/* Such as the logo in a signature, or the style sheet of a saved page. */
static gboolean
is_decoration (GMimeObject *part)
{
  return GMIME_IS_PART (part) && !g_mime_part_is_attachment (GMIME_PART (part)) &&
         (g_mime_object_get_content_id (part) != NULL ||
          g_mime_part_get_content_location (GMIME_PART (part)) != NULL) &&
         (g_mime_content_type_is_type (g_mime_object_get_content_type (part), "image", "*") ||
          g_mime_content_type_is_type (g_mime_object_get_content_type (part), "text", "css"));
}

/* As in a folder, pictures and what is no document are passed over. */
static void
add_content (SbDocument *document, GMimeObject *part, const char *name, GBytes *bytes)
{
  g_autofree char *encoding = choose_encoding (document->source, part, bytes);
  g_autoptr (GError) problem = NULL;
  g_autoptr (SbSource) source =
      sb_source_open_part (document->source, name, bytes, encoding, &problem);
  SbDocument *content = NULL;

  if (source != NULL && source->format != SB_FORMAT_IMAGE)
    content = document->read_inner (source, SB_FOR_SEARCH, &problem);

  if (content != NULL)
    sb_document_adopt (document, document->body, content, 0)->marker =
        sb_document_intern (document, name);
  else if (problem != NULL)
    sb_report_remark (document->report, "An attachment was not searched: %s", problem->message);
  else
    sb_report_omit (document->report, 0, "attached picture");
}

static void
list_attachments (SbDocument *document, const SbMail *mail)
{
  gboolean is_listed = FALSE;

  document->attachments = sb_json_new ('[');
  for (guint i = 0; i < mail->attachments->len; i++)
    {
      GMimeObject *part = mail->attachments->pdata[i];
      g_autofree char *name = sb_mail_dup_attachment_name (mail, i);
      g_autofree char *type =
          g_mime_content_type_get_mime_type (g_mime_object_get_content_type (part));
      g_autoptr (GBytes) bytes = sb_mail_part_get_bytes (part);

      sb_json_open (document->attachments, NULL, '{');
      sb_json_add_string (document->attachments, "name", name);
      sb_json_add_string (document->attachments, "type", type);
      sb_json_add_int (document->attachments, "size", (gint64) g_bytes_get_size (bytes));
      sb_json_close (document->attachments, '}');
      if (is_decoration (part))
        continue;

      if (!is_listed)
        sb_block_add_text (document->body, SB_BLOCK_PARAGRAPH, "Attachments:");
      sb_block_add_text (sb_document_add_item (document, document->body, 0, "-"),
                         SB_BLOCK_PARAGRAPH, name);
      is_listed = TRUE;
    }
  sb_json_close (document->attachments, ']');

  if (is_listed && document->purpose != SB_FOR_SEARCH)
    sb_report_remark (
        document->report,
        "Attachments are listed, not read. To read one, give its name as attachment.");
}

gboolean
sb_mail_read (SbDocument *document, GError **error)
{
  g_autoptr (SbMail) mail = sb_mail_parse (document->source, error);

  if (mail == NULL)
    return FALSE;

  add_headers (document, mail);
  if (!add_bodies (document, mail, error))
    return FALSE;

  list_attachments (document, mail);
  for (guint i = 0; document->purpose == SB_FOR_SEARCH && i < mail->attachments->len; i++)
    if (!is_decoration (mail->attachments->pdata[i]))
      {
        g_autofree char *name = sb_mail_dup_attachment_name (mail, i);
        g_autoptr (GBytes) bytes = sb_mail_part_get_bytes (mail->attachments->pdata[i]);

        add_content (document, mail->attachments->pdata[i], name, bytes);
      }

  for (guint i = 0; i < mail->n_encrypted; i++)
    sb_report_omit (document->report, 0, "encrypted or sealed part");
  if (mail->is_cut_short)
    sb_report_remark (document->report, "%s is cut short, so its last part may not be whole.",
                      document->source->path);
  return TRUE;
}

gboolean
sb_mail_describe (const SbSource *source, GString *out, GError **error)
{
  g_autoptr (SbMail) mail = sb_mail_parse (source, error);

  if (mail == NULL)
    return FALSE;

  sb_json_add_string (out, "title", get_header (mail, "Subject"));
  sb_json_add_string (out, "author", get_header (mail, "From"));
  return TRUE;
}

/* Returns -1 on failure. */
static int
find_attachment (const SbSource *source, const SbMail *mail, GError **error)
{
  SbJson wanted = sb_json_get (source->job->options, "attachment");
  g_autoptr (GString) names = g_string_new (NULL);
  guint n_found = 0;
  int found = -1;

  for (guint i = 0; i < mail->attachments->len; i++)
    {
      g_autofree char *name = sb_mail_dup_attachment_name (mail, i);

      g_string_append_printf (names, "%s%u: %s", i > 0 ? ", " : "", i + 1, name);
      if (sb_json_equals (wanted, name) || sb_json_to_int (wanted, 0) == i + 1)
        {
          found = (int) i;
          n_found++;
        }
    }

  if (n_found == 1)
    return found;

  sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s has %s. Its attachments are: %s.", source->path,
           n_found > 1 ? "several attachments of that name, so give its number"
                       : "no such attachment",
           names->len > 0 ? names->str : "none");
  return -1;
}

gboolean
sb_mail_open_attachment (SbSource *source, GError **error)
{
  g_autoptr (SbMail) mail = NULL;
  g_autofree char *encoding = NULL;
  g_autofree char *outer = NULL;
  g_autofree char *name = NULL;
  int index;

  if (source->format != SB_FORMAT_EML)
    return sb_source_fail (source, error, "no mail, so leave out attachment.");
  if ((mail = sb_mail_parse (source, error)) == NULL ||
      (index = find_attachment (source, mail, error)) < 0)
    return FALSE;

  name = sb_mail_dup_attachment_name (mail, index);
  outer = g_steal_pointer (&source->path);
  source->path = g_build_filename (outer, name, NULL);
  g_bytes_unref (source->bytes);
  source->bytes = sb_mail_part_get_bytes (mail->attachments->pdata[index]);
  encoding = choose_encoding (source, mail->attachments->pdata[index], source->bytes);
  source->encoding = g_intern_string (encoding);

  return g_bytes_get_size (source->bytes) > 0 ? sb_source_identify (source, error)
                                              : sb_source_fail (source, error, "empty.");
}
