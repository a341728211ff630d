/* SPDX-License-Identifier: MIT */

#include "daemon/capability/outputs.h"

#include <string.h>

#include "base/error.h"
#include "base/host-protocol.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "daemon/capability/inputs.h"
#include "files/batch.h"
#include "files/quota.h"
#include "files/state.h"

#define MAX_STEM_CHARS 40

typedef struct
{
  char *path; /* for a blob, the plugin's name for it */
  SbStaged *file;
} Output;

struct SbOutputs
{
  SbTree *tree;
  SbBatch *batch; /* NULL if they become blobs */
  SbOutputKind kind;
  char *path;
  GHashTable *open; /* the host's number → Output */
  guint n_created;

  SbBlobs *blobs;
  GArray *blob_ids;
  GString *blob_list; /* an open array */
  guint64 blob_bytes;
  gboolean is_committed;
};

static void
output_free (Output *output)
{
  g_clear_pointer (&output->file, sb_staged_free);
  g_free (output->path);
  g_free (output);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Output, output_free)

SbOutputs *
sb_outputs_new (SbTree *tree, SbAccess *access, SbBlobs *blobs)
{
  SbOutputs *outputs = g_new0 (SbOutputs, 1);

  outputs->tree = tree;
  outputs->batch = access != NULL ? sb_batch_new (access) : NULL;
  outputs->open = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) output_free);
  outputs->blobs = blobs;
  outputs->blob_ids = g_array_new (FALSE, FALSE, sizeof (gint64));
  outputs->blob_list = sb_json_new ('[');
  return outputs;
}

void
sb_outputs_free (SbOutputs *outputs)
{
  for (guint i = 0; !outputs->is_committed && i < outputs->blob_ids->len; i++)
    {
      G_GNUC_UNUSED g_autoptr (SbStaged) dropped =
          sb_blobs_take (outputs->blobs, g_array_index (outputs->blob_ids, gint64, i), NULL);
    }

  g_hash_table_unref (outputs->open);
  g_clear_pointer (&outputs->batch, sb_batch_free);
  g_array_unref (outputs->blob_ids);
  g_string_free (outputs->blob_list, TRUE);
  g_free (outputs->path);
  g_free (outputs);
}

/* "photo.tar.gz" gives /Temp/photo-1a2b3c4d5e6f.tar.gz. */
static char *
make_up_path (const char *suggestion)
{
  g_autofree char *name = g_path_get_basename (suggestion);
  const char *last = strrchr (name, '.');
  const char *extension = last != NULL ? last : name + strlen (name);
  g_autofree char *stem = NULL;

  if (extension - name > 4 && g_str_has_prefix (extension - 4, ".tar."))
    extension -= 4;

  stem =
      g_utf8_substring (name, 0, MIN (g_utf8_pointer_to_offset (name, extension), MAX_STEM_CHARS));
  return g_strdup_printf (SB_TEMP "/%s-%08x%04x%s", stem, g_random_int (), g_random_int () >> 16,
                          extension);
}

gboolean
sb_outputs_aim (SbOutputs *outputs, SbOutputKind kind, const char *path, const char *name,
                GError **error)
{
  g_autofree char *made_up = path == NULL && kind == SB_OUTPUT_FOLDER ? make_up_path (name) : NULL;
  g_autofree char *shown = path != NULL ? sb_excerpt (path) : g_strdup (made_up);

  outputs->kind = kind;
  if (outputs->batch == NULL && path != NULL)
    return sb_fail (error, SB_ERROR_PERMISSION_DENIED,
                    "This tool cannot write files. Add to its metadata: fsWriteEnabled: true. "
                    "Or leave out %s, and read data.%s.",
                    name, kind == SB_OUTPUT_FOLDER ? "outputs" : "bytes");
  if (outputs->batch == NULL || shown == NULL)
    return TRUE;
  if (path != NULL && (*path == '\0' || (kind != SB_OUTPUT_FOLDER && g_str_has_suffix (path, "/"))))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s needs a name.", name);

  return ((outputs->path = sb_path_normalize (path != NULL ? path : made_up, error)) != NULL &&
          (kind == SB_OUTPUT_FOLDER
               ? sb_batch_add_folder (outputs->batch, outputs->path, error)
               : sb_batch_check_file (outputs->batch, outputs->path, error))) ||
         sb_explain_file_error (error, "write", shown);
}

const char *
sb_outputs_get_file (SbOutputs *outputs)
{
  return outputs->kind == SB_OUTPUT_FILE ? outputs->path : NULL;
}

static gboolean
leaves_folder (const char *name)
{
  g_auto (GStrv) parts = g_strsplit (name, "/", -1);

  return name[0] == '/' || g_strv_contains ((const char *const *) parts, "..");
}

/* /a/photo.png, then /a/photo-2.png. */
static char *
number_path (const char *path, guint number)
{
  const char *dot = strrchr (strrchr (path, '/'), '.');
  int stem_length = (int) (dot != NULL ? (gsize) (dot - path) : strlen (path));

  return number == 1 ? g_strdup (path)
                     : g_strdup_printf ("%.*s-%u%s", stem_length, path, number, path + stem_length);
}

