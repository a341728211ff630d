/* SPDX-License-Identifier: MIT */

#include "mcp/quirks.h"

#include <string.h>

#define CODEX "codex-mcp-client"
#define ESCAPE_BYTES 6 /* of \uXXXX */

static const SbQuirks table[] = {
  /* It moves over 50,000 characters to a file, and cuts an error at 10,000. */
  { "claude-code", "", 39000, 9500 },

  /* It cuts at 40,000 bytes for the models of its own list, and at 12,000 for others. */
  { CODEX, "gpt-5.5", 39000, 39000, .prints_blobs = TRUE },
  { CODEX, "gpt-5.6-", 39000, 39000, .prints_blobs = TRUE },
  { CODEX, "gpt-6", 39000, 39000, .prints_blobs = TRUE },
  { CODEX, "", 11500, 11500, .prints_blobs = TRUE },

  /* It cuts one block at 40,000 UTF-16 units, and several at 64 KB. */
  { "gemini-cli-mcp-client", "", 39000, 39000, .parses_first_block = TRUE, .prints_errors = TRUE },
};

const SbQuirks *
sb_quirks_find (const char *client_name, SbJson meta)
{
  g_autofree char *model =
      sb_json_get_string (sb_json_get (meta, "x-codex-turn-metadata"), "model");

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    if (g_strcmp0 (client_name, table[i].client_name) == 0 &&
        g_str_has_prefix (model != NULL ? model : "", table[i].model_prefix))
      return &table[i];

  return NULL;
}

/* Whether @p is at an escape of the 1,024 code units from @first on. */
static gboolean
is_escape_from (const char *p, int first)
{
  int unit = 0;

  if (p[0] != '\\' || p[1] != 'u')
    return FALSE;

  for (int i = 2; i < ESCAPE_BYTES; i++)
    unit = unit * 16 + g_ascii_xdigit_value (p[i]);
  return unit >= first && unit < first + 0x400;
}

void
sb_replace_lone_surrogates (GString *json)
{
  for (char *p = json->str; (p = strchr (p, '\\')) != NULL; p += 2)
    {
      gboolean is_high = is_escape_from (p, 0xd800);

      if (is_high && is_escape_from (p + ESCAPE_BYTES, 0xdc00))
        p += ESCAPE_BYTES;
      else if (is_high || is_escape_from (p, 0xdc00))
        g_string_overwrite (json, p - json->str, "\\ufffd");
    }
}
