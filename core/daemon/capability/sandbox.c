/* SPDX-License-Identifier: MIT */

#include "daemon/capability/sandbox.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/places.h"
#include "daemon/capability/cache.h"
#include "daemon/capability/program.h"
#include "sandbox/family.h"
#include "sandbox/worker.h"

#define DEFAULT_MEMORY_MB 1024
#define TICK_MS 50
#define MAX_LOG_LINES 100
#define MAX_MESSAGE_CHARS 2000

/* The budget is for resident memory, which is polled. RLIMIT_DATA also counts
 * what threads only reserve, and so is no more than a backstop. */
#define RESERVED_MB(budget_mb) (2 * (budget_mb) + 2048)

/* Less in a whole window is only the ticking of a library's idle threads. */
#define IDLE_CPU_US (10 * G_TIME_SPAN_MILLISECOND)

struct SbSandbox
{
  SbPlugin *plugin;
  SbWorker *worker;
  const SbSandboxHandlers *handlers;
  gpointer user_data;
  guint memory_mb;
  char *cache; /* its path, or NULL */
  gboolean is_spare;
  gboolean is_loaded;
  guint n_log_lines;

  guint timer;
  gboolean is_busy;
  gint64 active_us; /* when it last showed life */
  gint64 active_cpu_us;
};

G_GNUC_PRINTF (3, 4) static void end (SbSandbox *sandbox, SbError code, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autoptr (GError) reason = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  sb_clear_source (&sandbox->timer);
  reason = g_error_new (
      SB_ERROR, code, sandbox->is_loaded ? "The plugin %s %s" : "Cannot load the plugin %s: it %s",
      sandbox->plugin->id, text);
  sandbox->handlers->ended (sandbox, reason, sandbox->user_data);
}

static void
end_for_memory (SbSandbox *sandbox)
{
  end (sandbox, SB_ERROR_MEMORY_LIMIT,
       "used more than its own %u MB, and was stopped. Give it a smaller input.",
       sandbox->memory_mb);
}

static void
on_tick (gpointer user_data)
{
  SbSandbox *sandbox = user_data;
  SbUse use = sb_family_get_use (sb_sandbox_get_pid (sandbox));
  guint window_s = sb_config_get_uint (sandbox->plugin->env->config, "limits.cpu-window-seconds");
  gint64 now_us = g_get_monotonic_time ();

  sandbox->timer = g_timeout_add_once (TICK_MS, on_tick, sandbox);
  if (!sandbox->is_busy || ABS (use.cpu_us - sandbox->active_cpu_us) > IDLE_CPU_US)
    {
      sandbox->active_us = now_us;
      sandbox->active_cpu_us = use.cpu_us;
    }

  if (use.anonymous_bytes + use.shared_bytes > sandbox->memory_mb * SB_MIB)
    end_for_memory (sandbox);
  else if (sandbox->cache != NULL && !sb_cache_check (sandbox->cache))
    end (sandbox, SB_ERROR_TOO_LARGE, "put over %d MB in its cache, which was emptied.",
         SB_CACHE_MB);
  else if (now_us - sandbox->active_us > window_s * G_TIME_SPAN_SECOND ||
           (!sandbox->is_loaded && use.cpu_us > window_s * G_TIME_SPAN_SECOND))
    end (sandbox, SB_ERROR_TIMEOUT, "hung for %u s, and was stopped.", window_s);
}

static void
on_ready (gpointer user_data)
{
  SbSandbox *sandbox = user_data;
  g_autoptr (GString) params = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  /* A browser reserves far more than it uses, and its session watches what it does use. */
  if (!sandbox->plugin->is_session_plugin &&
      !sb_worker_limit_memory (sandbox->worker, RESERVED_MB (sandbox->memory_mb), &error))
    {
      sandbox->handlers->ended (sandbox, error, sandbox->user_data);
      return;
    }

  sb_json_add (params, "module", sb_plugin_get (sandbox->plugin, "module"));

  /* A plugin of the user's might have patched its own code. */
  sb_json_add_boolean (params, "releasesPages", sandbox->is_spare && sandbox->plugin->is_bundled);
  sb_channel_send (sb_sandbox_get_channel (sandbox),
                   &(SbFrame){ SB_FRAME_CALL, 0, "load", sb_json_finish (params), -1 });
  sb_sandbox_set_busy (sandbox, TRUE);
  sandbox->timer = g_timeout_add_once (TICK_MS, on_tick, sandbox);
}

