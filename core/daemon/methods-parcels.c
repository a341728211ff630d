/* SPDX-License-Identifier: MIT */

/* The methods by which a tool's bytes reach a plugin, and come back. */

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "capability/crew.h"
#include "daemon/methods.h"

static SbParcels *
get_parcels (SbCall *call)
{
  return sb_crew_get_parcels (sb_caller_get_crew (sb_call_get_caller (call)));
}

gboolean
sb_method_parcels_append (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                          GError **error)
{
  SbTree *tree = sb_daemon_get_tree (daemon, error);
  gint64 id = sb_json_to_int (sb_json_get (params, "id"), 0);
  gsize length;
  gconstpointer data = sb_call_get_data (call, &length);

  if (tree == NULL || !sb_parcels_append (get_parcels (call), tree, &id, data, length, error))
    return FALSE;

  sb_json_add_int (out, "id", id);
  return TRUE;
}

gboolean
sb_method_parcels_take (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  g_autoptr (SbStaged) parcel =
      sb_parcels_take (get_parcels (call), sb_json_to_int (sb_json_get (params, "id"), 0), error);
  g_autofd int fd = parcel != NULL ? sb_staged_open (parcel, O_RDONLY, error) : -1;
  g_autofree char *result = NULL;
  sunaba_message message;
  struct stat st;

  if (fd < 0 || !sb_check_call (fstat (fd, &st), error))
    return FALSE;

  result = g_strdup_printf ("{\"size\":%" G_GINT64_FORMAT "}", (gint64) st.st_size);
  message = sb_message (sb_json_of (result), fd);
  sb_call_finish (call, &message, NULL);
  return TRUE;
}
