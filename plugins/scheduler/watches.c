/* SPDX-License-Identifier: MIT */

#include "scheduler/watches.h"

#include "base/cleanup.h"
#include "common/host.h"
#include "scheduler/firing.h"
#include "scheduler/seen.h"
#include "scheduler/timetable.h"
#include "scheduler/watch.h"

typedef struct
{
  sunaba_call *call;
  char *result;
} Answer;

static GList *watched; /* the schedules that have a watch going */
static GQueue answers;
static sunaba_call *subscription;
static guint sweep_source;
static gboolean is_stopped;

static gboolean
must_answers_wait (void)
{
  for (GList *link = watched; link != NULL; link = link->next)
    if (sb_watch_is_starting (((SbSchedule *) link->data)->watch))
      return TRUE;

  return is_stopped && sb_watch_count () > 0;
}

static void
give_answers (void)
{
  while (answers.length > 0 && !must_answers_wait ())
    {
      g_autofree Answer *answer = g_queue_pop_head (&answers);
      g_autofree char *result = answer->result;

      sb_host_complete (answer->call, sb_json_of (result));
    }
}

static void
on_looked (void)
{
  give_answers ();
  sb_firing_review ();
}

static gboolean
is_on_share (const SbSchedule *schedule)
{
  return g_str_has_prefix (schedule->folder, "/Shared/");
}

static void
on_change (const char *name, const sunaba_message *event, void *user_data)
{
  if (!g_str_equal (name, "changed") ||
      !sb_json_equals (sb_json_get (sb_message_json (event), "topic"), "files"))
    return;

  for (GList *link = watched; link != NULL; link = link->next)
    if (is_on_share (link->data))
      sb_watch_locate (((SbSchedule *) link->data)->watch);
}

static void
on_unsubscribed (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  /* It ends only by being cancelled. */
}

/* A subscriber makes every run announce itself, so there is one only while a share is watched. */
static void
update_subscription (void)
{
  static const sunaba_listener listener = { on_change, on_unsubscribed };
  GList *link = watched;

  while (link != NULL && !is_on_share (link->data))
    link = link->next;

  if (link != NULL && subscription == NULL)
    subscription = sb_host_call (NULL, "changes.watch", sb_json_of ("{}"), &listener, NULL);
  else if (link == NULL && subscription != NULL)
    sb_host->cancel (g_steal_pointer (&subscription));
}

static gboolean
should_watch (const SbSchedule *schedule)
{
  return schedule->pattern != NULL && !schedule->is_paused && !schedule->is_removed && !is_stopped;
}

static gboolean
sweep (gpointer user_data)
{
  if (sb_seen_sweep ())
    return G_SOURCE_CONTINUE;

  sweep_source = 0;
  return G_SOURCE_REMOVE;
}

void
sb_watches_drop (SbSchedule *schedule)
{
  watched = g_list_remove (watched, schedule);
  if (schedule->watch != NULL)
    sb_watch_stop (g_steal_pointer (&schedule->watch));
}

gboolean
sb_watches_update (void)
{
  GPtrArray *all = sb_timetable_get_all ();
  gboolean has_started = FALSE;

  for (GList *link = watched, *next; link != NULL; link = next)
    {
      SbSchedule *schedule = link->data;

      next = link->next;
      if (!should_watch (schedule))
        sb_watches_drop (schedule);
    }

  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      SbSchedule *schedule = all->pdata[i];

      if (schedule->watch != NULL || !should_watch (schedule))
        continue;

      watched = g_list_prepend (watched, schedule);
      schedule->watch = sb_watch_start (schedule, on_looked);
      has_started = TRUE;
    }

  update_subscription ();
  if (sweep_source == 0 && !is_stopped)
    sweep_source = g_idle_add (sweep, NULL);
  give_answers ();
  return has_started;
}

void
sb_watches_complete (sunaba_call *call, SbJson result)
{
  g_queue_push_tail (&answers,
                     g_memdup2 (&(Answer){ call, sb_json_dup (result) }, sizeof (Answer)));
  give_answers ();
}

void
sb_watches_stop (sunaba_call *call)
{
  is_stopped = TRUE;
  sb_clear_source (&sweep_source);
  sb_watches_update ();
  sb_watches_complete (call, sb_json_of ("{}"));
}
