/* SPDX-License-Identifier: MIT */

#include "state/config.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hosts.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "base/typos.h"
#include "state/config-file.h"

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

/* A key is also suggested for its second half alone: proxy, or limits.proxy. */
static const char *
guess_key (SbConfig *config, const char *name)
{
  g_autofree const char **names = g_new0 (const char *, config->keys->len + 1);
  const char *end = strchr (name, '.') != NULL ? strchr (name, '.') + 1 : name;

  for (guint i = 0; i < config->keys->len; i++)
    {
      const char *known = ((Key *) config->keys->pdata[i])->name;
      const char *dot = strchr (known, '.');

      if (dot != NULL && g_str_equal (dot + 1, end))
        return known;
      names[i] = known;
    }

  return sb_find_nearest (name, names);
}

static Key *
find_key (SbConfig *config, const char *name, GError **error)
{
  const char *meant;

  for (guint i = 0; i < config->keys->len; i++)
    if (g_str_equal (((Key *) config->keys->pdata[i])->name, name))
      return config->keys->pdata[i];

  if (error != NULL && (meant = guess_key (config, name)) != NULL)
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The key %s is unknown. Did you mean %s?", name,
             meant);
  else
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "The key %s is unknown. \"sunaba config list\" shows the keys.", name);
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
  gboolean is_path = has_type (key, "file") || has_type (key, "program") ||
                     has_type (key, "path") || has_type (key, "folder");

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

void
sb_config_blame (SbConfig *config, const char *name, const char *problem, GError **error)
{
  g_autofree char *place = sb_config_file_locate (config->path, name);

  sb_fail_for (error, SB_REASON ("config-entry", name), SB_ERROR_INVALID_CONFIG,
               "In %s: %s Correct that, or remove it with: sunaba config unset %s", place, problem,
               name);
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
    {
      g_autofree char *text = g_strconcat (problem->message, " Meanwhile, nothing runs.", NULL);

      sb_config_blame (config, name, text, &config->problem);
    }
}

static void
load (SbConfig *config)
{
  g_autoptr (GKeyFile) file = NULL;
  g_auto (GStrv) groups = NULL;

  g_clear_error (&config->problem);
  for (guint i = 0; i < config->keys->len; i++)
    g_clear_pointer (&((Key *) config->keys->pdata[i])->value, g_free);

  file = sb_config_file_read (config->path, &config->problem);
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

/* These set errno. */
static gboolean
is_file_with (const char *path, int mode)
{
  errno = EISDIR;
  return !g_file_test (path, G_FILE_TEST_IS_DIR) && access (path, mode) == 0;
}

static gboolean
can_be_made (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return errno == ENOENT && (access (folder, W_OK | X_OK) == 0 || can_be_made (folder));
}

/* A "file" and a "program" must exist; a "path" is a file that is made on first use. */
static gboolean
check_on_disk (const Key *key, const char *path, GError **error)
{
  gboolean is_program = has_type (key, "program");

  if (!(is_program || has_type (key, "file") || has_type (key, "path")) ||
      is_file_with (path, is_program ? X_OK : R_OK) ||
      (has_type (key, "path") && can_be_made (path)))
    return TRUE;

  return sb_fail_for (error, SB_REASON ("file-unreadable", path), SB_ERROR_INVALID_ARGUMENTS,
                      "The value of %s is wrong: cannot %s %s: %s.", key->name,
                      is_program ? "run" : "use the file", path, g_strerror (errno));
}

char *
sb_config_check_value (SbConfig *config, const char *name, const char *value, const char *folder,
                       GError **error)
{
  const Key *key = find_key (config, name, error);
  g_autofree char *checked = key != NULL ? check_value (key, value, folder, error) : NULL;

  if (checked == NULL || (*checked != '\0' && !check_on_disk (key, checked, error)))
    return NULL;

  return g_steal_pointer (&checked);
}

SbJson
sb_config_get_description (SbConfig *config, const char *name)
{
  const Key *key = find_key (config, name, NULL);

  return key != NULL ? key->description : SB_JSON_NONE;
}

static gboolean
write_file (SbConfig *config, GKeyFile *file, GError **error)
{
  g_clear_pointer (&config->stamp, g_free);
  return sb_config_file_write (config->path, file, error);
}

gboolean
sb_config_set (SbConfig *config, const char *name, const char *value, const char *folder,
               GError **error)
{
  g_autoptr (GKeyFile) file = sb_config_file_read (config->path, error);
  g_auto (GStrv) parts = g_strsplit (name, ".", 2);
  g_autofree char *checked = NULL;

  if (file == NULL)
    return FALSE;
  if (value == NULL)
    return g_strv_length (parts) == 2 && g_key_file_remove_key (file, parts[0], parts[1], NULL)
               ? write_file (config, file, error)
               : sb_config_check_key (config, name, error);
  if ((checked = sb_config_check_value (config, name, value, folder, error)) == NULL)
    return FALSE;

  g_key_file_set_string (file, parts[0], parts[1], checked);
  return write_file (config, file, error);
}
