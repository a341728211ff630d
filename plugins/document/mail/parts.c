/* SPDX-License-Identifier: MIT */

#include "document/mail/parts.h"

#define MAX_PARTS 10000

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GMimeParser, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GMimeStream, g_object_unref)

static gboolean
is_of_type (GMimeObject *part, const char *type, const char *subtype)
{
  return g_mime_content_type_is_type (g_mime_object_get_content_type (part), type, subtype);
}

static gboolean
is_body (GMimeObject *part)
{
  return GMIME_IS_TEXT_PART (part) && !g_mime_part_is_attachment (GMIME_PART (part)) &&
         (is_of_type (part, "text", "html") ||
          (is_of_type (part, "text", "plain") &&
           g_mime_part_get_filename (GMIME_PART (part)) == NULL));
}

static void sort_part (SbMail *mail, GMimeObject *part, gboolean is_shown);

static void
add_spare (SbMail *mail, GMimeMultipart *alternatives, int richest, guint first)
{
  for (int i = 0; i < richest; i++)
    if (is_body (g_mime_multipart_get_part (alternatives, i)))
      {
        SbMailSpare spare = { first, mail->bodies->len,
                              g_mime_multipart_get_part (alternatives, i) };

        g_array_append_val (mail->spares, spare);
        return;
      }
}

/* Of alternatives the last is the richest. A related part's first is its page, and the others are
 * what that loads. */
static void
sort_multipart (SbMail *mail, GMimeMultipart *multipart, gboolean is_shown)
{
  GMimeObject *self = GMIME_OBJECT (multipart);
  int count = g_mime_multipart_get_count (multipart);
  int richest = count - 1;
  gboolean is_choice = is_of_type (self, "multipart", "alternative");
  guint first = mail->bodies->len;

  while (richest > 0 && !is_body (g_mime_multipart_get_part (multipart, richest)) &&
         !GMIME_IS_MULTIPART (g_mime_multipart_get_part (multipart, richest)))
    richest--;

  mail->is_cut_short |= !multipart->write_end_boundary;
  for (int i = 0; i < count; i++)
    sort_part (mail, g_mime_multipart_get_part (multipart, i),
               is_shown && (i == richest || !is_choice));
  if (is_shown && is_choice)
    add_spare (mail, multipart, richest, first);
}

static void
sort_part (SbMail *mail, GMimeObject *part, gboolean is_shown)
{
  if (is_of_type (part, "multipart", "encrypted") || GMIME_IS_APPLICATION_PKCS7_MIME (part))
    mail->n_encrypted++;
  else if (GMIME_IS_MULTIPART (part))
    sort_multipart (mail, GMIME_MULTIPART (part), is_shown);
  else if (!is_body (part))
    g_ptr_array_add (mail->attachments, part);
  else if (is_shown)
    g_ptr_array_add (mail->bodies, part);
}

static GMimeMessage *
parse (GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  gsize start = size >= 3 && memcmp (data, "\uFEFF", 3) == 0 ? 3 : 0;
  g_autoptr (GMimeStream) stream = g_mime_stream_mem_new_with_buffer (data + start, size - start);
  g_autoptr (GMimeParser) parser = g_mime_parser_new_with_stream (stream);
  GByteArray *copy = g_mime_stream_mem_get_byte_array (GMIME_STREAM_MEM (stream));

  /* Lines that end in CR alone would be one long header. */
  if (memchr (data, '\n', size) == NULL)
    for (guint i = 0; i < copy->len; i++)
      copy->data[i] = copy->data[i] == '\r' ? '\n' : copy->data[i];

  return g_mime_parser_construct_message (parser, NULL);
}

SbMail *
sb_mail_parse (const SbSource *source, GError **error)
{
  g_autoptr (SbMail) mail = g_new (SbMail, 1);
  static gboolean is_started;

  if (!is_started)
    g_mime_init ();
  is_started = TRUE;

  *mail = (SbMail){ parse (source->bytes), g_ptr_array_new (), g_ptr_array_new (),
                    g_array_new (FALSE, FALSE, sizeof (SbMailSpare)) };
  if (mail->message == NULL)
    {
      sb_source_fail (
          source, error,
          "no mail: it does not start with headers. If it is text, give from: \"text\".");
      return NULL;
    }

  if (g_mime_message_get_mime_part (mail->message) != NULL)
    sort_part (mail, g_mime_message_get_mime_part (mail->message), TRUE);
  if (mail->bodies->len + mail->attachments->len + mail->spares->len <= MAX_PARTS)
    return g_steal_pointer (&mail);

  sb_fail (error, SB_ERROR_TOO_LARGE, "%s has over %d parts.", source->path, MAX_PARTS);
  return NULL;
}

void
sb_mail_free (SbMail *mail)
{
  g_ptr_array_unref (mail->bodies);
  g_ptr_array_unref (mail->attachments);
  g_array_unref (mail->spares);
  g_clear_object (&mail->message);
  g_free (mail);
}

GBytes *
sb_mail_part_get_bytes (GMimeObject *part)
{
  GByteArray *bytes = g_byte_array_new ();
  g_autoptr (GMimeStream) stream = g_mime_stream_mem_new_with_byte_array (bytes);
  GMimeMessage *message = GMIME_IS_MESSAGE_PART (part)
                              ? g_mime_message_part_get_message (GMIME_MESSAGE_PART (part))
                              : NULL;
  GMimeDataWrapper *content =
      GMIME_IS_PART (part) ? g_mime_part_get_content (GMIME_PART (part)) : NULL;

  g_mime_stream_mem_set_owner (GMIME_STREAM_MEM (stream), FALSE);
  if (message != NULL)
    g_mime_object_write_to_stream (GMIME_OBJECT (message), NULL, stream);
  else if (content != NULL)
    g_mime_data_wrapper_write_to_stream (content, stream);

  return g_byte_array_free_to_bytes (bytes);
}

char *
sb_mail_dup_attachment_name (const SbMail *mail, guint index)
{
  GMimeObject *part = mail->attachments->pdata[index];
  const char *name = g_mime_object_get_content_disposition_parameter (part, "filename");
  const char *extension = GMIME_IS_MESSAGE_PART (part)        ? ".eml"
                          : is_of_type (part, "text", "html") ? ".html"
                                                              : "";

  if (name == NULL)
    name = g_mime_object_get_content_type_parameter (part, "name");
  return name != NULL && *name != '\0' ? g_strdelimit (g_utf8_make_valid (name, -1), "/\r\n\t", '_')
                                       : g_strdup_printf ("attachment-%u%s", index + 1, extension);
}
