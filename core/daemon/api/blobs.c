/* SPDX-License-Identifier: MIT */

/* The methods by which a tool's bytes reach a plugin, and come back. */

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/capability/sandboxes.h"
#include "files/journal.h"

/* Blobs take room on the disk, so only a tool that may use a capability has any. */
static SbBlobs *
get_blobs (SbTree *tree, SbCall *call, GError **error)
{
  g_autofree char *method = sb_json_get_string (sb_call_get_params (call), "for");
  SbCaller *caller = sb_call_get_caller (call);

  /* So the run closes its files, and drops these with them. */
  sb_caller_get_files (caller, tree);
  return sb_bus_check_capability (sb_call_get_bus (call), caller, method, error)
             ? sb_sandboxes_get_blobs (sb_sandboxes_of (caller))
             : NULL;
}

static gboolean
blobs_append (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbBlobs *blobs = get_blobs (tree, call, error);

  gint64 id = sb_json_to_int (sb_json_get (params, "id"), 0);
  gsize length;
  gconstpointer data = sb_call_get_data (call, &length);

  if (blobs == NULL || !sb_journal_open_tree (tree, error) ||
      !sb_blobs_append (blobs, tree, &id, data, length, error))
    return FALSE;

  sb_access_note_passing (sb_call_get_caller (call)->files, data, length);
  sb_json_add_int (out, "id", id);
  return TRUE;
}

static gboolean
blobs_take (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbBlobs *blobs = get_blobs (tree, call, error);
  gint64 id = sb_json_to_int (sb_json_get (params, "id"), 0);
  g_autoptr (SbStaged) blob = blobs != NULL ? sb_blobs_take (blobs, id, error) : NULL;
  g_autofd int fd = blob != NULL ? sb_staged_open (blob, O_RDONLY, error) : -1;
  struct stat st;

  if (fd < 0 || !sb_check_call (fstat (fd, &st), error))
    return FALSE;

  sb_json_add_int (out, "size", st.st_size);
  sb_call_attach_fd (call, g_steal_fd (&fd));
  return TRUE;
}

const SbMethod sb_api_blobs[] = {
  { "blobs.append", SB_ON_FIBER, G_CALLBACK (blobs_append) },
  { "blobs.take", SB_ON_FIBER, G_CALLBACK (blobs_take) },
  { NULL },
};