static void
on_loaded (SbSandbox *sandbox, const SbFrame *frame)
{
  g_autofree char *problem = sb_json_to_string (frame->body);
  g_autoptr (GError) error = NULL;

  if (frame->type == SB_FRAME_RESULT)
    {
      sandbox->is_loaded = TRUE;
      sandbox->is_busy = FALSE;
      if (sandbox->plugin->is_session_plugin)
        sb_clear_source (&sandbox->timer);
      sandbox->handlers->loaded (sandbox, sandbox->user_data);
      return;
    }

  sb_fail (&error, SB_ERROR_INTERNAL, "Cannot load the plugin %s: %s.", sandbox->plugin->id,
           problem != NULL ? problem : "it gave no reason");
  sandbox->handlers->ended (sandbox, error, sandbox->user_data);
}

static void
write_log (SbSandbox *sandbox, SbJson line)
{
  g_autofree char *start = sb_json_string_slice (line, 0, 1000);

  /* As JSON, so that it cannot forge a line. */
  if (start != NULL && sandbox->n_log_lines++ < MAX_LOG_LINES)
    g_message ("%s: %s", sandbox->plugin->id, start);
}

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  SbSandbox *sandbox = user_data;

  sandbox->active_us = g_get_monotonic_time ();
  if (frame->type == SB_FRAME_EVENT && g_str_equal (frame->name, "log"))
    write_log (sandbox, frame->body);
  else if (sandbox->is_loaded)
    sandbox->handlers->frame (sandbox, frame, sandbox->user_data);
  else
    on_loaded (sandbox, frame);
}

static void
on_ended (const GError *reason, gpointer user_data)
{
  SbSandbox *sandbox = user_data;

  if (g_error_matches (reason, SB_ERROR, SB_ERROR_MEMORY_LIMIT))
    end_for_memory (sandbox);
  else if (g_error_matches (reason, SB_ERROR, SB_ERROR_TOOL_ERROR))
    end (sandbox, SB_ERROR_TOOL_ERROR, "failed. %s", reason->message);
  else
    sandbox->handlers->ended (sandbox, reason, sandbox->user_data);
}

/* The plugins and the user's data may be installed inside a folder that a sandbox sees. */
static void
hide_own_folders (const SbTree *tree, SbLauncher *launcher)
{
  g_autofree char *plugins = sb_part_path ("plugins");
  g_autofree char *data = sb_data_path (NULL);

  sb_launcher_hide (launcher, plugins);
  sb_launcher_hide (launcher, data);
  if (tree->root_path != NULL && !g_str_has_prefix (tree->root_path, data))
    sb_launcher_hide (launcher, tree->root_path);
}

static guint
get_memory_mb (const SbPlugin *plugin)
{
  return sb_json_to_int (sb_plugin_get (plugin, "memoryMb"), DEFAULT_MEMORY_MB);
}

static SbLauncher *
new_launcher (SbPlugin *plugin)
{
  g_auto (GStrv) paths = sb_json_to_strv (sb_plugin_get (plugin, "systemPaths"));
  g_autofree char *program = sb_part_path ("sunaba-host");
  SbProfile profile = sb_json_equals (sb_plugin_get (plugin, "profile"), "browser")
                          ? SB_PROFILE_BROWSER
                          : SB_PROFILE_PARSER;
  SbLauncher *launcher = sb_launcher_new_for_plugin (
      program, profile, plugin->folder, (const char *const *) paths, get_memory_mb (plugin));

  hide_own_folders (plugin->env->tree, launcher);
  return launcher;
}

SbSandbox *
sb_sandbox_start (SbPlugin *plugin, SbExtras extras, const SbSandboxHandlers *handlers,
                  gpointer user_data, GError **error)
{
  static const SbWorkerHandlers worker_handlers = { on_ready, on_frame, on_ended };
  g_autoptr (SbLauncher) launcher = new_launcher (plugin);
  g_autofree char *cache = extras.with_cache ? sb_cache_make (plugin->id) : NULL;
  SbWorker *worker;
  SbSandbox *sandbox;

  if (cache != NULL)
    sb_launcher_add_cache (launcher, cache);
  if (extras.display != NULL)
    sb_launcher_add_display (launcher, extras.display);
  if (!sb_program_mount (
          plugin, sb_plugin_get (plugin, extras.display != NULL ? "windowProgram" : "program"),
          launcher, error) ||
      (worker = sb_worker_start (launcher, error)) == NULL)
    return NULL;

  sandbox = g_new (SbSandbox, 1);
  *sandbox = (SbSandbox){
    plugin,         worker, handlers, user_data, get_memory_mb (plugin), g_steal_pointer (&cache),
    extras.is_spare
  };
  sb_worker_set_handlers (worker, &worker_handlers, sandbox);
  return sandbox;
}

void
sb_sandbox_free (SbSandbox *sandbox)
{
  sb_clear_source (&sandbox->timer);
  sb_worker_free (sandbox->worker);
  g_free (sandbox->cache);
  g_free (sandbox);
}

