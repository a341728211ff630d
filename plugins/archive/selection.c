/* SPDX-License-Identifier: MIT */

#include "archive/selection.h"

#include <string.h>

#include "archive/names.h"

#define MAX_NAMES_SHOWN 20

struct SbSelection
{
  SbJob *job;
  GStrv names;
  GHashTable *is_found; /* key → boolean */
};

/* macOS stores "é" as two characters, and nobody types it so. */
static char *
make_key (const char *name)
{
  g_autofree char *tidy = sb_name_tidy (name);

  return g_utf8_normalize (tidy, -1, G_NORMALIZE_NFC);
}

SbSelection *
sb_selection_new (SbJob *job)
{
  SbSelection *selection = g_new (SbSelection, 1);
  SbJson names = sb_json_get (job->options, "entries");

  *selection = (SbSelection){ job, names.text != NULL ? sb_json_to_strv (names) : NULL,
                              g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  for (char **name = selection->names; name != NULL && *name != NULL; name++)
    g_hash_table_insert (selection->is_found, make_key (*name), GINT_TO_POINTER (FALSE));

  return selection;
}

void
sb_selection_free (SbSelection *selection)
{
  g_hash_table_unref (selection->is_found);
  g_strfreev (selection->names);
  g_free (selection);
}

gboolean
sb_selection_match (SbSelection *selection, const char *name)
{
  g_autofree char *key = NULL;
  gboolean is_wanted = FALSE;

  if (selection->names == NULL)
    return TRUE;

  key = make_key (name);
  for (char *end = key + strlen (key); end != NULL; end = memrchr (key, '/', end - key))
    {
      *end = '\0';
      if (g_hash_table_contains (selection->is_found, key))
        {
          g_hash_table_insert (selection->is_found, g_strdup (key), GINT_TO_POINTER (TRUE));
          is_wanted = TRUE;
        }
    }

  return is_wanted;
}

gboolean
sb_selection_check_found (SbSelection *selection, GError **error)
{
  g_autoptr (GString) missing = g_string_new (NULL);
  guint n_missing = 0;

  for (char **name = selection->names; name != NULL && *name != NULL; name++)
    {
      g_autofree char *key = make_key (*name);
      g_autofree char *shown = sb_excerpt (*name);

      if (!g_hash_table_lookup (selection->is_found, key) && ++n_missing <= MAX_NAMES_SHOWN)
        g_string_append_printf (missing, "%s\"%s\"", n_missing > 1 ? ", " : "", shown);
    }

  if (n_missing > MAX_NAMES_SHOWN)
    g_string_append_printf (missing, " and %u more", n_missing - MAX_NAMES_SHOWN);

  return n_missing == 0 ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "Not in %s: %s. entries takes full names, as archive.list gives them.",
                  sb_host->get_string (selection->job->call, "input"), missing->str);
}
