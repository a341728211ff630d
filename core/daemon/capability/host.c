/* SPDX-License-Identifier: MIT */

#include "daemon/capability/host.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/places.h"
#include "daemon/capability/cache.h"
#include "daemon/capability/program.h"
#include "sandbox/family.h"

#define DEFAULT_MEMORY_MB 1024
#define TICK_MS 50
#define MAX_LOG_LINES 100
#define MAX_MESSAGE_CHARS 2000

/* The budget is for resident memory, which is polled. RLIMIT_DATA also counts
 * what threads only reserve, and so is no more than a backstop. */
#define RESERVED_MB(budget_mb) (2 * (budget_mb) + 2048)

/* Less in a whole window is only the ticking of a library's idle threads. */
#define IDLE_CPU_US (10 * G_TIME_SPAN_MILLISECOND)

struct SbHost
{
  SbPlugin *plugin;
  SbWorker *worker;
  const SbHostHandlers *handlers;
  gpointer user_data;
  guint memory_mb;
  char *cache; /* its path, or NULL */
  gboolean is_loaded;
  guint n_log_lines;

  guint timer;
  gboolean is_busy;
  gint64 active_us; /* when it last showed life */
  gint64 active_cpu_us;
};

G_GNUC_PRINTF (3, 4) static void end (SbHost *host, SbError code, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autoptr (GError) reason = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  sb_clear_source (&host->timer);
  reason = g_error_new (SB_ERROR, code,
                        host->is_loaded ? "The plugin %s %s" : "Cannot load the plugin %s: it %s",
                        host->plugin->id, text);
  host->handlers->ended (host, reason, host->user_data);
}

static void
end_for_memory (SbHost *host)
{
  end (host, SB_ERROR_MEMORY_LIMIT,
       "used more than its own %u MB, and was stopped. Give it a smaller input.", host->memory_mb);
}

static void
on_tick (gpointer user_data)
{
  SbHost *host = user_data;
  SbUse use = sb_family_get_use (sb_host_get_pid (host));
  guint window_s = sb_config_get_uint (host->plugin->daemon->config, "limits.cpu-window-seconds");
  gint64 now_us = g_get_monotonic_time ();

  host->timer = g_timeout_add_once (TICK_MS, on_tick, host);
  if (!host->is_busy || ABS (use.cpu_us - host->active_cpu_us) > IDLE_CPU_US)
    {
      host->active_us = now_us;
      host->active_cpu_us = use.cpu_us;
    }

  if (use.anonymous_bytes + use.shared_bytes > host->memory_mb * SB_MIB)
    end_for_memory (host);
  else if (host->cache != NULL && !sb_cache_check (host->cache))
    end (host, SB_ERROR_TOO_LARGE, "put over %d MB in its cache, which was emptied.", SB_CACHE_MB);
  else if (now_us - host->active_us > window_s * G_TIME_SPAN_SECOND ||
           (!host->is_loaded && use.cpu_us > window_s * G_TIME_SPAN_SECOND))
    end (host, SB_ERROR_TIMEOUT, "hung for %u s, and was stopped.", window_s);
}

static void
on_ready (gpointer user_data)
{
  SbHost *host = user_data;
  g_autoptr (GString) params = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  /* A browser reserves far more than it uses, and its session watches what it does use. */
  if (!host->plugin->is_companion &&
      !sb_worker_limit_memory (host->worker, RESERVED_MB (host->memory_mb), &error))
    {
      host->handlers->ended (host, error, host->user_data);
      return;
    }

  sb_json_add (params, "module", sb_plugin_get (host->plugin, "module"));
  sb_json_close (params, '}');
  sb_channel_send (sb_host_get_channel (host),
                   &(SbFrame){ SB_FRAME_CALL, 0, "load", sb_json_of_string (params), -1 });
  sb_host_set_busy (host, TRUE);
  host->timer = g_timeout_add_once (TICK_MS, on_tick, host);
}

static void
on_loaded (SbHost *host, const SbFrame *frame)
{
  g_autofree char *problem = sb_json_to_string (frame->body);
  g_autoptr (GError) error = NULL;

  if (frame->type == SB_FRAME_RESULT)
    {
      host->is_loaded = TRUE;
      host->is_busy = FALSE;
      if (host->plugin->is_companion)
        sb_clear_source (&host->timer);
      host->handlers->loaded (host, host->user_data);
      return;
    }

  sb_fail (&error, SB_ERROR_INTERNAL, "Cannot load the plugin %s: %s.", host->plugin->id,
           problem != NULL ? problem : "it gave no reason");
  host->handlers->ended (host, error, host->user_data);
}

static void
write_log (SbHost *host, SbJson line)
{
  g_autofree char *start = sb_json_string_slice (line, 0, 1000);

  /* As JSON, so that it cannot forge a line. */
  if (start != NULL && host->n_log_lines++ < MAX_LOG_LINES)
    g_message ("%s: %s", host->plugin->id, start);
}

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  SbHost *host = user_data;

  host->active_us = g_get_monotonic_time ();
  if (frame->type == SB_FRAME_EVENT && g_str_equal (frame->name, "log"))
    write_log (host, frame->body);
  else if (host->is_loaded)
    host->handlers->frame (host, frame, host->user_data);
  else
    on_loaded (host, frame);
}

