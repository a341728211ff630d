/* SPDX-License-Identifier: MIT */

/* The methods that install, show and remove tools. */

#include <string.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/methods.h"
#include "daemon/session.h"
#include "daemon/tools.h"

#define INSTALL_TIMEOUT_MS 10000
#define PAGE_TOOLS 50
#define PAGE_BYTES (30 * SB_KIB)

/* Reading a tool's metadata means running its top-level code, in a sandbox. */
typedef struct
{
  SbDaemon *daemon;
  SbCall *call;
  GBytes *source;
  SbTicket ticket;
  SbSession *session;
} Install;

static void
install_free (Install *install)
{
  g_clear_pointer (&install->session, sb_session_free);
  sb_queue_leave (install->daemon->queue, &install->ticket);
  g_bytes_unref (install->source);
  g_free (install);
}

static void
on_install_failed (const GError *error, gpointer user_data)
{
  Install *install = user_data;
  sunaba_error reply = { sb_error_code (error), error->message };

  if (g_error_matches (error, SB_ERROR, SB_ERROR_TOOL_ERROR))
    reply.code = "invalid_tool";
  else if (g_error_matches (error, SB_ERROR, SB_ERROR_TIMEOUT))
    reply.message = "The tool's top-level code ran for over 10 s. Move the work into main().";

  sb_call_finish (install->call, NULL, &reply);
  install_free (install);
}

static gboolean
store_tool (Install *install, SbJson exported, GString *out, GError **error)
{
  g_autoptr (SbMetadata) metadata = sb_metadata_new (exported, NULL, error);
  SbTool tool;

  if (metadata == NULL)
    return FALSE;
  if (metadata->name == NULL)
    return sb_fail (
        error, SB_ERROR_INVALID_TOOL,
        "To be installed, a tool needs a name: export const metadata = { name: \"my_tool\" };");
  if (sb_bus_has_tool (install->daemon->bus, metadata->name))
    return sb_fail (error, SB_ERROR_INVALID_TOOL,
                    "metadata.name \"%s\" is a built-in tool's name. Choose another.",
                    metadata->name);

  tool = (SbTool){ metadata->name, 0, sb_json_of (metadata->json),
                   sb_json_of_bytes (install->source) };
  if (!sb_tools_add (install->daemon->store, &tool, error))
    return FALSE;

  sb_json_add_string (out, "name", tool.name);
  sb_json_add_int (out, "version", tool.version);
  sb_grant_write (metadata->grant, out, "permissions");
  sb_json_open (out, "missingSettings", '[');
  sb_json_add_members (out,
                       sb_json_get (sb_json_get (tool.metadata, "settingsSchema"), "required"));
  sb_json_close (out, ']');
  return TRUE;
}

static void
on_install_loaded (SbJson exported, gpointer user_data)
{
  Install *install = user_data;
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  if (!store_tool (install, exported, out, &error))
    {
      on_install_failed (error, install);
      return;
    }

  sb_json_close (out, '}');
  sb_call_return (install->call, sb_json_of_string (out));
  install_free (install);
}

static void
on_install_turn (gpointer user_data)
{
  static const SbScriptHandlers handlers = { .loaded = on_install_loaded,
                                             .failed = on_install_failed };
  Install *install = user_data;
  g_autoptr (SbCaller) caller = sb_caller_new (SB_CALLER_SESSION);
  g_autoptr (GError) error = NULL;
  SbScript script = { install->source, TRUE, sb_limits_default (), caller };

  script.limits.timeout_ms = INSTALL_TIMEOUT_MS;
  install->session = sb_session_new (install->daemon, &error);
  if (install->session == NULL ||
      !sb_session_load (install->session, &script, &handlers, install, &error))
    on_install_failed (error, install);
}

static void
on_install_cancelled (void *user_data)
{
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "Nothing was installed.");

  on_install_failed (error, user_data);
}

