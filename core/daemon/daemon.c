/* SPDX-License-Identifier: MIT */

#include "daemon/daemon.h"

#include <glib-unix.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/places.h"
#include "build-config.h"
#include "daemon/api/api.h"
#include "daemon/api/waiting.h"
#include "daemon/bus/server.h"
#include "daemon/capability/job.h"
#include "daemon/capability/spares.h"
#include "daemon/housekeeping.h"
#include "daemon/loader/broadcast.h"
#include "files/apply.h"
#include "files/fiber.h"

/* Long enough for an account's new token to arrive, which could not be had again. */
#define WIND_DOWN_MS 8000

struct SbDaemon
{
  SbLifetime lifetime;
  SbVault vault;
  SbTrust trust;
  SbRunner runner;
  SbHerald herald;
  SbServer *server;
  GPtrArray *bindings;
  char *installation; /* tells when our files have been replaced */
};

static void
describe_file (GString *out, const char *path)
{
  struct stat st;

  if (stat (path, &st) == 0)
    g_string_append_printf (out, "%ju:%jd.%ld ", (uintmax_t) st.st_ino,
                            (intmax_t) st.st_mtim.tv_sec, st.st_mtim.tv_nsec);
}

static char *
describe_installation (const SbPlugins *plugins)
{
  g_autofree char *program = sb_program_path ("sunabad");
  g_autofree char *image = sb_part_path ("sunaba-worker.image");
  g_autofree char *folder = sb_part_path ("plugins");
  GString *out = g_string_new (NULL);

  describe_file (out, program);
  describe_file (out, folder);
  describe_file (out, image);
  for (guint i = 0; i < plugins->all->len; i++)
    {
      const SbPlugin *plugin = plugins->all->pdata[i];
      g_autofree char *module = sb_plugin_get_module_path (plugin);

      if (plugin->is_bundled)
        describe_file (out, module);
    }

  return g_string_free (out, FALSE);
}

static gboolean
daemon_hello (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *installation = describe_installation (daemon->trust.plugins);
  g_autoptr (GError) problem = NULL;

  sb_json_add_string (out, "version", SB_VERSION);
  sb_json_add_int (out, "pid", getpid ());
  sb_json_add_boolean (out, "outdated", !g_str_equal (installation, daemon->installation));
  if (!sb_config_refresh (daemon->runner.config, &problem))
    sb_json_add_string (out, "configProblem", problem->message);
  return TRUE;
}

static gboolean
daemon_stop (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (sb_json_is_true (sb_json_get (params, "ifIdle")) &&
      !(daemon->lifetime.on_demand && sb_queue_is_empty (daemon->runner.engine.queue)))
    return sb_fail (error, SB_ERROR_BUSY, "The daemon has work, or was started by hand.");

  daemon->lifetime.is_stopping = TRUE;
  return TRUE;
}

static gboolean
bus_describe (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_open (out, "methods", '[');
  sb_bus_describe (daemon->runner.bus, sb_call_get_caller (call), out);
  sb_json_close (out, ']');
  return TRUE;
}

static void
implement_methods (SbDaemon *daemon)
{
  static const SbMethod own[] = {
    { "daemon.hello", SB_QUICK, G_CALLBACK (daemon_hello) },
    { "daemon.stop", SB_QUICK, G_CALLBACK (daemon_stop) },
    { "bus.describe", SB_QUICK, G_CALLBACK (bus_describe) },
    { NULL },
  };
  SbRunner *runner = &daemon->runner;
  SbPlugins *plugins = runner->engine.plugins;
  const struct
  {
    const SbMethod *table;
    gpointer part;
  } tables[] = {
    { own, daemon },
    { sb_api_files, runner->tree },
    { sb_api_locks, runner->tree },
    { sb_api_tree, runner->tree },
    { sb_api_blobs, runner->tree },
    { sb_api_returned, runner->tree },
    { sb_api_config, plugins },
    { sb_api_plugins, plugins },
    { sb_api_roles, plugins },
    { sb_api_window, plugins },
    { sb_api_state, &daemon->vault },
    { sb_api_cookies, &daemon->vault },
    { sb_api_approval, &daemon->trust },
    { sb_api_accounts, &daemon->trust },
    { sb_api_uses, &daemon->trust },
    { sb_api_standing, runner },
    { sb_api_runs, runner },
    { sb_api_history, runner },
    { sb_api_questions, runner },
    { sb_api_tools, runner },
    { sb_api_listing, runner },
    { sb_api_calls, runner },
    { sb_api_settings, runner },
    { sb_api_undo, runner },
    { sb_api_survey, runner },
    { sb_api_apply, runner },
    { sb_api_unattended, runner },
    { sb_api_waiting, &daemon->herald },
  };

  daemon->bindings = g_ptr_array_new_with_free_func (g_free);
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    g_ptr_array_add (daemon->bindings,
                     sb_api_implement (runner->bus, tables[i].table, tables[i].part));
}

