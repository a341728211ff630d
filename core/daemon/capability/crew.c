/* SPDX-License-Identifier: MIT */

#include "daemon/capability/crew.h"

#include "base/cleanup.h"
#include "base/error.h"

/* Each may use its whole memory budget. */
#define MAX_DEFAULT_PARALLEL_CALLS 4

typedef struct
{
  SbCrew *crew;
  SbPlugin *plugin;
  SbHost *host;
  gboolean has_cache;
  gboolean is_loaded;
  SbJob *job; /* NULL while it is free */
} Member;

struct SbCrew
{
  GPtrArray *members;
  GQueue jobs;    /* all that have not ended */
  GQueue waiting; /* those of them that have had no sandbox yet */
  guint next_turn;
  SbParcels *parcels;
};

static void
member_free (gpointer data)
{
  Member *member = data;

  sb_host_free (member->host);
  g_free (member);
}

SbCrew *
sb_crew_new (void)
{
  SbCrew *crew = g_new0 (SbCrew, 1);

  crew->members = g_ptr_array_new_with_free_func (member_free);
  crew->parcels = sb_parcels_new ();
  return crew;
}

void
sb_crew_free (SbCrew *crew)
{
  while (crew->jobs.length > 0)
    sb_job_abandon (g_queue_peek_head (&crew->jobs));

  sb_clear_source (&crew->next_turn);
  g_ptr_array_unref (crew->members);
  sb_parcels_free (crew->parcels);
  g_free (crew);
}

SbParcels *
sb_crew_get_parcels (SbCrew *crew)
{
  return crew->parcels;
}

static void
on_loaded (SbHost *host, gpointer user_data)
{
  Member *member = user_data;

  member->is_loaded = TRUE;
  if (member->job != NULL)
    sb_job_invoke (member->job, host);
}

static void
on_frame (SbHost *host, const SbFrame *frame, gpointer user_data)
{
  Member *member = user_data;

  if (member->job != NULL)
    sb_job_on_frame (member->job, frame);
  else if (frame->type == SB_FRAME_CALL)
    sb_channel_send_error (sb_host_get_channel (host), frame->id, "cancelled",
                           "The call has ended.");
}

static void
on_ended (SbHost *host, const GError *reason, gpointer user_data)
{
  Member *member = user_data;

  if (member->job != NULL)
    sb_job_fail (member->job, reason);
  else
    g_ptr_array_remove (member->crew->members, member);
}

/* Returns NULL with @error unset if the job has to wait. */
static Member *
find_member (SbCrew *crew, SbPlugin *plugin, gboolean with_cache, GError **error)
{
  static const SbHostHandlers handlers = { on_loaded, on_frame, on_ended };
  gint64 room = sb_json_to_int (sb_plugin_get (plugin, "parallelCalls"),
                                MIN (g_get_num_processors (), MAX_DEFAULT_PARALLEL_CALLS));
  g_autofree Member *hired = NULL;

  for (guint i = 0; i < crew->members->len; i++)
    {
      Member *member = crew->members->pdata[i];

      if (member->plugin != plugin || member->has_cache != with_cache)
        continue;
      if (member->job == NULL)
        return member;
      room--;
    }

  if (room <= 0)
    return NULL;

  hired = g_new (Member, 1);
  *hired = (Member){ crew, plugin, sb_host_start (plugin, with_cache, &handlers, hired, error),
                     with_cache };
  if (hired->host == NULL)
    return NULL;

  g_ptr_array_add (crew->members, hired);
  return g_steal_pointer (&hired);
}

static void
assign (SbCrew *crew, SbJob *job)
{
  g_autoptr (GError) error = NULL;
  Member *member = find_member (crew, sb_job_get_plugin (job), sb_job_gets_cache (job), &error);

  if (error != NULL)
    sb_job_fail (job, error);
  if (member == NULL)
    return;

  g_queue_remove (&crew->waiting, job);
  member->job = job;
  if (member->is_loaded)
    sb_job_invoke (job, member->host);
}

static void
take_turn (gpointer user_data)
{
  SbCrew *crew = user_data;

  crew->next_turn = 0;
  for (GList *link = crew->waiting.head, *next; link != NULL; link = next)
    {
      next = link->next;
      assign (crew, link->data);
    }
}

static void
schedule_turn (SbCrew *crew)
{
  if (crew->next_turn == 0 && crew->waiting.length > 0)
    crew->next_turn = g_timeout_add_once (0, take_turn, crew);
}

void
sb_crew_add (SbCrew *crew, SbJob *job)
{
  g_queue_push_tail (&crew->jobs, job);
  g_queue_push_tail (&crew->waiting, job);
  schedule_turn (crew);
}

void
sb_crew_release (SbCrew *crew, SbJob *job, gboolean is_reusable)
{
  for (guint i = 0; i < crew->members->len; i++)
    {
      Member *member = crew->members->pdata[i];

      if (member->job != job)
        continue;

      member->job = NULL;
      if (!is_reusable)
        g_ptr_array_remove_index (crew->members, i);
      break;
    }

  schedule_turn (crew);
}

void
sb_crew_remove (SbCrew *crew, SbJob *job)
{
  g_queue_remove (&crew->jobs, job);
  g_queue_remove (&crew->waiting, job);
  sb_crew_release (crew, job, FALSE);
}
