/* SPDX-License-Identifier: MIT */

#include "browser/raw-cookies.h"

#include <string.h>

#include "base/json-writer.h"

#define REQUEST_EVENT "{\"method\":\"Network.requestWillBeSentExtraInfo\","
#define RESPONSE_EVENT "{\"method\":\"Network.responseReceivedExtraInfo\","

/* As many cookies as Chromium keeps. */
#define MAX_PAIRS 3300

typedef struct
{
  char *host; /* with a dot before it */
  char *name;
  gsize size; /* of the name and the value */
  char *raw;
} Pair;

static GHashTable *hosts; /* a request's id → its Host, until the response */
static GQueue pairs;      /* the newest first */

static void
pair_free (Pair *pair)
{
  g_free (pair->host);
  g_free (pair->name);
  g_free (pair->raw);
  g_free (pair);
}

static char *
get_header (SbJson event, const char *name)
{
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (event, "headers"));
       sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *text = sb_json_to_string (key);

      if (g_ascii_strcasecmp (text, name) == 0)
        return sb_json_to_string (value);
    }

  return NULL;
}

static void
note_request (SbJson event)
{
  g_autofree char *host = get_header (event, "host");
  g_autofree char *authority = host != NULL ? g_strdup (host) : get_header (event, ":authority");
  char *port = authority != NULL ? strrchr (authority, ':') : NULL;

  if (port != NULL && strchr (port, ']') == NULL)
    *port = '\0';
  g_hash_table_insert (hosts, sb_json_get_string (event, "requestId"),
                       g_strconcat (".", authority, NULL));
}

/* Chromium shows a header in the web's windows-1252. That has a character for every byte, where
 * iconv's has gaps. */
static char *
to_bytes (const char *header)
{
  static const gunichar from_0x80[] = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
  GString *bytes = g_string_new (NULL);

  for (const char *at = header; at != NULL && *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar code = g_utf8_get_char (at);

      for (gsize i = 0; code > G_MAXUINT8 && from_0x80[i] != 0; i++)
        if (code == from_0x80[i])
          code = 0x80 + i;
      g_string_append_c (bytes, (char) code);
    }

  return g_string_free (bytes, FALSE);
}

static void
note_line (const char *host, const char *line)
{
  g_autofree char *bytes = g_strndup (line, strcspn (line, ";"));
  g_auto (GStrv) parts = g_strsplit (bytes, "=", 2);
  Pair *pair;

  if (g_utf8_validate (bytes, -1, NULL))
    return;

  pair = g_new (Pair, 1);
  pair->host = g_strdup (host);
  pair->name = g_strdup (parts[1] != NULL ? g_strstrip (parts[0]) : "");
  pair->size = strlen (pair->name) + strlen (g_strstrip (parts[parts[1] != NULL]));
  pair->raw = g_base64_encode ((const guchar *) bytes, strlen (bytes));
  g_queue_push_head (&pairs, pair);
  if (pairs.length > MAX_PAIRS)
    pair_free (g_queue_pop_tail (&pairs));
}

static void
note_response (SbJson event)
{
  g_autofree char *id = sb_json_get_string (event, "requestId");
  g_autofree char *header = get_header (event, "set-cookie");
  g_autofree char *bytes = to_bytes (header);
  g_auto (GStrv) lines = g_strsplit (bytes, "\n", -1);
  const char *host = g_hash_table_lookup (hosts, id);

  for (char **line = lines; host != NULL && *line != NULL; line++)
    note_line (host, *line);
  g_hash_table_remove (hosts, id);
}

void
sb_raw_cookies_note (const char *message)
{
  if (hosts == NULL)
    hosts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  if (g_str_has_prefix (message, REQUEST_EVENT))
    note_request (sb_json_get (sb_json_of (message), "params"));
  else if (g_str_has_prefix (message, RESPONSE_EVENT))
    note_response (sb_json_get (sb_json_of (message), "params"));
}

static const char *
find_raw (SbJson cookie)
{
  g_autofree char *name = sb_json_get_string (cookie, "name");
  g_autofree char *value = sb_json_get_string (cookie, "value");
  g_autofree char *domain = sb_json_get_string (cookie, "domain");
  gsize size = sb_json_to_int (sb_json_get (cookie, "size"), 0);

  if (size == strlen (name) + strlen (value))
    return NULL;

  for (GList *link = pairs.head; link != NULL; link = link->next)
    {
      const Pair *pair = link->data;

      if (pair->size == size && g_str_equal (pair->name, name) &&
          (*domain == '.' ? g_str_has_suffix (pair->host, domain)
                          : g_str_equal (pair->host + 1, domain)))
        return pair->raw;
    }

  return NULL;
}

char *
sb_raw_cookies_complete (SbJson cookies)
{
  GString *out;
  SbJson cookie;

  if (pairs.length == 0)
    return sb_json_dup (cookies);

  out = sb_json_new ('[');
  for (SbJsonIter iter = sb_json_iter (cookies); sb_json_next (&iter, NULL, &cookie);)
    {
      sb_json_open (out, NULL, '{');
      sb_json_add_members (out, cookie);
      sb_json_add_string (out, "raw", find_raw (cookie));
      sb_json_close (out, '}');
    }

  return g_string_free (g_string_append_c (out, ']'), FALSE);
}