SbDaemon *
sb_daemon_new (int data_folder_fd, gboolean on_demand, GError **error)
{
  g_autoptr (SbDaemon) daemon = g_new0 (SbDaemon, 1);
  g_autofree char *config_path = sb_config_path ();
  g_autofree char *database = sb_data_path ("sunaba.db");
  g_autofree char *worker = sb_part_path ("sunaba-worker");
  g_autofree char *image = sb_part_path ("sunaba-worker.image");
  SbRunner *runner = &daemon->runner;

  daemon->lifetime.on_demand = on_demand;
  runner->lifetime = &daemon->lifetime;
  runner->trust = &daemon->trust;
  runner->bus = sb_bus_new ();
  runner->config = sb_config_new (config_path);
  runner->runs = g_hash_table_new (g_str_hash, g_str_equal);
  runner->sandboxes = g_hash_table_new (g_str_hash, g_str_equal);
  runner->engine.queue = sb_queue_new (runner->config);

  /* The first workers start while the rest is set up. */
  runner->engine.pool = sb_pool_new (worker, image);
  if ((runner->store = sb_store_open (database, error)) == NULL ||
      (runner->history = sb_history_new (runner->store, error)) == NULL)
    return NULL;

  runner->tree = sb_tree_new (runner->config, runner->store, data_folder_fd, sb_history_get_facts,
                              runner->history);
  sb_api_declare (runner->bus, runner->config);
  runner->engine.plugins = sb_plugins_new (
      &(SbPluginEnv){ runner->bus, runner->config, runner->lifetime, runner->tree }, sb_job_start);
  daemon->vault = (SbVault){ runner->store, runner->bus };
  daemon->trust =
      (SbTrust){ runner->store, runner->config, runner->engine.plugins, &daemon->vault };
  daemon->installation = describe_installation (runner->engine.plugins);
  implement_methods (daemon);
  sb_herald_start (&daemon->herald, runner);

  /* No client is to see half of an apply. */
  if (!sb_apply_recover (runner->tree, error))
    return NULL;

  sb_housekeeping_start (runner);

  daemon->server = sb_server_new (runner->bus, runner->lifetime, data_folder_fd, error);
  return daemon->server != NULL ? g_steal_pointer (&daemon) : NULL;
}

static gboolean
on_signal (gpointer lifetime)
{
  ((SbLifetime *) lifetime)->is_stopping = TRUE;
  return G_SOURCE_CONTINUE;
}

void
sb_daemon_run (SbDaemon *daemon)
{
  SbLifetime *lifetime = &daemon->lifetime;
  guint terminate = g_unix_signal_add (SIGTERM, on_signal, lifetime);
  guint interrupt = g_unix_signal_add (SIGINT, on_signal, lifetime);

  /* Starts the idle timer, in case the client that started us never comes. */
  sb_lifetime_hold (lifetime);
  sb_lifetime_release (lifetime);

  sb_broadcast (daemon->trust.plugins, "start", sb_json_of ("{}"), NULL, NULL);
  while (!lifetime->is_stopping &&
         (!lifetime->is_idle || sb_history_is_behind (daemon->runner.history)))
    g_main_context_iteration (NULL, TRUE);

  lifetime->is_stopping = TRUE;
  g_source_remove (terminate);
  g_source_remove (interrupt);
}

/* Work on files is never cut short. */
static void
wait_for_files (void)
{
  while (!sb_fiber_is_idle ())
    g_main_context_iteration (NULL, TRUE);
}

static void
on_wind_down_timeout (gpointer timer)
{
  *(guint *) timer = 0;
}

/* The runs go first, so that clients still get their replies. Then the calls that were cancelled
 * get a moment to end. */
static void
wind_down (SbDaemon *daemon)
{
  SbRunner *runner = &daemon->runner;
  guint timer;

  do
    {
      sb_runs_interrupt (runner);
      wait_for_files ();
    }
  while (g_hash_table_size (runner->runs) > 0);

  g_clear_pointer (&daemon->server, sb_server_free);
  sb_broadcast (runner->engine.plugins, "stop", sb_json_of ("{}"), NULL, NULL);
  timer = g_timeout_add_once (WIND_DOWN_MS, on_wind_down_timeout, &timer);
  while ((sb_bus_count_calls (runner->bus) > 0 || daemon->vault.jobs.length > 0) && timer != 0)
    g_main_context_iteration (NULL, TRUE);

  sb_clear_source (&timer);
  wait_for_files ();
}

void
sb_daemon_free (SbDaemon *daemon)
{
  SbRunner *runner = &daemon->runner;

  if (runner->engine.plugins != NULL)
    wind_down (daemon);

  sb_herald_stop (&daemon->herald);
  sb_spares_clear ();
  sb_housekeeping_stop ();
  sb_clear_source (&daemon->lifetime.idle_timer);
  g_clear_pointer (&runner->tree, sb_tree_free);
  g_hash_table_unref (runner->sandboxes);
  g_hash_table_unref (runner->runs);
  g_clear_pointer (&runner->history, sb_history_free);
  g_clear_pointer (&runner->store, sb_store_free);
  g_clear_pointer (&runner->engine.plugins, sb_plugins_free);
  sb_pool_free (runner->engine.pool);
  sb_queue_free (runner->engine.queue);
  sb_config_free (runner->config);
  sb_bus_free (runner->bus);
  g_clear_pointer (&daemon->bindings, g_ptr_array_unref);
  g_free (daemon->installation);
  g_free (daemon);
}