gboolean
sb_method_tools_install (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  SbJson source = sb_json_get (params, "content");
  Install *install;

  if (!sb_session_check_source (source, error) ||
      !sb_queue_check_room (daemon->queue, source.length, error))
    return FALSE;

  install = g_new0 (Install, 1);
  install->daemon = daemon;
  install->call = call;
  install->source = sb_call_keep (call, source);
  install->ticket = (SbTicket){ .start = on_install_turn,
                                .user_data = install,
                                .memory_mb = sb_limits_default ().memory_mb,
                                .argument_bytes = source.length };
  sb_call_on_cancel (call, on_install_cancelled, install);
  sb_queue_enter (daemon->queue, &install->ticket);
  return TRUE;
}

gboolean
sb_method_tools_uninstall (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                           GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");

  sb_json_add_string (out, "name", name);
  return sb_tools_remove (daemon->store, name, error);
}

gboolean
sb_method_tools_rollback (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                          GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  gint64 version;

  if (!sb_tools_roll_back (daemon->store, name, &version, error))
    return FALSE;

  sb_json_add_string (out, "name", name);
  sb_json_add_int (out, "version", version);
  return TRUE;
}

static void
write_identity (const SbTool *tool, GString *out)
{
  g_autoptr (SbGrant) grant = sb_grant_new (tool->metadata, NULL);

  sb_json_add_string (out, "name", tool->name);
  sb_json_add_int (out, "version", tool->version);
  if (grant != NULL)
    sb_grant_write (grant, out, "permissions");
}

gboolean
sb_method_tools_get (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbTool tool;
  g_autoptr (SbQuery) query = sb_tools_find (daemon->store, name, &tool, error);

  if (query == NULL)
    return FALSE;

  write_identity (&tool, out);
  sb_json_open (out, "versions", '[');
  sb_tools_write_versions (daemon->store, name, out);
  sb_json_close (out, ']');
  sb_json_add (out, "metadata", tool.metadata);
  sb_json_add (out, "content", tool.source);
  return TRUE;
}

typedef struct
{
  GStrv words; /* of the query, folded */
  GString *out;
  guint n_tools;
  char *next;
} Listing;

static char *
fold (const char *text)
{
  g_autofree char *normal = g_utf8_normalize (text, -1, G_NORMALIZE_ALL_COMPOSE);

  return g_utf8_casefold (normal, -1);
}

static gboolean
matches (const Listing *listing, const SbTool *tool)
{
  g_autofree char *description = sb_json_get_string (tool->metadata, "description");
  g_autofree char *text = g_strjoin (" ", tool->name, description, NULL);
  g_autofree char *folded = fold (text);

  for (char **word = listing->words; *word != NULL; word++)
    if (strstr (folded, *word) == NULL)
      return FALSE;

  return TRUE;
}

static gboolean
list_tool (const SbTool *tool, gpointer user_data)
{
  Listing *listing = user_data;
  GString *out = listing->out;
  SbJson description, schema;

  if (!matches (listing, tool))
    return TRUE;

  if (listing->n_tools++ == PAGE_TOOLS || out->len > PAGE_BYTES)
    {
      listing->next = g_strdup (tool->name);
      return FALSE;
    }

  sb_json_unpack (tool->metadata, "description", &description, "inputSchema", &schema, NULL);
  sb_json_open (out, NULL, '{');
  write_identity (tool, out);
  sb_json_add (out, "description", description);
  sb_json_open (out, "inputSchema", '{');
  if (sb_json_get (schema, "type").text == NULL)
    sb_json_add_string (out, "type", "object");
  sb_json_add_members (out, schema);
  sb_json_close (out, '}');
  sb_json_close (out, '}');
  return TRUE;
}

gboolean
sb_method_tools_list (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *query = sb_json_get_string (params, "query");
  g_autofree char *cursor = sb_json_get_string (params, "cursor");
  g_autofree char *folded = fold (query != NULL ? query : "");
  g_auto (GStrv) words = g_strsplit (folded, " ", -1);
  Listing listing = { .words = words, .out = out };
  gboolean ok;

  sb_json_open (out, "tools", '[');
  ok = sb_tools_list (daemon->store, cursor != NULL ? cursor : "", list_tool, &listing, error);
  sb_json_close (out, ']');
  sb_json_add_string (out, "nextCursor", listing.next);
  g_free (listing.next);
  return ok;
}
