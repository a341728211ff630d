/* SPDX-License-Identifier: MIT */

/* A hint leads to a look, and so does a file that may have become still. A look asks where the
 * folder is and who wrote its files, scans on a thread, asks about those authors, and records the
 * changes in slices. There is one at a time. */

#include "scheduler/watch.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/host.h"
#include "scheduler/outcome.h"
#include "scheduler/scan.h"
#include "scheduler/timetable.h"

/* Hints gather for this long before a look, and looks keep this far apart. */
#define HINT_DELAY_US (100 * G_TIME_SPAN_MILLISECOND)
#define LOOK_GAP_US (500 * G_TIME_SPAN_MILLISECOND)

/* Files that are due wait this long at most for others that are still arriving. */
#define GATHER_US (5 * G_TIME_SPAN_SECOND)

/* After a failure, and while inotify cannot help. */
#define POLL_S 10

#define SLICE_CHANGES 500

typedef struct
{
  SbScan scan;
  gint64 started_ms;
  char *place;
  GError *error;

  /* For each author, the chain of watches that led to it, or NULL if its files do not fire. */
  GHashTable *chains;
  guint n_judged; /* of the changes */
  guint n_recorded;
} Look;

struct SbWatch
{
  SbSchedule *schedule;
  char *folder; /* these two are copies, since a scan may outlast an edit of the schedule */
  SbPattern *pattern;
  void (*func) (void);
  GCancellable *stopped;
  SbHints *hints;
  SbUnsettled unsettled;

  char *place; /* these two are described in seen.h */
  gint64 calm_ms;
  gboolean is_starting;
  gboolean is_lost; /* the last look could not read the folder */
  gboolean has_logged_names;
  gint64 due_since_us;

  Look *look;
  gint64 looked_us;
  gint64 wanted_us; /* when to look next, or G_MAXINT64 */
  gint64 poll_us;   /* when to read the whole folder without a hint, or G_MAXINT64 */
  guint timer;
};

static guint n_watches;

static void start_look (gpointer user_data);

static void
look_at (SbWatch *watch, gint64 time_us)
{
  if (time_us >= watch->wanted_us && watch->timer != 0)
    return;

  watch->wanted_us = MIN (watch->wanted_us, time_us);
  if (watch->look != NULL || watch->wanted_us == G_MAXINT64)
    return;

  time_us = MAX (watch->wanted_us, watch->looked_us + LOOK_GAP_US);
  sb_clear_source (&watch->timer);
  watch->timer =
      g_timeout_add_once (MAX (time_us - g_get_monotonic_time (), 0) / 1000 + 1, start_look, watch);
}

static void
on_hint (gpointer watch)
{
  look_at (watch, g_get_monotonic_time () + HINT_DELAY_US);
}

static void
look_free (Look *look)
{
  sb_scan_clear (&look->scan);
  g_hash_table_unref (look->chains);
  g_clear_error (&look->error);
  g_free (look->place);
  g_free (look);
}

static void
watch_free (SbWatch *watch)
{
  g_clear_pointer (&watch->look, look_free);
  sb_clear_source (&watch->timer);
  sb_hints_free (watch->hints);
  sb_unsettled_clear (&watch->unsettled);
  g_object_unref (watch->stopped);
  sb_schedule_unref (watch->schedule);
  sb_pattern_free (watch->pattern);
  g_free (watch->folder);
  g_free (watch->place);
  g_free (watch);
  n_watches--;
}

/* Each step of a look starts with this. */
static gboolean
ends_here (SbWatch *watch)
{
  void (*func) (void) = watch->func;

  if (!g_cancellable_is_cancelled (watch->stopped))
    return FALSE;

  watch_free (watch);
  func ();
  return TRUE;
}

static gboolean
is_folder_missing (const Look *look)
{
  return g_error_matches (look->error, SB_ERRNO, ENOENT);
}

static char *
describe_trouble (const Look *look)
{
  int code = look->scan.folder.hints_errno;

  if (look->error != NULL && !is_folder_missing (look))
    return g_strdup (look->error->message);
  if (code == 0)
    return NULL;

  return g_strdup_printf (
      "Cannot hear of changes in %s, so it is read every %d s instead. %s", look->scan.folder.name,
      POLL_S,
      code == ENOSPC   ? "Watch fewer folders, or raise the sysctl fs.inotify.max_user_watches."
      : code == EMFILE ? "Raise the sysctl fs.inotify.max_user_instances."
                       : g_strerror (code));
}

