/* SPDX-License-Identifier: MIT */

#include "common/encoding.h"

#include <string.h>

#include "base/bounds.h"
#include "base/error.h"

#define MAX_TEXT_MB 256

/* Seven bits, with an escape to JIS X 0208. Those that colour a terminal's log have no dollar. */
static gboolean
is_iso_2022 (const char *data, gsize size)
{
  if (size == 0 || memchr (data, '\033', size) == NULL ||
      (memmem (data, size, "\033$B", 3) == NULL && memmem (data, size, "\033$@", 3) == NULL))
    return FALSE;

  for (gsize i = 0; i < size; i++)
    if ((data[i] & 0x80) != 0)
      return FALSE;

  return TRUE;
}

gboolean
sb_is_utf8_text (GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  return g_utf8_validate_len (data, size, NULL) && !is_iso_2022 (data, size);
}

/* Windows writes ISO-2022-JP with the further characters of CP932, such as ①, and calls that
 * CP50220. iconv has no such encoding, so the same codes are laid out as Shift JIS. */
static GBytes *
shift_jis_codes (const guint8 *data, gsize size)
{
  GString *out = g_string_sized_new (size);
  gboolean is_wide = FALSE, is_kana = FALSE;

  for (gsize i = 0; i < size; i++)
    if (data[i] == '\033' && i + 2 < size)
      {
        is_wide = data[i + 1] == '$';
        is_kana = !is_wide && data[i + 2] == 'I';
        i += 2;
      }
    else if (is_wide && data[i] > ' ' && i + 1 < size)
      {
        guint row = data[i], cell = data[++i];

        g_string_append_c (out, (row + 1) / 2 + (row < 0x5f ? 0x70 : 0xb0));
        g_string_append_c (out, cell + (row % 2 == 0 ? 0x7e : cell < 0x60 ? 0x1f : 0x20));
      }
    else
      g_string_append_c (out, data[i] | (is_kana && data[i] > ' ' ? 0x80 : 0));

  return g_string_free_to_bytes (out);
}

/* Returns: (nullable): NULL also for text that is cut inside a character, or has a NUL. */
static char *
convert (const char *data, gsize size, const char *encoding, GError **error)
{
  g_autofree char *text = NULL;
  gsize n_read, length;

  /* iconv would go by way of UCS-4. */
  if (size > 0 && g_str_equal (encoding, "UTF-8") && g_utf8_validate_len (data, size, NULL))
    return g_strndup (data, size);

  text = g_convert (data, (gssize) size, "UTF-8", encoding, &n_read, &length, error);
  return text != NULL && n_read == size && strlen (text) == length ? g_steal_pointer (&text) : NULL;
}

char *
sb_decode_text (GBytes *bytes, const char *path, const char *encoding, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  g_autoptr (GError) problem = NULL;
  g_autofree char *text = NULL;

  if (g_strcmp0 (encoding, "CP50220") == 0)
    {
      g_autoptr (GBytes) shifted = shift_jis_codes ((const guint8 *) data, size);

      return sb_decode_text (shifted, path, "CP932", error);
    }

  if (encoding == NULL && is_iso_2022 (data, size))
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "%s is not UTF-8 text. Give encoding: \"ISO-2022-JP\".", path);
      return NULL;
    }

  if (size >= 4 && memcmp (data, "\xff\xfe\0\0", 4) == 0)
    encoding = "UTF-32";
  else if (size >= 2 && (memcmp (data, "\xff\xfe", 2) == 0 || memcmp (data, "\xfe\xff", 2) == 0))
    encoding = "UTF-16";
  else if (encoding == NULL || (size >= 3 && memcmp (data, "\uFEFF", 3) == 0))
    encoding = "UTF-8";

  if (size > MAX_TEXT_MB * SB_MIB)
    sb_fail (error, SB_ERROR_TOO_LARGE, "%s is over %d MB of text. Split it.", path, MAX_TEXT_MB);
  else if ((text = convert (data, size, encoding, &problem)) != NULL)
    return g_str_has_prefix (text, "\uFEFF") ? g_strdup (text + 3) : g_steal_pointer (&text);
  else if (problem != NULL && problem->code != G_CONVERT_ERROR_ILLEGAL_SEQUENCE)
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "The encoding \"%s\" is unknown. Give a name such as CP932 or windows-1252.",
             encoding);
  else
    sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "%s is not %s text. Give its encoding, such as encoding: \"CP932\" for Japanese Windows "
        "or \"windows-1252\" for Western.",
        path, encoding);

  return NULL;
}