static char *
find_path (SbOutputs *outputs, const char *name, GError **error)
{
  g_autofree char *joined = NULL;
  g_autofree char *shown = sb_excerpt (name);
  char *path;

  if (outputs->kind == SB_OUTPUT_FOLDER && leaves_folder (name))
    {
      sb_fail (error, SB_ERROR_PERMISSION_DENIED,
               "\"%s\" would leave the output folder, so nothing was written.", shown);
      return NULL;
    }
  if (outputs->batch == NULL)
    return g_strdup (name);

  joined = outputs->kind == SB_OUTPUT_FOLDER ? g_build_filename (outputs->path, name, NULL)
           : outputs->path != NULL           ? number_path (outputs->path, outputs->n_created)
                                             : make_up_path (name);
  if ((path = sb_path_normalize (joined, error)) == NULL)
    sb_explain_file_error (error, "write", shown);
  return path;
}

static gboolean
create (SbOutputs *outputs, gpointer number, SbJson event, GError **error)
{
  g_autofree char *name = sb_json_get_string (event, "name");
  g_autoptr (Output) output = g_new0 (Output, 1);
  gboolean is_folder = name != NULL && g_str_has_suffix (name, "/");

  if (name == NULL || g_hash_table_size (outputs->open) >= SB_HOST_MAX_OPEN_OUTPUTS ||
      (outputs->kind != SB_OUTPUT_FOLDER &&
       (outputs->kind == SB_OUTPUT_NONE || is_folder ||
        (outputs->kind == SB_OUTPUT_FILE && outputs->n_created > 0))))
    return sb_fail (error, SB_ERROR_TOOL_ERROR,
                    "The plugin made more outputs than the method has, or than may be open.");

  outputs->n_created++;
  if ((output->path = find_path (outputs, name, error)) == NULL)
    return FALSE;
  if (is_folder)
    return outputs->batch == NULL || sb_batch_add_folder (outputs->batch, output->path, error) ||
           sb_explain_file_error (error, "write", output->path);
  if (!sb_quota_take (outputs->tree, 1, error) ||
      (output->file = outputs->batch != NULL ? sb_batch_stage (outputs->batch, output->path, error)
                                             : sb_staged_new (outputs->tree, error)) == NULL)
    return sb_explain_file_error (error, "write", output->path);

  g_hash_table_insert (outputs->open, number, g_steal_pointer (&output));
  return TRUE;
}

static gboolean
write_to (SbOutputs *outputs, Output *output, const SbFrame *event, GError **error)
{
  gint64 offset = MAX (sb_json_to_int (sb_json_get (event->body, "offset"), 0), 0);

  if (outputs->batch == NULL &&
      !sb_blobs_check_size (MAX (outputs->blob_bytes += event->data_length, (guint64) offset),
                            error))
    return FALSE;

  return sb_quota_write (outputs->tree, output->file->fd, offset, event->data, event->data_length,
                         error) ||
         sb_explain_file_error (error, "write", output->path);
}

static gboolean
add_blob (SbOutputs *outputs, Output *output, GError **error)
{
  gint64 id = sb_blobs_add (outputs->blobs, g_steal_pointer (&output->file), error);

  if (id == 0)
    return FALSE;

  g_array_append_val (outputs->blob_ids, id);
  sb_json_open (outputs->blob_list, NULL, '{');
  sb_json_add_string (outputs->blob_list, "name", output->path);
  sb_json_add_int (outputs->blob_list, "id", id);
  sb_json_close (outputs->blob_list, '}');
  return TRUE;
}

static gboolean
close_output (SbOutputs *outputs, Output *output, SbJson event, GError **error)
{
  gint64 modified_ms = sb_json_to_int (sb_json_get (event, "modifiedMs"), 0);
  struct timespec modified = { modified_ms / 1000, modified_ms % 1000 * 1000000 };

  if (outputs->batch == NULL)
    return add_blob (outputs, output, error);

  sb_state_set_time (output->file->fd, modified_ms > 0 ? modified : sb_state_now (), NULL);

  return sb_batch_add_file (outputs->batch, output->path, g_steal_pointer (&output->file), error) ||
         sb_explain_file_error (error, "write", output->path);
}

gboolean
sb_outputs_on_event (SbOutputs *outputs, const SbFrame *event, GError **error)
{
  gpointer number = GUINT_TO_POINTER (sb_json_to_int (sb_json_get (event->body, "output"), 0));
  Output *output = g_hash_table_lookup (outputs->open, number);
  gboolean ok = TRUE;

  if (g_str_equal (event->name, "create"))
    ok = create (outputs, number, event->body, error);
  else if (output != NULL && g_str_equal (event->name, "write"))
    ok = write_to (outputs, output, event, error);
  else if (output != NULL && g_str_equal (event->name, "close"))
    {
      ok = close_output (outputs, output, event->body, error);
      g_hash_table_remove (outputs->open, number);
    }

  return ok;
}

gboolean
sb_outputs_commit (SbOutputs *outputs, GError **error)
{
  outputs->is_committed = TRUE;

  /* The folders above an output that was never made are not wanted either. */
  return outputs->batch == NULL || (outputs->kind != SB_OUTPUT_FOLDER && outputs->n_created == 0) ||
         sb_batch_commit (outputs->batch, error) ||
         sb_explain_file_error (error, "write", outputs->path != NULL ? outputs->path : SB_TEMP);
}

void
sb_outputs_write (SbOutputs *outputs, GString *out)
{
  sb_json_open (out, "files", '[');
  if (outputs->batch != NULL)
    sb_batch_write_paths (outputs->batch, out);
  sb_json_close (out, ']');

  if (outputs->batch == NULL && (outputs->kind == SB_OUTPUT_FOLDER || outputs->blob_ids->len > 1))
    sb_json_add (out, "blobs", sb_json_finish (outputs->blob_list));
  else if (outputs->blob_ids->len > 0)
    sb_json_add_int (out, "blob", g_array_index (outputs->blob_ids, gint64, 0));
}