/* Only a look at the whole folder can tell that a trouble is over. */
static void
report (SbWatch *watch, const Look *look)
{
  SbSchedule *schedule = watch->schedule;
  g_autofree char *trouble = describe_trouble (look);
  gboolean had_trouble = schedule->trouble != NULL;
  g_autofree char *line = NULL;

  if (trouble != NULL && g_strcmp0 (trouble, schedule->trouble) != 0)
    sb_notify (schedule, "watch-in-trouble", trouble, look->error);
  if (trouble != NULL || g_hash_table_contains (look->scan.paths, ""))
    {
      g_free (schedule->trouble);
      schedule->trouble = g_steal_pointer (&trouble);
      schedule->is_unreadable = look->error != NULL && !is_folder_missing (look);
      if (schedule->trouble == NULL)
        watch->poll_us = G_MAXINT64;
      else if (watch->poll_us == G_MAXINT64)
        watch->poll_us = watch->looked_us + POLL_S * G_TIME_SPAN_SECOND;
    }

  if (schedule->lacks_folder != is_folder_missing (look) ||
      had_trouble != (schedule->trouble != NULL))
    sb_announce_change ();
  schedule->lacks_folder = is_folder_missing (look);
  if (look->scan.folder.n_misnamed == 0 || watch->has_logged_names)
    return;

  watch->has_logged_names = TRUE;
  line = g_strdup_printf ("The watch on %s passes over paths that are too long or not UTF-8.",
                          schedule->folder);
  sb_host->log (sb_context, line);
}

static void
save_progress (SbWatch *watch, Look *look)
{
  const SbScan *scan = &look->scan;
  GError *failure = NULL;

  if (watch->unsettled.n_arriving == 0 && watch->schedule->trouble == NULL && look->error == NULL &&
      !sb_hints_are_pending (watch->hints))
    watch->calm_ms = look->started_ms;

  /* In a folder that is missing, nothing was there before. */
  if (look->place == NULL || (look->error != NULL && !is_folder_missing (look)) ||
      !(scan->is_first || look->n_recorded > 0))
    return;

  if (sb_seen_set_progress (scan->watch, look->place, watch->calm_ms, &failure))
    {
      g_free (watch->place);
      watch->place = g_strdup (look->place);
    }
  else
    {
      g_clear_error (&look->error);
      look->error = failure;
    }
}

static void
update_due (SbWatch *watch)
{
  gboolean has_due = !watch->is_lost && sb_seen_count_due (watch->schedule->id) > 0;

  watch->due_since_us = has_due ? MIN (watch->due_since_us, watch->looked_us) : G_MAXINT64;
  sb_schedule_set_due (watch->schedule,
                       has_due && (watch->unsettled.n_arriving == 0 ||
                                   watch->looked_us - watch->due_since_us >= GATHER_US));
}

static void
end_look (SbWatch *watch)
{
  Look *look = g_steal_pointer (&watch->look);

  watch->looked_us = g_get_monotonic_time ();
  watch->is_starting = FALSE;
  save_progress (watch, look);
  watch->is_lost = look->error != NULL;
  report (watch, look);
  look_free (look);

  update_due (watch);
  look_at (watch, MIN (watch->unsettled.still_us, watch->poll_us));
  watch->func ();
}

static gboolean
record_change (Look *look, SbChange *change, gint64 now)
{
  const char *chain =
      change->author != NULL ? g_hash_table_lookup (look->chains, change->author) : "";

  if (chain == NULL)
    change->kind = SB_CHANGE_NOTED;
  return sb_seen_record (look->scan.watch, change, chain, now, &look->error);
}

