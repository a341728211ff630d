/* SPDX-License-Identifier: MIT */

#include "state/config.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hosts.h"
#include "base/json-writer.h"
#include "base/reason.h"

#define BYTE_ORDER_MARK "\uFEFF"

typedef struct
{
  char *name;
  SbJson description;
  char *fallback;
  char *value;
} Key;

struct SbConfig
{
  char *path;
  GPtrArray *keys;
  char *stamp; /* of the file as last read */
  GError *problem;
};

static void
key_free (gpointer data)
{
  Key *key = data;

  g_free (key->name);
  g_free (key->fallback);
  g_free (key->value);
  g_free (key);
}

SbConfig *
sb_config_new (const char *path)
{
  SbConfig *config = g_new0 (SbConfig, 1);

  config->path = g_strdup (path);
  config->keys = g_ptr_array_new_with_free_func (key_free);
  return config;
}

void
sb_config_free (SbConfig *config)
{
  g_clear_error (&config->problem);
  g_ptr_array_unref (config->keys);
  g_free (config->stamp);
  g_free (config->path);
  g_free (config);
}

void
sb_config_declare (SbConfig *config, SbJson description)
{
  Key *key = g_new0 (Key, 1);

  key->name = sb_json_get_string (description, "key");
  key->fallback = sb_json_get_string (description, "default");
  key->description = description;
  g_ptr_array_add (config->keys, key);
}

static Key *
find_key (SbConfig *config, const char *name, GError **error)
{
  g_autoptr (GString) known = NULL;

  for (guint i = 0; i < config->keys->len; i++)
    if (g_str_equal (((Key *) config->keys->pdata[i])->name, name))
      return config->keys->pdata[i];

  known = g_string_new (NULL);
  for (guint i = 0; i < config->keys->len; i++)
    g_string_append_printf (known, "%s%s", i > 0 ? ", " : "",
                            ((Key *) config->keys->pdata[i])->name);

  sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The key %s is unknown. The keys are %s.", name,
           known->str);
  return NULL;
}

gboolean
sb_config_check_key (SbConfig *config, const char *key, GError **error)
{
  return find_key (config, key, error) != NULL;
}

static gboolean
has_type (const Key *key, const char *type)
{
  return sb_json_equals (sb_json_get (key->description, "type"), type);
}

static gboolean
check_integer (const Key *key, const char *value, GError **error)
{
  gint64 least = sb_json_to_int (sb_json_get (key->description, "minimum"), 0);
  gint64 most = sb_json_to_int (sb_json_get (key->description, "maximum"), G_MAXINT);
  g_autofree char *range = g_strdup_printf ("%" G_GINT64_FORMAT "–%" G_GINT64_FORMAT, least, most);

  return g_ascii_string_to_signed (value, 10, least, most, NULL, error) ||
         sb_explain (error, SB_REASON ("number-range", range));
}

/* Returns the value as plugins get it. */
static char *
check_value (const Key *key, const char *written, const char *folder, GError **error)
{
  g_autofree char *value = g_strstrip (g_strdup (written));
  g_autoptr (GError) problem = NULL;

  /* A "file" must exist when it is set; a "path" is made on first use. */
  gboolean is_path = has_type (key, "file") || has_type (key, "path");

  /* An empty value stands for the default. */
  if (*value == '\0')
    return g_steal_pointer (&value);

  if (has_type (key, "hosts"))
    g_strfreev (sb_host_patterns_parse (value, &problem));
  else if (has_type (key, "integer"))
    check_integer (key, value, &problem);
  else if (has_type (key, "boolean") && !g_str_equal (value, "true") &&
           !g_str_equal (value, "false"))
    sb_fail (&problem, SB_ERROR_INVALID_ARGUMENTS, "it must be true or false");
  else if (is_path && g_str_has_prefix (value, "~/"))
    return g_canonicalize_filename (value + 2, g_get_home_dir ());
  else if (is_path)
    return g_canonicalize_filename (value, folder);

  if (problem == NULL)
    return g_steal_pointer (&value);

  sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The value of %s is wrong: %s.", key->name,
           problem->message);
  sb_explain_as (error, sb_reason_of (problem));
  return NULL;
}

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

