/* SPDX-License-Identifier: MIT */

#include "state/config-file.h"

#include <stdlib.h>
#include <string.h>

#include "base/reason.h"

#define BYTE_ORDER_MARK "\uFEFF"

/* GKeyFile lists a key as often as it is written, but has only its last value. */
static gboolean
check_repeats (GKeyFile *file, GError **error)
{
  g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);

  for (char **group = groups; *group != NULL; group++)
    {
      g_auto (GStrv) keys = g_key_file_get_keys (file, *group, NULL, NULL);

      for (char **key = keys; *key != NULL; key++)
        if (g_strv_contains ((const char *const *) key + 1, *key))
          return sb_fail_for (
              error, SB_REASON ("config-repeats"), SB_ERROR_INVALID_CONFIG,
              "%s.%s is set more than once. Keep one line; several hosts go on it with "
              "semicolons between them.",
              *group, *key);
    }

  return TRUE;
}

/* A key such as deny[x] would be taken for a translation, and dropped. */
static GKeyFile *
parse (const char *text, gsize length, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  gsize start = g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;

  if (length > start && (!g_key_file_load_from_data (
                             file, text + start, length - start,
                             G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS, error) ||
                         !check_repeats (file, error)))
    return NULL;

  return g_steal_pointer (&file);
}

static gboolean
has_key (GKeyFile *file, const char *name)
{
  g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);

  for (char **group = groups; *group != NULL; group++)
    if (g_str_has_prefix (name, *group) && name[strlen (*group)] == '.' &&
        g_key_file_has_key (file, *group, name + strlen (*group) + 1, NULL))
      return TRUE;

  return FALSE;
}

/* GKeyFile tells no line numbers. So this looks for the shortest run of first lines that it
 * refuses, or in which it finds the key @name, which may be NULL. */
static guint
find_line (const char *text, gsize length, const char *name)
{
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (gsize));
  guint low = 0;

  for (gsize end = 1; end <= length; end++)
    if (text[end - 1] == '\n' || end == length)
      g_array_append_val (ends, end);

  for (guint high = ends->len; low < high;)
    {
      guint middle = low + (high - low) / 2;
      g_autoptr (GKeyFile) start = parse (text, g_array_index (ends, gsize, middle), NULL);

      if (start == NULL || (name != NULL && has_key (start, name)))
        high = middle;
      else
        low = middle + 1;
    }

  return low + 1;
}

char *
sb_config_file_locate (const char *path, const char *name)
{
  g_autofree char *text = NULL;
  gsize length;

  if (!g_file_get_contents (path, &text, &length, NULL))
    return g_strdup (path);

  return g_strdup_printf ("%s, line %u", path, find_line (text, length, name));
}

GKeyFile *
sb_config_file_read (const char *path, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autofree char *text = NULL;
  g_autofree char *place = NULL;
  GKeyFile *file = NULL;
  gsize length;

  if (g_file_get_contents (path, &text, &length, &problem))
    file = parse (text, length, &problem);
  else if (problem->code == G_FILE_ERROR_NOENT)
    file = g_key_file_new ();
  if (file != NULL)
    return file;

  place = sb_config_file_locate (path, NULL);
  sb_fail_for (error, SB_REASON ("config-unreadable", path), SB_ERROR_INVALID_CONFIG,
               "Cannot read %s: %s", place, problem->message);
  return NULL;
}

gboolean
sb_config_file_write (const char *path, GKeyFile *file, GError **error)
{
  g_autofree char *text = g_key_file_to_data (file, NULL, NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  /* A link into a dotfiles folder stays a link. */
  g_autofree char *target = realpath (path, NULL);

  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (target != NULL ? target : path, text, -1,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   0600, error) ||
         sb_explain (error, SB_REASON ("config-unwritable", path));
}