/* What a kill keeps from being recorded is found again at the next start. */
static gboolean
record_slice (gpointer user_data)
{
  SbWatch *watch = user_data;
  Look *look = watch->look;
  GArray *changes = look->scan.changes;
  guint end = MIN (look->n_recorded + SLICE_CHANGES, changes->len);
  gboolean ok = TRUE;

  if (ends_here (watch))
    return G_SOURCE_REMOVE;

  if (look->n_recorded < end && sb_store_begin_batch (sb_timetable_get_store (), &look->error))
    {
      while (ok && look->n_recorded < end)
        ok = record_change (look, &g_array_index (changes, SbChange, look->n_recorded++),
                            MAX (look->started_ms / 1000, 1));
      sb_store_end (sb_timetable_get_store (), ok, &look->error);
    }

  if (look->error == NULL && end < changes->len)
    return G_SOURCE_CONTINUE;

  end_look (watch);
  return G_SOURCE_REMOVE;
}

static void
ask (SbWatch *watch, const char *method, char *params, const sunaba_listener *listener)
{
  sb_host_call (NULL, method, sb_json_of (params), listener, watch);
  g_free (params);
}

/* A task that ended before the last calm has had its files recorded. If one of them differs from
 * the record now, someone has taken it away and brought it back. */
static gboolean
is_long_over (const SbWatch *watch, SbJson task)
{
  g_autofree char *text = sb_json_get_string (task, "endedAt");
  g_autoptr (GDateTime) end = text != NULL ? g_date_time_new_from_iso8601 (text, NULL) : NULL;

  return end != NULL && watch->calm_ms <= watch->look->started_ms &&
         g_date_time_to_unix (end) * 1000 + g_date_time_get_microsecond (end) / 1000 + 1 <
             watch->calm_ms;
}

/* Gives a value for Look's chains. @task is absent if the history no longer has it. */
static char *
judge (const SbWatch *watch, const char *id, SbJson task)
{
  g_autofree char *chain = sb_seen_find_chain (id);

  if (is_long_over (watch, task))
    return g_strdup ("");
  if (sb_json_get (sb_json_get (task, "receipt"), "undoOf").text != NULL ||
      (chain != NULL && strstr (chain, watch->schedule->id) != NULL))
    return NULL;

  return g_strdup (chain != NULL ? chain : "");
}

static void judge_next (SbWatch *watch);

static void
on_author (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  SbWatch *watch = user_data;
  char *id = g_array_index (watch->look->scan.changes, SbChange, watch->look->n_judged).author;

  if (ends_here (watch))
    return;

  g_hash_table_insert (watch->look->chains, id, judge (watch, id, sb_message_json (result)));
  judge_next (watch);
}

static void
judge_next (SbWatch *watch)
{
  static const sunaba_listener listener = { .done = on_author };
  Look *look = watch->look;

  for (; look->n_judged < look->scan.changes->len; look->n_judged++)
    {
      const char *id = g_array_index (look->scan.changes, SbChange, look->n_judged).author;
      GString *params;

      if (id == NULL || g_hash_table_contains (look->chains, id))
        continue;

      params = sb_json_new ('{');
      sb_json_add_string (params, "taskId", id);
      sb_json_add_int (params, "waitMs", 0);
      ask (watch, "tasks.wait", sb_json_end (params), &listener);
      return;
    }

  g_idle_add_full (G_PRIORITY_DEFAULT, record_slice, watch, NULL);
}

static void
on_scanned (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SbWatch *watch = user_data;

  if (ends_here (watch))
    return;

  if (watch->look->error != NULL)
    end_look (watch);
  else
    judge_next (watch);
}

static void
scan_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Look *look = data;

  sb_scan_run (&look->scan, &look->error);
  g_task_return_boolean (task, TRUE);
}

static void
start_scan (SbWatch *watch)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_scanned, watch);

  g_task_set_task_data (task, watch->look, NULL);
  g_task_run_in_thread (task, scan_in_thread);
}

static void
fail_look (SbWatch *watch, const sunaba_error *error)
{
  watch->look->error = sb_error_from_failure (error);
  sb_unsettled_clear (&watch->unsettled);
  sb_unsettled_init (&watch->unsettled);
  end_look (watch);
}

static void
on_authors (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  SbWatch *watch = user_data;

  if (ends_here (watch))
    return;

  watch->look->scan.authors = sb_json_dup (sb_message_json (result));
  if (error != NULL)
    fail_look (watch, error);
  else
    start_scan (watch);
}