static GKeyFile *
read_file (SbConfig *config, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) problem = NULL;
  g_autofree char *text = NULL;
  gsize length, start;

  /* A key such as deny[x] would be taken for a translation, and dropped. */
  if (g_file_get_contents (config->path, &text, &length, &problem))
    {
      start = g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;
      if (g_key_file_load_from_data (file, text + start, length - start,
                                     G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS,
                                     &problem))
        check_repeats (file, &problem);
    }

  if (problem == NULL || g_error_matches (problem, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return g_steal_pointer (&file);

  sb_fail_for (error, SB_REASON ("config-unreadable", config->path), SB_ERROR_INVALID_CONFIG,
               "Cannot read %s: %s", config->path, problem->message);
  return NULL;
}

static void
load_entry (SbConfig *config, GKeyFile *file, const char *group, const char *entry)
{
  g_autofree char *name = g_strconcat (group, ".", entry, NULL);
  g_autofree char *folder = g_path_get_dirname (config->path);
  g_autofree char *written = NULL;
  g_autoptr (GError) problem = NULL;
  Key *key = find_key (config, name, &problem);

  if (key != NULL && (written = g_key_file_get_string (file, group, entry, &problem)) != NULL &&
      problem == NULL)
    {
      g_free (key->value);
      key->value = check_value (key, written, folder, &problem);
    }

  if (problem != NULL && config->problem == NULL)
    sb_fail_for (
        &config->problem, SB_REASON ("config-entry", name), SB_ERROR_INVALID_CONFIG,
        "In %s: %s Nothing runs until that is corrected, or removed with: sunaba config unset %s",
        config->path, problem->message, name);
}

static void
load (SbConfig *config)
{
  g_autoptr (GKeyFile) file = NULL;
  g_auto (GStrv) groups = NULL;

  g_clear_error (&config->problem);
  for (guint i = 0; i < config->keys->len; i++)
    g_clear_pointer (&((Key *) config->keys->pdata[i])->value, g_free);

  file = read_file (config, &config->problem);
  if (file == NULL)
    return;

  groups = g_key_file_get_groups (file, NULL);
  for (char **group = groups; *group != NULL; group++)
    {
      g_auto (GStrv) entries = g_key_file_get_keys (file, *group, NULL, NULL);

      for (char **entry = entries; *entry != NULL; entry++)
        load_entry (config, file, *group, *entry);
    }
}

gboolean
sb_config_refresh (SbConfig *config, GError **error)
{
  g_autofree char *stamp = NULL;
  struct stat st = { 0 };

  stat (config->path, &st);
  stamp = g_strdup_printf ("%ju %jd %jd.%ld", (uintmax_t) st.st_ino, (intmax_t) st.st_size,
                           (intmax_t) st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
  if (g_strcmp0 (stamp, config->stamp) != 0)
    {
      g_free (config->stamp);
      config->stamp = g_steal_pointer (&stamp);
      load (config);
    }

  if (config->problem != NULL)
    g_propagate_error (error, g_error_copy (config->problem));
  return config->problem == NULL;
}

const char *
sb_config_get (SbConfig *config, const char *name)
{
  const Key *key = find_key (config, name, NULL);

  if (key == NULL)
    return NULL;

  return key->value != NULL && *key->value != '\0' ? key->value : key->fallback;
}

guint
sb_config_get_uint (SbConfig *config, const char *key)
{
  return (guint) g_ascii_strtoull (sb_config_get (config, key), NULL, 10);
}

void
sb_config_describe (SbConfig *config, GString *out)
{
  /* Listings get pasted into bug reports, and a URL can hold a password. */
  g_autoptr (GRegex) credentials = g_regex_new ("://.*@", 0, 0, NULL);
  for (guint i = 0; i < config->keys->len; i++)
    {
      const Key *key = config->keys->pdata[i];
      const char *value = sb_config_get (config, key->name);
      g_autofree char *shown =
          value != NULL ? g_regex_replace_literal (credentials, value, -1, 0, "://…@", 0, NULL)
                        : NULL;

      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "key", key->name);
      sb_json_add_string (out, "value", shown);
      sb_json_add (out, "summary", sb_json_get (key->description, "summary"));
      sb_json_close (out, '}');
    }
}

static gboolean
write_file (SbConfig *config, GKeyFile *file, GError **error)
{
  g_autofree char *text = g_key_file_to_data (file, NULL, NULL);
  g_autofree char *folder = g_path_get_dirname (config->path);

  /* A link into a dotfiles folder stays a link. */
  g_autofree char *target = realpath (config->path, NULL);

  g_clear_pointer (&config->stamp, g_free);
  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (target != NULL ? target : config->path, text, -1,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   0600, error) ||
         sb_explain (error, SB_REASON ("config-unwritable", config->path));
}

gboolean
sb_config_set (SbConfig *config, const char *name, const char *value, const char *folder,
               GError **error)
{
  g_autoptr (GKeyFile) file = read_file (config, error);
  g_auto (GStrv) parts = g_strsplit (name, ".", 2);
  g_autofree char *checked = NULL;
  const Key *key;

  if (file == NULL)
    return FALSE;
  if (value == NULL && g_strv_length (parts) == 2 &&
      g_key_file_remove_key (file, parts[0], parts[1], NULL))
    return write_file (config, file, error);

  key = find_key (config, name, error);
  if (key == NULL || value == NULL)
    return key != NULL;

  checked = check_value (key, value, folder, error);
  if (checked == NULL)
    return FALSE;
  if (has_type (key, "file") && *checked != '\0' && access (checked, R_OK) < 0)
    return sb_fail_for (error, SB_REASON ("file-unreadable", checked), SB_ERROR_INVALID_ARGUMENTS,
                        "The value of %s is wrong: cannot read %s: %s.", name, checked,
                        g_strerror (errno));

  g_key_file_set_string (file, parts[0], parts[1], checked);
  return write_file (config, file, error);
}
