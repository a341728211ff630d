/* SPDX-License-Identifier: MIT */

#include "daemon/run/watchdog.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"

#include "sandbox/family.h"

#define TICK_MS 250

/* Nothing else bounds a session plugin's memory. */
#define SESSION_PLUGIN_TICK_MS 100

/* For what RLIMIT_DATA leaves out in an honest worker: its stack and compiled code. */
#define MEMORY_SLACK_MB 32

typedef struct
{
  gint64 time_us;
  gint64 cpu_us;
} Sample;

struct SbWatchdog
{
  SbWorker *worker;
  SbSessionPlugin *session_plugin; /* or NULL */
  SbLimits limits;
  gint64 start_us;
  gint64 paused_us; /* since when, or 0 */
  gint64 window_us;
  GArray *samples; /* oldest first */
  guint timer;
  SbWatchdogFunc func;
  gpointer user_data;
};

static gboolean
check_cpu (SbWatchdog *watchdog, gint64 now_us, gint64 cpu_us, GError **error)
{
  Sample now = { now_us, cpu_us };
  GArray *samples = g_array_append_val (watchdog->samples, now);
  const Sample *oldest;

  while (samples->len > 1 &&
         now_us - g_array_index (samples, Sample, 1).time_us >= watchdog->window_us)
    g_array_remove_index (samples, 0);

  oldest = &g_array_index (samples, Sample, 0);
  if (watchdog->limits.cpu_percent == 100 || now_us - oldest->time_us < watchdog->window_us ||
      (now.cpu_us - oldest->cpu_us) * 100 <=
          (now_us - oldest->time_us) * watchdog->limits.cpu_percent)
    return TRUE;

  return sb_fail (
      error, SB_ERROR_CPU_LIMIT,
      "The tool used over %u%% of a core for %" G_GINT64_FORMAT " s. Look for an endless "
      "loop, or set metadata.cpuThreshold to 100 if the work is meant to be that heavy.",
      watchdog->limits.cpu_percent, watchdog->window_us / G_USEC_PER_SEC);
}

static gboolean
check_memory (SbWatchdog *watchdog, gsize worker_bytes, GError **error)
{
  SbSessionPlugin *session_plugin = watchdog->session_plugin;
  guint limit_mb = watchdog->limits.memory_mb;

  /* RLIMIT_DATA stops counting memory that is made read-only. */
  if (worker_bytes > (limit_mb + MEMORY_SLACK_MB) * SB_MIB)
    {
      g_propagate_error (error, sb_memory_limit_error_new (limit_mb));
      return FALSE;
    }

  return session_plugin == NULL ||
         worker_bytes + sb_session_plugin_measure (session_plugin) <= limit_mb * SB_MIB ||
         sb_fail (error, SB_ERROR_MEMORY_LIMIT,
                  "The tool and its %s used more than %u MB together. Keep less open at once, or "
                  "raise metadata.memoryLimit (at most 2048).",
                  sb_session_plugin_get_id (session_plugin), limit_mb);
}

static gboolean
check (SbWatchdog *watchdog, GError **error)
{
  SbUse use = sb_process_get_use (sb_worker_get_pid (watchdog->worker));
  const SbLimits *limits = &watchdog->limits;
  gint64 now_us = g_get_monotonic_time ();

  if (now_us - watchdog->start_us >= limits->timeout_ms * G_TIME_SPAN_MILLISECOND)
    return sb_fail (
        error, SB_ERROR_TIMEOUT,
        "The tool ran longer than %u ms. If it needs more, raise metadata.defaultTimeout.",
        limits->timeout_ms);

  return check_memory (watchdog, use.anonymous_bytes + use.shared_bytes, error) &&
         check_cpu (watchdog, now_us, use.cpu_us, error);
}

static void on_tick (gpointer user_data);

static void
schedule_tick (SbWatchdog *watchdog)
{
  gint64 left_ms =
      watchdog->limits.timeout_ms - (g_get_monotonic_time () - watchdog->start_us) / 1000;

  gint64 tick_ms = watchdog->session_plugin != NULL ? SESSION_PLUGIN_TICK_MS : TICK_MS;

  sb_clear_source (&watchdog->timer);
  if (watchdog->paused_us == 0)
    watchdog->timer = g_timeout_add_once (CLAMP (left_ms, 0, tick_ms), on_tick, watchdog);
}

static void
on_tick (gpointer user_data)
{
  SbWatchdog *watchdog = user_data;
  g_autoptr (GError) breach = NULL;

  watchdog->timer = 0;
  if (check (watchdog, &breach))
    schedule_tick (watchdog);
  else
    watchdog->func (breach, watchdog->user_data);
}

SbWatchdog *
sb_watchdog_new (SbWorker *worker, guint cpu_window_s, SbWatchdogFunc func, gpointer user_data)
{
  SbWatchdog *watchdog = g_new0 (SbWatchdog, 1);

  watchdog->worker = worker;
  watchdog->start_us = g_get_monotonic_time ();
  watchdog->window_us = cpu_window_s * G_TIME_SPAN_SECOND;
  watchdog->samples = g_array_new (FALSE, FALSE, sizeof (Sample));
  watchdog->func = func;
  watchdog->user_data = user_data;
  return watchdog;
}

void
sb_watchdog_free (SbWatchdog *watchdog)
{
  sb_clear_source (&watchdog->timer);
  g_array_unref (watchdog->samples);
  g_free (watchdog);
}

void
sb_watchdog_set_paused (SbWatchdog *watchdog, gboolean paused)
{
  gint64 now_us = g_get_monotonic_time ();

  if (!paused)
    watchdog->start_us += now_us - watchdog->paused_us;
  watchdog->paused_us = paused ? now_us : 0;
  schedule_tick (watchdog);
}

void
sb_watchdog_set_session_plugin (SbWatchdog *watchdog, SbSessionPlugin *session_plugin)
{
  watchdog->session_plugin = session_plugin;
}

void
sb_watchdog_set_limits (SbWatchdog *watchdog, const SbLimits *limits)
{
  watchdog->limits = *limits;
  schedule_tick (watchdog);
}