char *
sb_sandbox_get_stamp (SbPlugin *plugin)
{
  g_autoptr (SbLauncher) launcher = new_launcher (plugin);
  g_autofree char *module = sb_plugin_get_module_path (plugin);

  return sb_program_mount (plugin, sb_plugin_get (plugin, "program"), launcher, NULL)
             ? sb_launcher_get_stamp (launcher, module)
             : NULL;
}

void
sb_sandbox_set_handlers (SbSandbox *sandbox, const SbSandboxHandlers *handlers, gpointer user_data)
{
  sandbox->handlers = handlers;
  sandbox->user_data = user_data;
}

gboolean
sb_sandbox_is_loaded (SbSandbox *sandbox)
{
  return sandbox->is_loaded;
}

void
sb_sandbox_set_frozen (SbSandbox *sandbox, gboolean frozen)
{
  sb_family_set_frozen (sb_sandbox_get_pid (sandbox), frozen);
  sb_clear_source (&sandbox->timer);
  if (!frozen)
    sandbox->timer = g_timeout_add_once (TICK_MS, on_tick, sandbox);
}

SbChannel *
sb_sandbox_get_channel (SbSandbox *sandbox)
{
  return sb_worker_get_channel (sandbox->worker);
}

pid_t
sb_sandbox_get_pid (SbSandbox *sandbox)
{
  return sb_worker_get_pid (sandbox->worker);
}

SbPeer *
sb_sandbox_new_peer (SbSandbox *sandbox)
{
  SbPeer *peer = sb_peer_new (sandbox->plugin->env->bus, sb_sandbox_get_channel (sandbox));

  sb_peer_set_plugin (peer,
                      sb_json_is_true (sb_plugin_get (sandbox->plugin, "isRealInRehearsal"))
                          ? SB_FROM_UNREHEARSED_PLUGIN
                          : SB_FROM_PLUGIN,
                      sb_plugin_get (sandbox->plugin, "uses"));
  return peer;
}

void
sb_sandbox_invoke (SbSandbox *sandbox, guint32 id, SbCall *call, const char *method, SbJson options,
                   SbJson schema)
{
  g_autoptr (GString) params = sb_json_new ('{');
  SbFrame frame = { .type = SB_FRAME_CALL, .id = id, .name = "invoke", .fd = -1 };

  sb_json_add_string (params, "method", method);
  sb_json_add (params, "options", options);
  sb_json_add (params, "schema", schema);
  sb_json_add (params, "caller", sb_json_of (sb_call_get_caller (call)->json));
  frame.body = sb_json_finish (params);
  frame.data = sb_call_get_data (call, &frame.data_length);
  sb_channel_send (sb_sandbox_get_channel (sandbox), &frame);
}

/* A code that is none of ours becomes tool_error. */
GError *
sb_sandbox_read_error (const SbFrame *frame)
{
  g_autofree char *start = sb_json_string_slice (frame->body, 0, MAX_MESSAGE_CHARS);
  g_autofree char *message = sb_json_to_string (sb_json_of (start));
  GError *error = sb_error_new_from_code (frame->name, message != NULL ? message : "It failed.");

  if (error->domain == SB_ERROR)
    error->code = sb_error_from_code (frame->name, SB_ERROR_TOOL_ERROR);
  return error;
}

void
sb_sandbox_set_busy (SbSandbox *sandbox, gboolean is_busy)
{
  sandbox->is_busy = is_busy;
  sandbox->active_us = g_get_monotonic_time ();
}

typedef struct
{
  SbProbeFunc func;
  gpointer user_data;
} Probe;

static void
on_probe_ended (SbSandbox *sandbox, const GError *reason, gpointer user_data)
{
  g_autofree Probe *probe = user_data;
  SbPlugin *plugin = sandbox->plugin;

  sb_sandbox_free (sandbox);
  probe->func (plugin, reason, probe->user_data);
}

static void
on_probe_loaded (SbSandbox *sandbox, gpointer user_data)
{
  on_probe_ended (sandbox, NULL, user_data);
}

gboolean
sb_sandbox_probe (SbPlugin *plugin, SbProbeFunc func, gpointer user_data, GError **error)
{
  static const SbSandboxHandlers handlers = { .loaded = on_probe_loaded, .ended = on_probe_ended };
  SbSandbox *sandbox = sb_sandbox_start (plugin, (SbExtras){ 0 }, &handlers, NULL, error);

  if (sandbox != NULL)
    sandbox->user_data = g_memdup2 (&(Probe){ func, user_data }, sizeof (Probe));
  return sandbox != NULL;
}
