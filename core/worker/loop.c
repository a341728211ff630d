/* SPDX-License-Identifier: MIT */

#include "worker/loop.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/worker-protocol.h"
#include "worker/engine.h"
#include "worker/image.h"

/* JavaScript counts its own calls from 1. */
#define BLOCKING_ID G_MAXUINT32

/* A worker that is taken sooner than this would have spent the time for nothing. */
#define PRELOAD_DELAY_MS 500

typedef struct
{
  SbFrameType type;
  guint32 id;
  SbReply content; /* its code is the frame's name */
} Arrival;

typedef struct
{
  guint id;
  gint64 due_us;
} Timer;

static SbChannel *channel;
static GQueue inbox;     /* of Arrival */
static SbReply *awaited; /* while sb_loop_call() blocks */
static guint step;
static gint64 turn_start_us;
static GSource *timer_source;
static GSequence *timers;        /* of Timer, the next one first */
static GHashTable *timers_by_id; /* id → GSequenceIter */

/* One turn of the loop: a callback, the promise jobs that follow from it, and
 * a look at what they left. */
static void
take_turn (const char *function, const SbValue *args, gsize n_args)
{
  turn_start_us = g_get_monotonic_time ();
  sb_engine_call (function, args, n_args);
  while (sb_engine_call ("onJobsDone", NULL, 0))
    continue;
}

void
sb_reply_clear (SbReply *reply)
{
  g_free (reply->code);
  g_free ((char *) reply->body.text);
  sb_clear_fd (&reply->fd);
  *reply = (SbReply) SB_REPLY_INIT;
}

static SbJson
copy_body (SbJson body)
{
  char *text = g_try_malloc (body.length + 1);

  if (text == NULL)
    _exit (SB_WORKER_EXIT_OUT_OF_MEMORY);

  memcpy (text, body.text, body.length);
  text[body.length] = '\0';
  body.text = text;
  return body;
}

/* JavaScript runs only once the channel has returned, so that sb_loop_call() can read from it. */
static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  SbReply content = { g_strdup (frame->name), copy_body (frame->body),
                      frame->fd >= 0 ? fcntl (frame->fd, F_DUPFD_CLOEXEC, 3) : -1 };

  if (frame->type == SB_FRAME_CALL || frame->id != BLOCKING_ID)
    g_queue_push_tail (&inbox,
                       g_memdup2 (&(Arrival){ frame->type, frame->id, content }, sizeof (Arrival)));
  else if (frame->type == SB_FRAME_EVENT || awaited == NULL)
    sb_reply_clear (&content);
  else
    {
      if (frame->type == SB_FRAME_RESULT)
        g_clear_pointer (&content.code, g_free);
      *awaited = content;
      awaited = NULL;
    }
}

static void
hand_over (Arrival *arrival)
{
  SbReply *content = &arrival->content;
  const SbValue args[] = {
    sb_value_number (arrival->type),
    sb_value_number (arrival->id),
    sb_value_data (SB_VALUE_STRING, content->code, strlen (content->code), NULL),
    sb_value_data (SB_VALUE_STRING, content->body.text, content->body.length, NULL),
    sb_value_number (g_steal_fd (&content->fd)),
  };

  step += arrival->type == SB_FRAME_CALL;
  take_turn ("onFrame", args, G_N_ELEMENTS (args));
  sb_reply_clear (content);
  g_free (arrival);
}

/* Frames come before the timers and descriptors that were ready at the same time. */
static void
empty_inbox (void)
{
  while (!g_queue_is_empty (&inbox))
    hand_over (g_queue_pop_head (&inbox));
}

static void
on_closed (const GError *error, gpointer user_data)
{
  _exit (EXIT_SUCCESS);
}

void
sb_loop_send (const SbFrame *frame)
{
  sb_channel_send (channel, frame);
  sb_channel_flush (channel, -1);
}

