/* SPDX-License-Identifier: MIT */

#include "common/source.h"

#include <errno.h>
#include <string.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/reason.h"

static gboolean
is_utf8 (const char *text, const char *end, const char **invalid)
{
  while (!g_utf8_validate_len (text, end - text, invalid))
    {
      if (**invalid != '\0')
        return FALSE;
      text = *invalid + 1;
    }

  return TRUE;
}

GString *
sb_read_up_to (FILE *file, gsize max_bytes)
{
  g_autoptr (GString) text = g_string_sized_new (max_bytes);

  g_string_set_size (text, fread (text->str, 1, max_bytes, file));
  return ferror (file) ? NULL : g_steal_pointer (&text);
}

gboolean
sb_json_add_source (GString *params, const char *path, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);
  FILE *file = fopen (path, "re");
  g_autoptr (GString) text = file != NULL ? sb_read_up_to (file, SB_MAX_SOURCE_BYTES + 1) : NULL;
  int failure = errno;
  const char *invalid;

  if (file != NULL)
    (void) fclose (file);

  if (text == NULL)
    return sb_fail_for (error, SB_REASON ("file-unreadable", shown),
                        failure == ENOENT ? SB_ERROR_NOT_FOUND : SB_ERROR_INVALID_TOOL,
                        "Cannot read %s: %s.", shown, g_strerror (failure));
  if (text->len > SB_MAX_SOURCE_BYTES)
    return sb_fail_for (error, SB_REASON ("not-a-tool", shown), SB_ERROR_TOO_LARGE,
                        "%s is over %zu MB, the limit for a tool's source.", shown,
                        SB_MAX_SOURCE_BYTES / SB_MIB);
  if (!is_utf8 (text->str, text->str + text->len, &invalid))
    return sb_fail_for (error, SB_REASON ("not-a-tool", shown), SB_ERROR_INVALID_TOOL,
                        "%s is not valid UTF-8 at byte %td. Save it as UTF-8.", shown,
                        invalid - text->str + 1);

  /* A byte order mark would hide a #! line from the parser. */
  if (g_str_has_prefix (text->str, "\uFEFF"))
    g_string_erase (text, 0, strlen ("\uFEFF"));
  sb_json_add_text (params, "content", text->str, text->len);
  return TRUE;
}
