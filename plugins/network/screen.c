/* SPDX-License-Identifier: MIT */

#include "network/screen.h"

#include <string.h>

#include "base/error.h"
#include "network/decoder.h"

struct SbScreen
{
  SbMask *mask;
  const SbHead *received;
  SbHead changed;     /* without headers if the received one will do */
  SbDecoder *decoder; /* NULL for a body that is not encoded */
  gboolean is_unsearchable;
  GBytes *piece;
  GString *held;
  gboolean has_hidden;
};

static char *
hide (SbScreen *screen, const char *text)
{
  g_autoptr (GBytes) whole = g_bytes_new_static (text, strlen (text));
  g_autoptr (GBytes) masked =
      sb_mask_filter (screen->mask, screen->held, whole, TRUE, &screen->has_hidden);

  return g_bytes_get_size (masked) > 0
             ? g_strndup (g_bytes_get_data (masked, NULL), g_bytes_get_size (masked))
             : g_strdup ("");
}

static void
append_header (const char *name, const char *value, gpointer text)
{
  g_string_append_c (
      g_string_append (g_string_append_c (g_string_append (text, name), '\n'), value), '\n');
}

static gboolean
has_secret (SbMask *mask, const SbHead *head)
{
  g_autoptr (GString) text = g_string_sized_new (SB_KIB);
  g_autoptr (GString) held = g_string_new (NULL);

  append_header ("", head->reason != NULL ? head->reason : "", text);
  soup_message_headers_foreach (head->headers, append_header, text);
  return sb_mask_search (mask, held, text->str, text->len);
}

/* A name cannot hold what a secret is replaced by, so such a header is dropped. */
static void
copy_header (const char *name, const char *value, gpointer user_data)
{
  SbScreen *screen = user_data;
  g_autofree char *masked_name = hide (screen, name);
  g_autofree char *masked_value = hide (screen, value);

  if (g_str_equal (masked_name, name))
    soup_message_headers_append (screen->changed.headers, name, masked_value);
}

static void
choose_decoder (SbScreen *screen, const char *method)
{
  /* The others are not codings, but servers do send them. */
  static const char *const plain[] = { "",     "identity", "none", "binary", "utf-8",
                                       "utf8", "7bit",     "8bit", NULL };
  const SbHead *head = screen->received;
  const char *header = soup_message_headers_get_list (head->headers, "Content-Encoding");
  g_autofree char *coding = header != NULL ? g_ascii_strdown (header, -1) : NULL;

  if (coding == NULL || g_strv_contains (plain, coding) || g_str_equal (method, "HEAD") ||
      head->status == SOUP_STATUS_NO_CONTENT || head->status == SOUP_STATUS_NOT_MODIFIED)
    return;

  screen->decoder = sb_decoder_new (coding);
  screen->is_unsearchable = screen->decoder == NULL;
}

SbScreen *
sb_screen_new (SbMask *mask, const SbHead *head, const char *method)
{
  SbScreen *screen = g_new (SbScreen, 1);

  *screen = (SbScreen){ mask, head, .held = g_string_new (NULL) };
  choose_decoder (screen, method);
  if (screen->decoder == NULL && !has_secret (mask, head))
    return screen;

  screen->changed = (SbHead){ head->status, hide (screen, head->reason != NULL ? head->reason : ""),
                              soup_message_headers_new (SOUP_MESSAGE_HEADERS_RESPONSE) };
  soup_message_headers_foreach (head->headers, copy_header, screen);
  if (screen->decoder != NULL)
    {
      soup_message_headers_remove (screen->changed.headers, "Content-Encoding");
      soup_message_headers_remove (screen->changed.headers, "Content-Length");
    }

  return screen;
}

void
sb_screen_free (SbScreen *screen)
{
  g_clear_pointer (&screen->changed.headers, soup_message_headers_unref);
  g_clear_pointer (&screen->decoder, sb_decoder_free);
  g_clear_pointer (&screen->piece, g_bytes_unref);
  g_string_free (screen->held, TRUE);
  g_free (screen->changed.reason);
  g_free (screen);
}

gboolean
sb_screen_drop_ranges (SoupMessageHeaders *headers)
{
  static const char *const names[] = { "Range", "Request-Range", "X-Ms-Range", NULL };
  gboolean has_dropped = FALSE;

  /* Some APIs page their lists by ranges in other units. */
  for (const char *const *name = names; *name != NULL; name++)
    {
      const char *value = soup_message_headers_get_list (headers, *name);

      if (value == NULL || strcasestr (value, "bytes") == NULL)
        continue;

      soup_message_headers_remove (headers, *name);
      has_dropped = TRUE;
    }

  return has_dropped;
}

const SbHead *
sb_screen_get_head (SbScreen *screen)
{
  return screen->changed.headers != NULL ? &screen->changed : screen->received;
}

gboolean
sb_screen_check (SbScreen *screen, GError **error)
{
  if (screen->is_unsearchable)
    g_set_error_literal (
        error, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION,
        "the response has a Content-Encoding that was not asked for, in which the account's key could not be masked");
  return !screen->is_unsearchable;
}

void
sb_screen_feed (SbScreen *screen, GBytes *piece)
{
  if (screen->decoder != NULL)
    sb_decoder_feed (screen->decoder, piece);
  else
    screen->piece = piece;
}

static GBytes *
read_plain (SbScreen *screen, gboolean was_last, GError **error)
{
  if (screen->decoder != NULL)
    return sb_decoder_read (screen->decoder, was_last, error);

  return screen->piece != NULL ? g_steal_pointer (&screen->piece) : g_bytes_new (NULL, 0);
}

GBytes *
sb_screen_read (SbScreen *screen, gboolean was_last, GError **error)
{
  for (;;)
    {
      g_autoptr (GBytes) plain = read_plain (screen, was_last, error);
      gboolean is_used_up = plain == NULL || g_bytes_get_size (plain) == 0;
      g_autoptr (GBytes) masked = NULL;

      if (plain == NULL || (is_used_up && (!was_last || screen->held->len == 0)))
        return NULL;

      masked = sb_mask_filter (screen->mask, screen->held, plain, is_used_up, &screen->has_hidden);
      if (g_bytes_get_size (masked) > 0)
        return g_steal_pointer (&masked);
    }
}

gboolean
sb_screen_has_hidden (SbScreen *screen)
{
  return screen->has_hidden;
}
