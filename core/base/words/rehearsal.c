/* SPDX-License-Identifier: MIT */

#include "base/words/rehearsal.h"

#include <string.h>

static const struct
{
  const char *key;
  const char *verb;
} kinds[] = {
  { "made", "make" }, { "changed", "change" }, { "moved", "move" }, { "removed", "remove" }
};

static const char *const stores[] = { "state", "secrets" };

static gint64
count (SbJson summary, const char *key)
{
  return sb_json_to_int (sb_json_get (sb_json_get (summary, "counts"), key), 0);
}

/* A name with a line break could pass for more lines of the list. Such a one stays in quotes. */
static void
append_path (GString *out, SbJson path)
{
  g_autofree char *text = sb_json_to_string (path);

  if (text != NULL && strpbrk (text, "\r\n") == NULL)
    g_string_append (out, text);
  else
    g_string_append_len (out, path.text, (gssize) path.length);
}

static void
append_list (GString *out, SbJson list, gint64 total, const char *verb, guint max_lines)
{
  guint n_lines = 0;
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (list);
       n_lines < max_lines && sb_json_next (&iter, NULL, &item); n_lines++)
    {
      SbJson to = sb_json_get (item, "to");

      g_string_append_printf (out, "Would %s: ", verb);
      append_path (out, to.text != NULL ? sb_json_get (item, "from") : item);
      if (to.text != NULL)
        append_path (g_string_append (out, " → "), to);
      g_string_append_c (out, '\n');
    }

  if (total > n_lines)
    g_string_append_printf (out, "Would %s %" G_GINT64_FORMAT " more.\n", verb, total - n_lines);
}

static void
append_changes (GString *out, SbJson summary, guint max_lines)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    append_list (out, sb_json_get (summary, kinds[i].key), count (summary, kinds[i].key),
                 kinds[i].verb, max_lines);
  for (gsize i = 0; i < G_N_ELEMENTS (stores); i++)
    if (sb_json_get (summary, stores[i]).text != NULL)
      g_string_append_printf (out, "Would change: tool.%s\n", stores[i]);
}

char *
sb_rehearsal_describe (SbJson summary, guint max_lines)
{
  GString *out = g_string_new ("This was a rehearsal, and nothing has changed.\n");
  gsize length = out->len;

  append_changes (out, summary, max_lines);
  if (!sb_json_is_true (sb_json_get (summary, "canApply")))
    g_string_append (out, "It did not succeed, so it cannot be applied.\n");
  else if (out->len == length)
    g_string_append (out, "It would change nothing.\n");
  return g_string_free (out, FALSE);
}

gboolean
sb_rehearsal_is_worth_applying (SbJson summary)
{
  g_autoptr (GString) changes = g_string_new (NULL);

  append_changes (changes, summary, 0);
  return changes->len > 0 && sb_json_is_true (sb_json_get (summary, "canApply"));
}
