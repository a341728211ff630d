/* SPDX-License-Identifier: MIT */

#include "daemon/methods.h"

#include "base/json-writer.h"
#include "daemon/resources.h"

static const struct
{
  const char *name;
  SbQuickMethod *quick;
  SbSlowMethod *slow;
} methods[] = {
  { "approvals.answer", .quick = sb_method_approvals_answer },
  { "approvals.deny", .quick = sb_method_approvals_deny },
  { "approvals.describe", .quick = sb_method_approvals_describe },
  { "approvals.grant", .quick = sb_method_approvals_grant },
  { "approvals.list", .quick = sb_method_approvals_list },
  { "bus.describe", .quick = sb_method_bus_describe },
  { "changes.watch", .slow = sb_method_changes_watch },
  { "config.get", .quick = sb_method_config_get },
  { "config.list", .quick = sb_method_config_list },
  { "config.set", .slow = sb_method_config_set },
  { "daemon.hello", .quick = sb_method_daemon_hello },
  { "daemon.stop", .quick = sb_method_daemon_stop },
  { "doctor.check", .slow = sb_method_doctor_check },
  { "files.reopen", .slow = sb_method_files_reopen },
  { "files.adjust", .quick = sb_method_files_adjust },
  { "files.begin-task", .quick = sb_method_files_begin_task },
  { "files.close", .quick = sb_method_files_close },
  { "files.end-task", .quick = sb_method_files_end_task },
  { "files.list", .quick = sb_method_files_list },
  { "files.mkdir", .quick = sb_method_files_mkdir },
  { "files.open", .slow = sb_method_files_open },
  { "files.purge", .quick = sb_method_files_purge },
  { "files.put", .quick = sb_method_files_put },
  { "files.read", .slow = sb_method_files_read },
  { "files.remove", .quick = sb_method_files_remove },
  { "files.rename", .quick = sb_method_files_rename },
  { "files.root", .quick = sb_method_files_root },
  { "files.share", .quick = sb_method_files_share },
  { "files.stat", .quick = sb_method_files_stat },
  { "files.upload", .slow = sb_method_files_upload },
  { "files.usage", .quick = sb_method_files_usage },
  { "files.view", .slow = sb_method_files_view },
  { "files.write", .quick = sb_method_files_write },
  { "guide.get", .quick = sb_method_guide_get },
  { "parcels.append", .quick = sb_method_parcels_append },
  { "parcels.take", .slow = sb_method_parcels_take },
  { "plugins.call-role", .slow = sb_method_plugins_call_role },
  { "plugins.check-id", .quick = sb_method_plugins_check_id },
  { "plugins.install", .slow = sb_method_plugins_install },
  { "plugins.list", .quick = sb_method_plugins_list },
  { "plugins.remove", .quick = sb_method_plugins_remove },
  { "runs.enqueue", .slow = sb_method_runs_enqueue },
  { "runs.eval", .slow = sb_method_runs_eval },
  { "runs.start", .slow = sb_method_runs_start },
  { "settings.describe", .quick = sb_method_settings_describe },
  { "settings.set", .slow = sb_method_settings_set },
  { "settings.unset", .slow = sb_method_settings_unset },
  { "settings.values", .slow = sb_method_settings_values },
  { "state.get", .slow = sb_method_state_get },
  { "state.set", .slow = sb_method_state_set },
  { "tasks.cancel", .quick = sb_method_tasks_cancel },
  { "tasks.list", .quick = sb_method_tasks_list },
  { "tasks.undo", .slow = sb_method_tasks_undo },
  { "tasks.wait", .slow = sb_method_tasks_wait },
  { "tools.get", .quick = sb_method_tools_get },
  { "tools.install", .slow = sb_method_tools_install },
  { "tools.list", .quick = sb_method_tools_list },
  { "tools.purge", .quick = sb_method_tools_purge },
  { "tools.rollback", .quick = sb_method_tools_rollback },
  { "tools.uninstall", .slow = sb_method_tools_uninstall },
  { "unattended.check", .slow = sb_method_unattended_check },
  { "unattended.check-arguments", .slow = sb_method_unattended_check_arguments },
  { "unattended.run", .slow = sb_method_unattended_run },
  { "vault.get", .slow = sb_method_vault_get },
  { "vault.keep-session", .slow = sb_method_vault_keep_session },
  { "vault.mask", .quick = sb_method_vault_mask },
  { "vault.set", .slow = sb_method_vault_set },
  { "vault.swap-session", .slow = sb_method_vault_swap_session },
};

static gboolean
answer_now (SbQuickMethod *method, SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  g_autoptr (GString) out = sb_json_new ('{');

  if (!method (daemon, call, params, out, error))
    return FALSE;

  sb_json_close (out, '}');
  sb_call_return (call, sb_json_of_string (out));
  return TRUE;
}

static void
invoke (SbCall *call, SbJson params, gpointer daemon)
{
  g_autoptr (GError) error = NULL;
  gsize i = 0;

  while (!g_str_equal (methods[i].name, sb_call_get_method (call)))
    {
      i++;
      g_assert (i < G_N_ELEMENTS (methods));
    }

  if (methods[i].slow != NULL ? !methods[i].slow (daemon, call, params, &error)
                              : !answer_now (methods[i].quick, daemon, call, params, &error))
    sb_call_return_error (call, error);
}

void
sb_methods_register (SbDaemon *daemon)
{
  SbJson descriptions, keys, entry;

  sb_json_unpack (sb_resource_json ("manifest.json"), "methods", &descriptions, "config", &keys,
                  NULL);
  for (SbJsonIter iter = sb_json_iter (descriptions); sb_json_next (&iter, NULL, &entry);)
    sb_bus_add_method (daemon->bus, entry, invoke, daemon, NULL);
  for (SbJsonIter iter = sb_json_iter (keys); sb_json_next (&iter, NULL, &entry);)
    sb_config_declare (daemon->config, entry);
}
