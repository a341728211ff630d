/* SPDX-License-Identifier: MIT */

/* The channel has a main context of its own, which whoever holds the lock may
 * run. So a thread can wait for an answer without running the plugin's sources. */

#include "host/link.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/socket.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"

static GMutex lock;
static GMainContext *context;
static SbChannel *channel;
static SbLinkFunc on_other_frame;

static GHashTable *answers; /* a request's id → SbFrame, or NULL until that comes */

static SbFrame *
frame_copy (const SbFrame *frame)
{
  SbFrame *copy = g_new (SbFrame, 1);

  *copy = (SbFrame){ frame->type,
                     frame->id,
                     g_strdup (frame->name),
                     sb_json_view (sb_json_dup (frame->body), frame->body.length),
                     frame->fd >= 0 ? fcntl (frame->fd, F_DUPFD_CLOEXEC, 3) : -1,
                     g_memdup2 (frame->data, frame->data_length),
                     frame->data_length };
  return copy;
}

static void
frame_free (SbFrame *frame)
{
  sb_clear_fd (&frame->fd);
  g_free ((char *) frame->name);
  g_free ((char *) frame->body.text);
  g_free ((gpointer) frame->data);
  g_free (frame);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbFrame, frame_free)

static void
deliver (gpointer data)
{
  g_autoptr (SbFrame) frame = data;

  on_other_frame (frame);
}

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  if (frame->type != SB_FRAME_CALL && g_hash_table_contains (answers, GUINT_TO_POINTER (frame->id)))
    g_hash_table_insert (answers, GUINT_TO_POINTER (frame->id), frame_copy (frame));
  else
    g_idle_add_once (deliver, frame_copy (frame));
}

static void
on_closed (const GError *error, gpointer user_data)
{
  _exit (EXIT_SUCCESS);
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer user_data)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  g_main_context_iteration (context, FALSE);
  return G_SOURCE_CONTINUE;
}

void
sb_link_open (int fd, SbLinkFunc func)
{
  static const SbChannelHandlers handlers = { on_frame, on_closed };

  /* With room for several pieces of an output, a plugin works on while the daemon writes. The
   * kernel may grant less. */
  setsockopt (fd, SOL_SOCKET, SO_SNDBUF, &(int){ SB_MIB }, sizeof (int));

  on_other_frame = func;
  answers = g_hash_table_new (NULL, NULL);
  context = g_main_context_new ();
  g_main_context_push_thread_default (context);
  channel = sb_channel_new (fd, &handlers, NULL);
  g_main_context_pop_thread_default (context);

  sb_channel_trust_peer (channel);
  g_unix_fd_add (fd, G_IO_IN | G_IO_HUP, on_readable, NULL);
}

void
sb_link_send (const SbFrame *frame)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  sb_channel_send (channel, frame);
  sb_channel_flush (channel, -1);
}

guint32
sb_link_new_id (void)
{
  static int last_id;

  return g_atomic_int_add (&last_id, 1) + 1;
}

guint32
sb_link_request (const char *method, SbJson params)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  guint32 id = sb_link_new_id ();

  g_hash_table_insert (answers, GUINT_TO_POINTER (id), NULL);
  sb_channel_send (channel, &(SbFrame){ SB_FRAME_CALL, id, method, params, -1 });
  sb_channel_flush (channel, -1);
  return id;
}

char *
sb_link_await (guint32 id, int *fd)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (SbFrame) frame = NULL;

  while ((frame = g_hash_table_lookup (answers, GUINT_TO_POINTER (id))) == NULL)
    sb_channel_wait (channel);

  g_hash_table_remove (answers, GUINT_TO_POINTER (id));
  if (frame->type == SB_FRAME_ERROR)
    {
      g_autoptr (GError) error = sb_error_new_from_code (frame->name, "");

      errno = error->domain == SB_ERRNO ? error->code : EIO;
      return NULL;
    }

  if (fd != NULL)
    *fd = g_steal_fd (&frame->fd);
  return sb_json_dup (frame->body);
}

void
sb_link_send_event (guint32 id, const char *name, GString *event, gconstpointer data,
                    gsize data_length)
{
  g_autoptr (GString) body = event;

  sb_link_send (
      &(SbFrame){ SB_FRAME_EVENT, id, name, sb_json_finish (body), -1, data, data_length });
}