static void
on_ended (const GError *reason, gpointer user_data)
{
  SbHost *host = user_data;

  if (g_error_matches (reason, SB_ERROR, SB_ERROR_MEMORY_LIMIT))
    end_for_memory (host);
  else if (g_error_matches (reason, SB_ERROR, SB_ERROR_TOOL_ERROR))
    end (host, SB_ERROR_TOOL_ERROR, "failed. %s", reason->message);
  else
    host->handlers->ended (host, reason, host->user_data);
}

static SbLauncher *
new_launcher (SbPlugin *plugin, guint memory_mb)
{
  g_auto (GStrv) paths = sb_json_to_strv (sb_plugin_get (plugin, "systemPaths"));
  g_autofree char *program = sb_part_path ("sunaba-host");
  SbProfile profile = sb_json_equals (sb_plugin_get (plugin, "profile"), "browser")
                          ? SB_PROFILE_BROWSER
                          : SB_PROFILE_PARSER;
  SbLauncher *launcher = sb_launcher_new_for_plugin (program, profile, plugin->folder,
                                                     (const char *const *) paths, memory_mb);

  sb_daemon_hide_own_folders (plugin->daemon, launcher);
  return launcher;
}

SbHost *
sb_host_start (SbPlugin *plugin, gboolean with_cache, const SbHostHandlers *handlers,
               gpointer user_data, GError **error)
{
  static const SbWorkerHandlers worker_handlers = { on_ready, on_frame, on_ended };
  guint memory_mb = sb_json_to_int (sb_plugin_get (plugin, "memoryMb"), DEFAULT_MEMORY_MB);
  g_autoptr (SbLauncher) launcher = new_launcher (plugin, memory_mb);
  g_autofree char *cache = with_cache ? sb_cache_make (plugin->id) : NULL;
  SbWorker *worker;
  SbHost *host;

  if (cache != NULL)
    sb_launcher_add_cache (launcher, cache);
  if (!sb_program_mount (plugin, launcher, error) ||
      (worker = sb_worker_start (launcher, error)) == NULL)
    return NULL;

  host = g_new (SbHost, 1);
  *host = (SbHost){ plugin, worker, handlers, user_data, memory_mb, g_steal_pointer (&cache) };
  sb_worker_set_handlers (worker, &worker_handlers, host);
  return host;
}

void
sb_host_free (SbHost *host)
{
  sb_clear_source (&host->timer);
  sb_worker_free (host->worker);
  g_free (host->cache);
  g_free (host);
}

SbChannel *
sb_host_get_channel (SbHost *host)
{
  return sb_worker_get_channel (host->worker);
}

pid_t
sb_host_get_pid (SbHost *host)
{
  return sb_worker_get_pid (host->worker);
}

GString *
sb_host_describe_call (SbCall *call, const char *method, SbJson options)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "method", method);
  sb_json_add (params, "options", options);
  sb_json_add (params, "caller", sb_json_of (sb_call_get_caller (call)->json));
  return g_string_append_c (params, '}');
}

/* A code that is none of ours becomes tool_error. */
GError *
sb_host_read_error (const SbFrame *frame)
{
  g_autofree char *start = sb_json_string_slice (frame->body, 0, MAX_MESSAGE_CHARS);
  g_autofree char *message = sb_json_to_string (sb_json_of (start));
  GError *error = sb_error_new_from_code (frame->name, message != NULL ? message : "It failed.");

  if (error->domain == SB_ERROR)
    error->code = sb_error_from_code (frame->name, SB_ERROR_TOOL_ERROR);
  return error;
}

void
sb_host_set_busy (SbHost *host, gboolean is_busy)
{
  host->is_busy = is_busy;
  host->active_us = g_get_monotonic_time ();
}

typedef struct
{
  SbProbeFunc func;
  gpointer user_data;
} Probe;

static void
on_probe_ended (SbHost *host, const GError *reason, gpointer user_data)
{
  g_autofree Probe *probe = user_data;
  SbPlugin *plugin = host->plugin;

  sb_host_free (host);
  probe->func (plugin, reason, probe->user_data);
}

static void
on_probe_loaded (SbHost *host, gpointer user_data)
{
  on_probe_ended (host, NULL, user_data);
}

gboolean
sb_host_probe (SbPlugin *plugin, SbProbeFunc func, gpointer user_data, GError **error)
{
  static const SbHostHandlers handlers = { .loaded = on_probe_loaded, .ended = on_probe_ended };
  SbHost *host = sb_host_start (plugin, FALSE, &handlers, NULL, error);

  if (host != NULL)
    host->user_data = g_memdup2 (&(Probe){ func, user_data }, sizeof (Probe));
  return host != NULL;
}
