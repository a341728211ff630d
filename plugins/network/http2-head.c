/* SPDX-License-Identifier: MIT */

#include "network/http2-head.h"

#include <string.h>

/* HTTP/2 forbids these. The others of their kind never get into a message. */
static const char *const of_connection[] = { "connection", "proxy-connection", "transfer-encoding",
                                             NULL };

/* Those that libsoup does not know. */
static const struct
{
  guint status;
  const char *phrase;
} newer_phrases[] = {
  { 208, "Already Reported" },
  { 226, "IM Used" },
  { 418, "I'm a Teapot" },
  { 425, "Too Early" },
  { 426, "Upgrade Required" },
  { 428, "Precondition Required" },
  { 429, "Too Many Requests" },
  { 431, "Request Header Fields Too Large" },
  { 451, "Unavailable For Legal Reasons" },
  { 506, "Variant Also Negotiates" },
  { 508, "Loop Detected" },
  { 511, "Network Authentication Required" },
};

static void
field_clear (gpointer data)
{
  nghttp2_nv *field = data;

  g_free (field->name);
  g_free (field->value);
}

/* White space around a value means nothing in HTTP/1.1, and is an error here. */
static void
add_field (const char *name, const char *value, gpointer fields)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  nghttp2_nv field = { .namelen = strlen (lower) };
  char *bare;

  if (g_strv_contains (of_connection, lower))
    return;

  bare = g_strstrip (g_strdup (value));
  field.name = (guint8 *) g_steal_pointer (&lower);
  field.value = (guint8 *) bare;
  field.valuelen = strlen (bare);
  g_array_append_val (fields, field);
}

GArray *
sb_http2_list_fields (const SbHttpMessage *message, const SbTarget *target)
{
  GArray *fields = g_array_new (FALSE, FALSE, sizeof (nghttp2_nv));
  g_autofree char *authority = sb_http_format_authority (target);
  g_autofree char *path = sb_http_format_path (target);

  g_array_set_clear_func (fields, field_clear);
  add_field (":method", message->method, fields);
  add_field (":scheme", "https", fields);
  add_field (":authority", authority, fields);
  add_field (":path", path, fields);
  soup_message_headers_foreach (message->headers, add_field, fields);
  return fields;
}

/* HTTP/2 sends none, but tools put statusText in their messages. */
static const char *
usual_phrase (guint status)
{
  const char *phrase = soup_status_get_phrase (status);

  for (gsize i = 0; i < G_N_ELEMENTS (newer_phrases); i++)
    if (newer_phrases[i].status == status)
      return newer_phrases[i].phrase;

  return g_str_equal (phrase, soup_status_get_phrase (0)) ? "" : phrase;
}

void
sb_http2_take_field (SbHead *head, const char *name, const char *value)
{
  g_autofree char *bare = g_strstrip (g_strdup (value));

  if (*name != ':')
    {
      soup_message_headers_append (head->headers, name, bare);
      return;
    }

  /* The status comes first, and replaces an interim response. */
  soup_message_headers_clear (head->headers);
  g_free (head->reason);
  head->status = g_ascii_strtoull (bare, NULL, 10);
  head->reason = g_strdup (usual_phrase (head->status));
}
