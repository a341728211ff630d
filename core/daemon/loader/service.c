/* SPDX-License-Identifier: MIT */

#include "daemon/loader/service.h"

#include <string.h>

#include "base/module.h"
#include "base/places.h"

static void
host_complete (sunaba_call *call, const sunaba_message *result)
{
  sb_call_finish (call, result, NULL);
}

static void
host_fail (sunaba_call *call, const sunaba_error *error)
{
  sb_call_finish (call, NULL, error);
}

static sunaba_call *
host_call (SbPlugin *plugin, sunaba_call *parent, const char *method, const sunaba_message *params,
           const sunaba_listener *listener, void *data)
{
  if (strchr (method, '.') == NULL)
    method = sb_bus_find_role (plugin->env->bus, method);
  if (parent != NULL)
    return sb_bus_call_under (parent, method, params, listener, data);

  return sb_bus_call (plugin->env->bus, plugin->caller, method, params, listener, data);
}

static void
host_log (SbPlugin *plugin, const char *text)
{
  g_message ("%s: %s", plugin->id, text);
}

static const char *
host_caller (sunaba_call *call)
{
  return sb_call_get_caller (call)->json;
}

static void
host_record (sunaba_call *call, const char *list, const char *subject)
{
  SbReceipt *receipt = sb_call_get_caller (call)->receipt;

  if (receipt != NULL)
    sb_receipt_record (receipt, list, subject);
}

static void
host_count_use (sunaba_call *call, const char *account, bool is_write)
{
  SbReceipt *receipt = sb_call_get_caller (call)->receipt;

  if (receipt != NULL)
    sb_receipt_count_use (receipt, account, is_write);
}

static const char *
host_config (SbPlugin *plugin, const char *key)
{
  return sb_config_get (plugin->env->config, key);
}

void
sb_service_announce_holding (SbPluginEnv *env)
{
  /* With a mistake in the configuration, a plugin that needs the daemon may not have started. */
  if (env->n_holding > 0 || sb_config_refresh (env->config, NULL))
    sb_bus_tell_role_now (
        env->bus, "held",
        sb_json_of (env->n_holding > 0 ? "{\"isHeld\":true}" : "{\"isHeld\":false}"));
}

static void
host_hold (SbPlugin *plugin, bool holds)
{
  if (holds == plugin->holds_daemon || plugin->env->lifetime->is_stopping)
    return;

  plugin->holds_daemon = holds;
  plugin->env->n_holding += holds ? 1 : -1;
  (holds ? sb_lifetime_hold : sb_lifetime_release) (plugin->env->lifetime);
  sb_service_announce_holding (plugin->env);
}

static const char *
host_state_folder (SbPlugin *plugin)
{
  g_autofree char *name = g_build_filename ("state", plugin->id, NULL);

  if (plugin->state_folder == NULL)
    plugin->state_folder = sb_data_path (name);

  g_mkdir_with_parents (plugin->state_folder, 0700);
  return plugin->state_folder;
}

static const sunaba_host host = {
  .size = sizeof (sunaba_host),
  .minor = SUNABA_ABI_MINOR,
  .complete = host_complete,
  .fail = host_fail,
  .emit = sb_call_emit,
  .on_cancel = sb_call_on_cancel,
  .call = host_call,
  .cancel = sb_call_cancel,
  .log = host_log,
  .caller = host_caller,
  .record = host_record,
  .config = host_config,
  .hold = host_hold,
  .state_folder = host_state_folder,
  .count_use = host_count_use,
};

gboolean
sb_service_load (SbPlugin *plugin, GError **error)
{
  if (plugin->table == NULL && plugin->failure == NULL)
    {
      g_autofree char *path = sb_plugin_get_module_path (plugin);

      plugin->table = sb_module_load (path, &host, plugin, &plugin->failure);
      g_prefix_error (&plugin->failure, "Cannot load the plugin %s: ", plugin->id);
    }

  if (plugin->failure != NULL)
    g_propagate_error (error, g_error_copy (plugin->failure));
  return plugin->failure == NULL;
}

void
sb_service_invoke (SbCall *call, SbJson params, gpointer user_data)
{
  SbPlugin *plugin = user_data;
  sunaba_message message = sb_message (params, sb_call_get_fd (call));
  g_autoptr (GError) error = NULL;

  message.data = sb_call_get_data (call, &message.data_length);
  host_record (call, "plugins", plugin->id);
  if (sb_service_load (plugin, &error))
    plugin->table->invoke (call, sb_call_get_method (call), &message);
  else
    sb_call_return_error (call, error);
}
