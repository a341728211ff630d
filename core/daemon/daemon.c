/* SPDX-License-Identifier: MIT */

#include "daemon/daemon.h"

#include <glib-unix.h>

#include "base/cleanup.h"
#include "base/places.h"
#include "daemon/broadcast.h"
#include "daemon/changes.h"
#include "daemon/housekeeping.h"
#include "daemon/methods.h"
#include "daemon/plugin.h"
#include "daemon/run.h"
#include "daemon/server.h"
#include "files/journal.h"

/* Long enough that commands in a script find the same daemon. */
#define IDLE_EXIT_MS 5000
#define WIND_DOWN_MS 2000

static void
on_idle (gpointer user_data)
{
  SbDaemon *daemon = user_data;

  daemon->stopping = !sb_history_is_behind (daemon->history);
  daemon->idle_timer = daemon->stopping ? 0 : g_timeout_add_once (IDLE_EXIT_MS, on_idle, daemon);
}

void
sb_daemon_hold (SbDaemon *daemon)
{
  daemon->n_holds++;
  sb_clear_source (&daemon->idle_timer);
}

void
sb_daemon_release (SbDaemon *daemon)
{
  if (--daemon->n_holds == 0 && daemon->on_demand)
    daemon->idle_timer = g_timeout_add_once (IDLE_EXIT_MS, on_idle, daemon);
}

SbTree *
sb_daemon_get_tree (SbDaemon *daemon, GError **error)
{
  g_autoptr (GError) problem = NULL;

  /* Entries that stay open are closed by the next change to their paths, or by undo. */
  if (daemon->tree == NULL && sb_config_refresh (daemon->config, error) &&
      (daemon->tree =
           sb_tree_open (daemon->config, daemon->store, daemon->data_folder_fd, error)) != NULL &&
      !sb_journal_recover (daemon->tree, &problem))
    g_message ("Cannot complete the record of interrupted tasks: %s", problem->message);

  return daemon->tree;
}

SbAccess *
sb_daemon_get_access (SbDaemon *daemon, SbCaller *caller, GError **error)
{
  SbTree *tree = sb_daemon_get_tree (daemon, error);

  if (tree == NULL)
    return NULL;

  if (caller->files == NULL && caller->run != NULL)
    {
      caller->files = sb_access_new (tree, sb_run_get_task (caller->run).id, caller->receipt);
      sb_access_confine (caller->files, caller->grant->domains[0] != NULL);
      sb_access_watch_secrets (caller->files, sb_run_get_task (caller->run).tool,
                               sb_run_get_mask (caller->run));
    }
  else if (caller->files == NULL)
    caller->files = sb_access_new (tree, NULL, NULL);

  return caller->files;
}

void
sb_daemon_hide_own_folders (SbDaemon *daemon, SbLauncher *launcher)
{
  g_autofree char *plugins = sb_part_path ("plugins");
  g_autofree char *data = sb_data_path (NULL);

  sb_launcher_hide (launcher, plugins);
  sb_launcher_hide (launcher, data);
  if (daemon->tree != NULL && !g_str_has_prefix (daemon->tree->root_path, data))
    sb_launcher_hide (launcher, daemon->tree->root_path);
}

void
sb_daemon_call_role (SbDaemon *daemon, const char *role, SbJson params,
                     const sunaba_listener *listener, gpointer user_data)
{
  sunaba_message message = sb_message (params, -1);

  sb_bus_call (daemon->bus, daemon->self, sb_bus_find_role (daemon->bus, role), &message, listener,
               user_data);
}

static void
describe_file (GString *out, const char *path)
{
  struct stat st;

  if (stat (path, &st) == 0)
    g_string_append_printf (out, "%ju:%jd.%ld ", (uintmax_t) st.st_ino,
                            (intmax_t) st.st_mtim.tv_sec, st.st_mtim.tv_nsec);
}

static char *
describe_installation (SbDaemon *daemon)
{
  g_autofree char *program = sb_program_path ("sunabad");
  g_autofree char *image = sb_part_path ("sunaba-worker.image");
  g_autofree char *plugins = sb_part_path ("plugins");
  GString *out = g_string_new (NULL);

  describe_file (out, program);
  describe_file (out, plugins);
  describe_file (out, image);
  for (guint i = 0; i < daemon->plugins->len; i++)
    {
      const SbPlugin *plugin = daemon->plugins->pdata[i];
      g_autofree char *module = sb_plugin_get_module_path (plugin);

      if (plugin->is_bundled)
        describe_file (out, module);
    }

  return g_string_free (out, FALSE);
}

