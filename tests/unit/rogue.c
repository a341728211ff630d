/* SPDX-License-Identifier: MIT */

/* Stands in for a worker that a tool has taken over. Its "source" is JSON:
 * {metadata, frames: [{type, name, body}], junk?}. It sends those frames while
 * it loads and again in main, and returns what each was answered with. */

#include <string.h>
#include <unistd.h>

#include "base/channel.h"
#include "base/json-writer.h"
#include "base/worker-protocol.h"

static SbChannel *channel;
static char *plan;
static GString *answers;
static guint32 step_id;
static gboolean in_main;
static gsize n_open;

static void
finish_step (void)
{
  SbJson metadata = sb_json_get (sb_json_of (plan), "metadata");
  g_autofree char *result =
      g_strdup_printf ("{\"structuredContent\":{\"answers\":%s]}}", answers->str);

  sb_channel_send (channel, &(SbFrame){ SB_FRAME_RESULT, step_id, NULL,
                                        in_main ? sb_json_of (result) : metadata, -1 });
}

static void
start_step (const SbFrame *frame)
{
  static guint32 last_id = 1000;
  g_autofree char *junk = NULL;
  SbJson next, type, name, body;

  in_main = plan != NULL;
  step_id = frame->id;
  if (!in_main)
    plan = sb_json_get_string (frame->body, "source");

  junk = sb_json_get_string (sb_json_of (plan), "junk");
  if (junk != NULL && write (SB_WORKER_CHANNEL_FD, junk, strlen (junk)) < 0)
    _exit (1);

  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (plan), "frames"));
       sb_json_next (&iter, NULL, &next);)
    {
      g_autofree char *text = NULL;
      SbFrameType kind;

      sb_json_unpack (next, "type", &type, "name", &name, "body", &body, NULL);
      text = sb_json_to_string (name);
      kind = sb_json_to_int (type, SB_FRAME_CALL);
      n_open += kind == SB_FRAME_CALL;
      sb_channel_send (channel, &(SbFrame){ kind, kind == SB_FRAME_CALL ? ++last_id : step_id, text,
                                            body, SB_WORKER_IMAGE_FD });
    }

  if (n_open == 0)
    finish_step ();
}

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  if (frame->type == SB_FRAME_CALL)
    start_step (frame);
  else if (frame->type != SB_FRAME_EVENT)
    {
      gboolean can_write = frame->fd >= 0 && write (frame->fd, "x", 1) == 1;

      sb_json_add_string (answers, NULL,
                          frame->type == SB_FRAME_ERROR ? frame->name
                          : can_write                   ? "writable"
                                                        : "ok");
      if (--n_open == 0)
        finish_step ();
    }
}

static void
on_closed (const GError *error, gpointer user_data)
{
  _exit (0);
}

int
main (void)
{
  static const SbChannelHandlers handlers = { on_frame, on_closed };

  answers = sb_json_new ('[');
  channel = sb_channel_new (SB_WORKER_CHANNEL_FD, &handlers, NULL);
  sb_channel_send (channel, &(SbFrame){ .type = SB_FRAME_EVENT, .name = "ready", .fd = -1 });
  for (;;)
    g_main_context_iteration (NULL, TRUE);
}
