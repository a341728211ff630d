/* SPDX-License-Identifier: MIT */

/* Without quotes, the shell splits a cron expression, and puts the names of the current folder's
 * files in the place of each star. */

#include "cli/commands.h"

#define N_FIELDS 5

/* What a star becomes here. */
static GHashTable *
list_names (void)
{
  GHashTable *names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GDir) folder = g_dir_open (".", 0, NULL);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    if (*name != '.')
      g_hash_table_add (names, g_strdup (name));

  return names;
}

/* Their order depends on the shell's locale. */
static gboolean
starts_with_all (char **words, GHashTable *names)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < g_hash_table_size (names); i++)
    if (words[i] == NULL || !g_hash_table_contains (names, words[i]) ||
        !g_hash_table_add (seen, words[i]))
      return FALSE;

  return g_hash_table_size (names) > 0;
}

/* Returns NULL if that does not give five fields. */
static char *
put_stars_back (char **words)
{
  g_autoptr (GHashTable) names = list_names ();
  g_autoptr (GPtrArray) fields = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  while (*words != NULL)
    {
      gboolean is_star = starts_with_all (words, names);

      g_ptr_array_add (fields, is_star ? (char *) "*" : *words);
      words += is_star ? g_hash_table_size (names) : 1;
    }

  return fields->len == N_FIELDS ? g_strjoinv (" ", (char **) fields->pdata) : NULL;
}

char *
sb_advise_on_cron (char **words)
{
  g_autofree char *meant = put_stars_back (words);
  g_autofree char *quoted = g_shell_quote (meant != NULL ? meant : "30 7 * * mon-fri");

  return g_strdup_printf ("Put the cron expression in quotes%s %s\n"
                          "Otherwise the shell splits it, and turns each * into file names.",
                          meant != NULL ? ":" : ", as in", quoted);
}