gboolean
sb_daemon_is_outdated (SbDaemon *daemon)
{
  g_autofree char *now = describe_installation (daemon);

  return !g_str_equal (now, daemon->installation);
}

SbDaemon *
sb_daemon_new (int data_folder_fd, gboolean on_demand, GError **error)
{
  g_autoptr (SbDaemon) daemon = g_new0 (SbDaemon, 1);
  g_autofree char *config_path = sb_config_path ();
  g_autofree char *database = sb_data_path ("sunaba.db");
  g_autofree char *worker = sb_part_path ("sunaba-worker");
  g_autofree char *image = sb_part_path ("sunaba-worker.image");
  daemon->on_demand = on_demand;
  daemon->data_folder_fd = data_folder_fd;
  daemon->self = sb_caller_new (SB_CALLER_SERVICE);
  daemon->bus = sb_bus_new (sb_changes_note, daemon);
  daemon->config = sb_config_new (config_path);
  daemon->queue = sb_queue_new (daemon->config);
  daemon->runs = g_hash_table_new (g_str_hash, g_str_equal);
  daemon->sandboxes = g_hash_table_new (g_str_hash, g_str_equal);
  daemon->plugins = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_plugin_free);
  daemon->removed_plugins = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_plugin_free);

  /* The first workers start while the rest is set up. */
  daemon->pool = sb_pool_new (sb_launcher_new (worker, image));

  daemon->store = sb_store_open (database, error);
  if (daemon->store == NULL || (daemon->history = sb_history_new (daemon->store, error)) == NULL)
    return NULL;

  sb_methods_register (daemon);
  sb_plugins_find (daemon);
  daemon->installation = describe_installation (daemon);

  sb_housekeeping_start (daemon);
  daemon->server = sb_server_new (daemon, data_folder_fd, error);
  return daemon->server != NULL ? g_steal_pointer (&daemon) : NULL;
}

static gboolean
on_signal (gpointer user_data)
{
  SbDaemon *daemon = user_data;

  daemon->stopping = TRUE;
  return G_SOURCE_CONTINUE;
}

void
sb_daemon_run (SbDaemon *daemon)
{
  guint terminate = g_unix_signal_add (SIGTERM, on_signal, daemon);
  guint interrupt = g_unix_signal_add (SIGINT, on_signal, daemon);

  /* Starts the idle timer, in case the client that started us never comes. */
  sb_daemon_hold (daemon);
  sb_daemon_release (daemon);

  sb_broadcast (daemon, "start", sb_json_of ("{}"), NULL, NULL);

  while (!daemon->stopping)
    g_main_context_iteration (NULL, TRUE);

  g_source_remove (terminate);
  g_source_remove (interrupt);
}

static void
on_wind_down_timeout (gpointer user_data)
{
  guint *timer = user_data;

  *timer = 0;
}

/* Lets the calls that were cancelled end. */
static void
wind_down (SbDaemon *daemon)
{
  guint timer = g_timeout_add_once (WIND_DOWN_MS, on_wind_down_timeout, &timer);

  while ((sb_bus_count_calls (daemon->bus) > 0 || daemon->vault_jobs.length > 0) && timer != 0)
    g_main_context_iteration (NULL, TRUE);

  sb_clear_source (&timer);
}

void
sb_daemon_free (SbDaemon *daemon)
{
  /* The runs go first, so that clients still get their replies. */
  sb_runs_interrupt (daemon);
  g_clear_pointer (&daemon->server, sb_server_free);
  sb_broadcast (daemon, "stop", sb_json_of ("{}"), NULL, NULL);
  wind_down (daemon);

  sb_clear_source (&daemon->idle_timer);
  sb_clear_source (&daemon->housekeeping);
  sb_caller_unref (daemon->self);
  g_clear_pointer (&daemon->tree, sb_tree_free);
  g_hash_table_unref (daemon->sandboxes);
  g_hash_table_unref (daemon->runs);
  g_clear_pointer (&daemon->history, sb_history_free);
  g_clear_pointer (&daemon->store, sb_store_free);
  g_ptr_array_unref (daemon->plugins);
  g_ptr_array_unref (daemon->removed_plugins);
  g_free (daemon->capabilities);
  sb_pool_free (daemon->pool);
  sb_queue_free (daemon->queue);
  sb_config_free (daemon->config);
  sb_bus_free (daemon->bus);
  g_free (daemon->installation);
  g_free (daemon);
}
