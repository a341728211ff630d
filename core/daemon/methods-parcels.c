/* SPDX-License-Identifier: MIT */

/* The methods by which a tool's bytes reach a plugin, and come back. */

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/capability/crew.h"
#include "daemon/methods.h"

/* Parcels take room on the disk, so only a tool that may use a capability has any. */
static SbParcels *
get_parcels (SbDaemon *daemon, SbCall *call, GError **error)
{
  g_autofree char *method = sb_json_get_string (sb_call_get_params (call), "for");
  SbCaller *caller = sb_call_get_caller (call);

  return sb_bus_check_capability (daemon->bus, caller, method, error)
             ? sb_crew_get_parcels (sb_caller_get_crew (caller))
             : NULL;
}

gboolean
sb_method_parcels_append (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                          GError **error)
{
  SbParcels *parcels = get_parcels (daemon, call, error);
  SbAccess *access =
      parcels != NULL ? sb_daemon_get_access (daemon, sb_call_get_caller (call), error) : NULL;
  gint64 id = sb_json_to_int (sb_json_get (params, "id"), 0);
  gsize length;
  gconstpointer data = sb_call_get_data (call, &length);

  if (access == NULL || !sb_parcels_append (parcels, daemon->tree, &id, data, length, error))
    return FALSE;

  sb_access_note_passing (access, data, length);
  sb_json_add_int (out, "id", id);
  return TRUE;
}

gboolean
sb_method_parcels_take (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  SbParcels *parcels = get_parcels (daemon, call, error);
  gint64 id = sb_json_to_int (sb_json_get (params, "id"), 0);
  g_autoptr (SbStaged) parcel = parcels != NULL ? sb_parcels_take (parcels, id, error) : NULL;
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
