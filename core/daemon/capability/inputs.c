/* SPDX-License-Identifier: MIT */

#include "daemon/capability/inputs.h"

#include <fcntl.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/compare.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "sunaba-plugin.h"

struct SbInputs
{
  SbAccess *access;
  const SbGrant *grant;
  SbBlobs *blobs;
  GHashTable *paths;
  GHashTable *bytes; /* a name, which no slash starts → SbStaged */
};

SbInputs *
sb_inputs_new (SbAccess *access, const SbGrant *grant, SbBlobs *blobs)
{
  SbInputs *inputs = g_new (SbInputs, 1);

  *inputs = (SbInputs){
    access, grant, blobs, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) sb_staged_free)
  };
  return inputs;
}

void
sb_inputs_free (SbInputs *inputs)
{
  g_hash_table_unref (inputs->paths);
  g_hash_table_unref (inputs->bytes);
  g_free (inputs);
}

gboolean
sb_explain_file_error (GError **error, const char *verb, const char *path)
{
  if (*error != NULL && (*error)->domain == SB_ERRNO)
    g_prefix_error (error, "Cannot %s %s: %s.%s", verb, path, g_strerror ((*error)->code),
                    *(*error)->message != '\0' ? " " : "");
  return FALSE;
}

static char *
add_bytes (SbInputs *inputs, SbJson id, GError **error)
{
  SbStaged *blob = sb_blobs_take (inputs->blobs, sb_json_to_int (id, 0), error);
  char *name;

  if (blob == NULL)
    return NULL;

  name = g_strdup_printf ("bytes-%u", g_hash_table_size (inputs->bytes) + 1);
  g_hash_table_insert (inputs->bytes, g_strdup (name), blob);
  return name;
}

static char *
add_path (SbInputs *inputs, const char *path, gboolean may_be_folder, GError **error)
{
  g_autoptr (SbPlace) place = sb_access_find (inputs->access, path, SB_TO_READ, error);
  g_autofree char *shown = sb_excerpt (path);
  gboolean is_tree = may_be_folder && place != NULL && place->exists && S_ISDIR (place->st.st_mode);
  g_autofd int fd = place != NULL && !is_tree ? sb_place_open (place, O_RDONLY, error) : -1;

  if (place == NULL || (!is_tree && fd < 0))
    {
      sb_explain_file_error (error, "read", shown);
      return NULL;
    }

  g_hash_table_add (inputs->paths, g_strdup (place->path));
  return g_strdup (place->path);
}

char *
sb_inputs_add (SbInputs *inputs, const char *option, SbJson value, gboolean may_be_folder,
               GError **error)
{
  g_autofree char *path = sb_json_to_string (value);
  SbJson id = sb_json_get (value, "$bytes");

  if (id.text != NULL)
    return add_bytes (inputs, id, error);

  if (path == NULL || *path == '\0')
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s must be a path or a Uint8Array.", option);
  else if (g_str_has_prefix (path, "http://") || g_str_has_prefix (path, "https://") ||
           g_str_has_prefix (path, "data:"))
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "%s is a URL. Fetch it first, and pass its bytes or the file that holds them.",
             option);
  else if (!inputs->grant->reads_files)
    sb_fail (error, SB_ERROR_PERMISSION_DENIED,
             "%s is a path, and this tool cannot read files. Add to its metadata: fsEnabled: true",
             option);
  else
    return add_path (inputs, path, may_be_folder, error);

  return NULL;
}

SbStaged *
sb_inputs_get_bytes (SbInputs *inputs, const char *path)
{
  return g_hash_table_lookup (inputs->bytes, path);
}

gboolean
sb_inputs_check (SbInputs *inputs, const char *path, GError **error)
{
  g_autofree char *above = path != NULL ? sb_path_normalize (path, NULL) : NULL;

  if (path != NULL && sb_inputs_get_bytes (inputs, path) != NULL)
    return TRUE;

  for (char *slash; above != NULL && (slash = strrchr (above, '/')) != NULL; *slash = '\0')
    if (g_hash_table_contains (inputs->paths, above) || g_hash_table_contains (inputs->paths, "/"))
      return TRUE;

  return sb_fail_with_errno (error, EACCES, "The call does not name that file.");
}

/* Nobody can set the status change time. The result fits a double. */
static gint64
get_version (const struct stat *st)
{
  const guint64 parts[] = { st->st_ino,          st->st_size,        st->st_mtim.tv_sec,
                            st->st_mtim.tv_nsec, st->st_ctim.tv_sec, st->st_ctim.tv_nsec };
  guint64 hash = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    hash = (hash ^ parts[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) + (hash >> 32);
  return (gint64) (hash >> 11);
}

static void
write_status (GString *out, const struct stat *st)
{
  sb_json_add_int (out, "version", get_version (st));
  sb_json_add_int (out, "type",
                   S_ISREG (st->st_mode)   ? SUNABA_ENTRY_FILE
                   : S_ISDIR (st->st_mode) ? SUNABA_ENTRY_FOLDER
                                           : SUNABA_ENTRY_OTHER);
  sb_json_add_int (out, "size", S_ISREG (st->st_mode) ? st->st_size : 0);
  sb_json_add_int (out, "modifiedMs", st->st_mtim.tv_sec * 1000 + st->st_mtim.tv_nsec / 1000000);
}

static void
add_entry (int folder_fd, const char *name, const struct stat *st, gpointer entries)
{
  g_tree_insert (entries, g_strdup (name), g_memdup2 (st, sizeof *st));
}

static gboolean
write_entry (gpointer name, gpointer st, gpointer out)
{
  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "name", name);
  write_status (out, st);
  sb_json_close (out, '}');
  return FALSE;
}

static gboolean
list_place (SbAccess *access, const SbPlace *place, GString *out, GError **error)
{
  g_autoptr (GTree) entries = g_tree_new_full (sb_compare_strings, NULL, g_free, g_free);

  if (!sb_place_check_exists (place, error) ||
      (S_ISDIR (place->st.st_mode) && !sb_access_list (access, place, add_entry, entries, error)))
    return FALSE;

  write_status (out, &place->st);
  sb_json_open (out, "entries", '[');
  g_tree_foreach (entries, write_entry, out);
  sb_json_close (out, ']');
  return TRUE;
}

gboolean
sb_inputs_list (SbInputs *inputs, const char *path, GString *out, GError **error)
{
  SbStaged *bytes = sb_inputs_get_bytes (inputs, path);
  g_autoptr (SbPlace) place = NULL;
  SbPlace staged;

  if (bytes != NULL && sb_staged_locate (bytes, &staged, NULL))
    {
      write_status (out, &staged.st);
      return TRUE;
    }

  place = sb_access_find (inputs->access, path, SB_TO_READ, error);

  /* A listing gives such a name with U+FFFD for its bad bytes, and nothing has that name. */
  if (place != NULL && !place->exists && strstr (place->name, "\uFFFD") != NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s has a name that is not UTF-8. The user can rename it.", path);

  return (place != NULL && list_place (inputs->access, place, out, error)) ||
         sb_explain_file_error (error, "list", path);
}
