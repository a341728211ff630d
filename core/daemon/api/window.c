/* SPDX-License-Identifier: MIT */

/* A capability's window on the user's screen. Its sandbox belongs to no run, and no worker can call
 * it. Only the user can open one. */

#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/capability/session-plugin.h"

typedef struct
{
  SbCall *call;
  SbCaller *caller; /* of the plugin's own calls */
  SbSessionPlugin *plugin;
  SbCall *inner;
} Window;

static void
close_window (Window *window, SbJson result, const GError *error)
{
  g_clear_pointer (&window->inner, sb_call_abandon);
  sb_call_answer (window->call, result, error);
  sb_session_plugin_free (window->plugin);
  g_cancellable_cancel (window->caller->gone);
  sb_caller_unref (window->caller);
  g_free (window);
}

static void
on_ended (const GError *reason, gpointer window)
{
  close_window (window, SB_JSON_NONE, reason);
}

static void
on_cancelled (void *window)
{
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "Nothing was changed.");

  on_ended (error, window);
}

static void
on_done (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Window *window = user_data;
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = sb_error_from_failure (failure);

  window->inner = NULL;
  sb_json_add (out, "data", sb_message_json (result));
  sb_json_open (out, "receipt", '{');
  sb_receipt_write (window->caller->receipt, out);
  sb_json_close (out, '}');
  close_window (window, sb_json_finish (out), error);
}

static SbSessionPlugin *
start_plugin (SbPlugin *plugin, SbJson given, Window *window, GError **error)
{
  g_autofree char *wayland_socket = sb_json_get_string (given, "waylandSocket");
  g_autofree char *x11_socket = sb_json_get_string (given, "x11Socket");
  g_autofree char *x11_authority = sb_json_get_string (given, "x11Authority");
  SbDisplay display = { wayland_socket, x11_socket, x11_authority };

  if (wayland_socket == NULL && x11_socket == NULL)
    {
      sb_fail_for (error, SB_REASON ("no-display"), SB_ERROR_INVALID_ARGUMENTS,
                   "The display has no socket.");
      return NULL;
    }

  return sb_session_plugin_new (plugin, &display, on_ended, window, error);
}

static gboolean
plugins_open_window (SbPlugins *plugins, SbCall *call, SbJson params, GError **error)
{
  static const sunaba_listener listener = { .done = on_done };
  g_autofree char *role = sb_json_get_string (params, "role");
  SbPlugin *plugin = sb_plugins_find_role (plugins, role);
  sunaba_message options = sb_message (sb_json_get (params, "options"), -1);
  g_autofree Window *window = g_new0 (Window, 1);
  g_autoptr (SbGrant) grant = NULL;
  g_autofree char *method = NULL;

  if (plugin == NULL || !plugin->is_session_plugin)
    return sb_fail_for (error, SB_REASON ("part-missing"), SB_ERROR_NOT_FOUND,
                        "No installed plugin has the role %s. " SB_MISSING_PLUGIN_ADVICE, role);
  if (!sb_config_refresh (plugins->env.config, error) ||
      (grant = sb_grant_new_for_service (sb_json_get (params, "permissions"), error)) == NULL ||
      (window->plugin = start_plugin (plugin, sb_json_get (params, "display"), window, error)) ==
          NULL)
    return FALSE;

  method = sb_json_get_string (sb_plugin_get (plugin, "roles"), role);
  window->call = call;
  window->caller = sb_caller_new (SB_CALLER_SESSION);
  sb_caller_grant (window->caller, grant);
  sb_session_plugin_serve (window->plugin, window->caller);
  window->inner =
      sb_bus_call (plugins->env.bus, window->caller, method, &options, &listener, window);
  sb_call_on_cancel (call, on_cancelled, g_steal_pointer (&window));
  return TRUE;
}

const SbMethod sb_api_window[] = {
  { "plugins.open-window", SB_SLOW, G_CALLBACK (plugins_open_window) },
  { NULL },
};