gboolean
sb_loop_call (const char *method, SbJson params, gconstpointer data, gsize length, SbReply *reply)
{
  awaited = reply;
  sb_loop_send (&(SbFrame){ SB_FRAME_CALL, BLOCKING_ID, method, params, -1, data, length });
  while (awaited != NULL)
    sb_channel_wait (channel);

  return reply->code == NULL;
}

guint
sb_loop_get_step (void)
{
  return step;
}

static int
compare_timers (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Timer *first = a;
  const Timer *second = b;

  if (first->due_us != second->due_us)
    return first->due_us < second->due_us ? -1 : 1;

  return first->id < second->id ? -1 : 1;
}

static Timer *
next_timer (void)
{
  return g_sequence_is_empty (timers) ? NULL : g_sequence_get (g_sequence_get_begin_iter (timers));
}

static void
arm_timer_source (void)
{
  Timer *next = next_timer ();

  g_source_set_ready_time (timer_source, next != NULL ? next->due_us : -1);
}

void
sb_loop_start_timer (guint id, double delay_ms)
{
  Timer *timer = g_new (Timer, 1);

  /* An immediate comes before every timeout of its turn, however long the turn takes. */
  gint64 start_us = delay_ms > 0 ? g_get_monotonic_time () : turn_start_us;

  *timer = (Timer){ id, start_us + (gint64) (delay_ms * G_TIME_SPAN_MILLISECOND) };
  g_hash_table_insert (timers_by_id, GUINT_TO_POINTER (id),
                       g_sequence_insert_sorted (timers, timer, compare_timers, NULL));
  arm_timer_source ();
}

void
sb_loop_stop_timer (guint id)
{
  g_hash_table_remove (timers_by_id, GUINT_TO_POINTER (id));
  arm_timer_source ();
}

static gboolean
dispatch_timer (GSource *source, GSourceFunc callback, gpointer user_data)
{
  Timer *timer;

  empty_inbox ();
  timer = next_timer ();
  if (timer != NULL && timer->due_us <= g_get_monotonic_time ())
    {
      SbValue id = sb_value_number (timer->id);

      sb_loop_stop_timer (timer->id);
      take_turn ("onTimer", &id, 1);
    }

  return G_SOURCE_CONTINUE;
}

static gboolean
on_fd_ready (int fd, GIOCondition condition, gpointer user_data)
{
  SbValue arg = sb_value_number (fd);

  empty_inbox ();
  if (!g_source_is_destroyed (g_main_current_source ()))
    take_turn ("onReady", &arg, 1);
  return G_SOURCE_REMOVE;
}

guint
sb_loop_watch (int fd, GIOCondition condition)
{
  return g_unix_fd_add (fd, condition, on_fd_ready, NULL);
}

void
sb_loop_connect (int fd)
{
  static const SbChannelHandlers handlers = { on_frame, on_closed };
  static GSourceFuncs timer_funcs = { .dispatch = dispatch_timer };

  channel = sb_channel_new (fd, &handlers, NULL);
  sb_channel_trust_peer (channel);

  timers = g_sequence_new (g_free);
  timers_by_id = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_sequence_remove);
  timer_source = g_source_new (&timer_funcs, sizeof (GSource));
  g_source_attach (timer_source, NULL);
}

static gboolean
preload (gpointer user_data)
{
  if (step > 0 || !g_queue_is_empty (&inbox))
    return G_SOURCE_REMOVE;
  if (sb_engine_call ("onIdle", NULL, 0))
    return G_SOURCE_CONTINUE;

  /* Shrinking throws away pages and caches that every call needs. */
  sb_engine_shrink ();
  sb_engine_call ("warmUp", NULL, 0);
  sb_image_release_pages ();
  return G_SOURCE_REMOVE;
}

static void
start_preloading (gpointer user_data)
{
  g_idle_add (preload, NULL);
}

void
sb_loop_run (void)
{
  g_timeout_add_once (PRELOAD_DELAY_MS, start_preloading, NULL);
  for (;;)
    {
      g_main_context_iteration (NULL, TRUE);
      empty_inbox ();
    }
}