/* Another folder under the same name starts anew, so that its files are not all taken for new. */
static void
plan_scan (SbWatch *watch, SbJson location)
{
  Look *look = watch->look;
  SbScan *scan = &look->scan;

  scan->root = sb_json_get_string (location, "root");
  scan->relative = sb_json_get_string (location, "relative");
  look->place = g_strconcat (scan->root, scan->relative, NULL);
  scan->is_first = g_strcmp0 (look->place, watch->place) != 0;
  scan->forgets_none = watch->schedule->phase == SB_PHASE_RUNNING;
  scan->asked_us = g_get_monotonic_time ();
  if (scan->is_first || watch->is_lost || watch->poll_us <= scan->asked_us)
    {
      g_hash_table_add (scan->paths, g_strdup (""));
      watch->poll_us = G_MAXINT64;
    }
}

/* The parameters of files.authors. */
static char *
list_unsettled (const SbWatch *watch)
{
  GString *params = sb_json_new ('{');
  GHashTableIter iter;
  gpointer relative;

  sb_json_add_string (params, "path", watch->schedule->folder);
  sb_json_open (params, "files", '[');
  for (g_hash_table_iter_init (&iter, watch->unsettled.files);
       g_hash_table_iter_next (&iter, &relative, NULL);)
    {
      g_autofree char *path = g_strconcat (watch->schedule->folder, relative, NULL);

      sb_json_add_string (params, NULL, path);
    }

  sb_json_close (params, ']');
  return sb_json_end (params);
}

static void
on_located (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  static const sunaba_listener listener = { .done = on_authors };
  SbWatch *watch = user_data;

  if (ends_here (watch))
    return;

  plan_scan (watch, sb_message_json (result));
  if (error != NULL && !g_str_equal (error->code, "ENOENT"))
    fail_look (watch, error);
  else if (watch->unsettled.n_arriving > 0 &&
           watch->unsettled.still_us <= watch->look->scan.asked_us)
    ask (watch, "files.authors", list_unsettled (watch), &listener);
  else
    start_scan (watch);
}

static void
start_look (gpointer user_data)
{
  static const sunaba_listener listener = { .done = on_located };
  SbWatch *watch = user_data;
  const SbSchedule *schedule = watch->schedule;

  watch->timer = 0;
  watch->wanted_us = G_MAXINT64;
  watch->look = g_new (Look, 1);
  *watch->look = (Look){
    .scan = { .watch = schedule->id,
              .folder = { watch->folder, watch->pattern, watch->hints, watch->stopped },
              .unsettled = &watch->unsettled,
              .database = sb_timetable_get_path (),
              .paths = sb_hints_take (watch->hints) },
    .started_ms = g_get_real_time () / 1000,
    .chains = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free),
  };
  ask (watch, "files.locate", sb_json_object ("path", schedule->folder, NULL), &listener);
}

SbWatch *
sb_watch_start (SbSchedule *schedule, void (*func) (void))
{
  SbWatch *watch = g_new (SbWatch, 1);

  *watch = (SbWatch){ .schedule = sb_schedule_ref (schedule),
                      .folder = g_strdup (schedule->folder),
                      .pattern = sb_pattern_new (schedule->glob, NULL),
                      .func = func,
                      .stopped = g_cancellable_new (),
                      .hints = sb_hints_new (on_hint, watch),
                      .is_lost = TRUE,
                      .due_since_us = G_MAXINT64,
                      .poll_us = G_MAXINT64 };
  n_watches++;
  sb_unsettled_init (&watch->unsettled);
  sb_seen_get_progress (schedule->id, &watch->place, &watch->calm_ms);
  watch->is_starting = watch->place == NULL;
  start_look (watch);
  return watch;
}

void
sb_watch_stop (SbWatch *watch)
{
  sb_schedule_set_due (watch->schedule, FALSE);
  g_clear_pointer (&watch->schedule->trouble, g_free);
  g_cancellable_cancel (watch->stopped);
  if (watch->look == NULL)
    watch_free (watch);
}

void
sb_watch_locate (SbWatch *watch)
{
  on_hint (watch);
}

gboolean
sb_watch_is_starting (const SbWatch *watch)
{
  return watch->is_starting;
}

guint
sb_watch_count (void)
{
  return n_watches;
}
