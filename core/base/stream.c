/* SPDX-License-Identifier: MIT */

#include "base/stream.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/bounds.h"
#include "base/cleanup.h"

#define READ_BYTES (64 * SB_KIB)
#define MAX_QUEUED_BYTES (256 * SB_MIB)

/* A descriptor arrives with the first byte of its message, so an honest peer
 * is never ahead by more than the message being read and the next. */
#define MAX_UNCLAIMED_FDS 2

typedef struct
{
  int fd;
  gsize sent;
  gsize length;
  char data[];
} Chunk;

typedef union
{
  struct cmsghdr header;
  char space[CMSG_SPACE (sizeof (int))];
} FdControl;

struct SbStream
{
  GSource source;
  gpointer tag;
  int fd;
  const SbStreamHandlers *handlers;
  gpointer user_data;

  GString *input;
  GQueue received_fds;
  gboolean input_ended;

  GQueue output; /* of Chunk */
  gsize queued_bytes;
  gboolean finishing;
  gboolean broken;
};

static void
chunk_free (gpointer data)
{
  Chunk *chunk = data;

  sb_clear_fd (&chunk->fd);
  g_free (chunk);
}

/* Makes poll() report a hang-up, so that the owner hears from the main loop. */
static void
break_stream (SbStream *stream)
{
  stream->broken = TRUE;
  shutdown (stream->fd, SHUT_RDWR);
}

static void
update_poll (SbStream *stream)
{
  GIOCondition events =
      (stream->input_ended ? 0 : G_IO_IN) | (stream->output.length ? G_IO_OUT : 0);

  g_source_modify_unix_fd (&stream->source, stream->tag, events);
}

/* Returns the number of bytes sent. */
static gsize
send_parts (SbStream *stream, const struct iovec *parts, gsize n_parts, int fd)
{
  struct msghdr message = { .msg_iov = (struct iovec *) parts, .msg_iovlen = n_parts };
  FdControl control = { 0 };
  gssize sent;

  if (fd >= 0)
    {
      control.header = (struct cmsghdr){ .cmsg_len = CMSG_LEN (sizeof fd),
                                         .cmsg_level = SOL_SOCKET,
                                         .cmsg_type = SCM_RIGHTS };
      memcpy (CMSG_DATA (&control.header), &fd, sizeof fd);
      message.msg_control = &control;
      message.msg_controllen = sizeof control;
    }

  sent = sendmsg (stream->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0 && errno != EAGAIN && errno != EINTR)
    break_stream (stream);

  return MAX (sent, 0);
}

static void
send_queued (SbStream *stream)
{
  Chunk *chunk;

  while ((chunk = g_queue_peek_head (&stream->output)) != NULL)
    {
      struct iovec rest = { chunk->data + chunk->sent, chunk->length - chunk->sent };
      gsize sent = send_parts (stream, &rest, 1, chunk->fd);

      if (sent == 0)
        return;

      sb_clear_fd (&chunk->fd);
      chunk->sent += sent;
      if (chunk->sent < chunk->length)
        return;

      stream->queued_bytes -= sizeof (Chunk) + chunk->length;
      chunk_free (g_queue_pop_head (&stream->output));
    }

  if (stream->finishing)
    shutdown (stream->fd, SHUT_WR);
  update_poll (stream);
}

void
sb_stream_write (SbStream *stream, const struct iovec *parts, gsize n_parts, int fd)
{
  gsize total = 0;
  gsize skip;
  Chunk *chunk;

  for (gsize i = 0; i < n_parts; i++)
    total += parts[i].iov_len;

  skip = stream->output.length == 0 ? send_parts (stream, parts, n_parts, fd) : 0;
  if (skip == total || stream->broken)
    return;

  chunk = g_malloc (sizeof (Chunk) + total - skip);
  *chunk = (Chunk){ .fd = skip == 0 && fd >= 0 ? fcntl (fd, F_DUPFD_CLOEXEC, 3) : -1 };
  for (gsize i = 0; i < n_parts; i++)
    {
      gsize start = MIN (skip, parts[i].iov_len);

      memcpy (chunk->data + chunk->length, (char *) parts[i].iov_base + start,
              parts[i].iov_len - start);
      chunk->length += parts[i].iov_len - start;
      skip -= start;
    }

  g_queue_push_tail (&stream->output, chunk);
  stream->queued_bytes += sizeof (Chunk) + chunk->length;
  if (stream->queued_bytes > MAX_QUEUED_BYTES)
    break_stream (stream);
  update_poll (stream);
}

void
sb_stream_flush (SbStream *stream, int timeout_ms)
{
  struct pollfd writable = { .fd = stream->fd, .events = POLLOUT };

  while (stream->output.length > 0 && !stream->broken && poll (&writable, 1, timeout_ms) != 0)
    send_queued (stream);
}

void
sb_stream_finish (SbStream *stream)
{
  stream->finishing = TRUE;
  send_queued (stream);
}

int
sb_stream_take_fd (SbStream *stream)
{
  if (g_queue_is_empty (&stream->received_fds))
    return -1;

  return GPOINTER_TO_INT (g_queue_pop_head (&stream->received_fds));
}

/* Returns FALSE at the end of the input. */
static gboolean
receive (SbStream *stream)
{
  gsize held = stream->input->len;
  struct iovec room = { g_string_set_size (stream->input, held + READ_BYTES)->str + held,
                        READ_BYTES };
  FdControl control;
  /* The exact length leaves room for one descriptor; the kernel closes any more. */
  struct msghdr message = { .msg_iov = &room,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = CMSG_LEN (sizeof (int)) };
  gssize received = recvmsg (stream->fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

  g_string_truncate (stream->input, held + MAX (received, 0));
  if (received < 0)
    return errno == EAGAIN || errno == EINTR;

  if (CMSG_FIRSTHDR (&message) != NULL && control.header.cmsg_type == SCM_RIGHTS)
    {
      int fd;

      memcpy (&fd, CMSG_DATA (&control.header), sizeof fd);
      g_queue_push_tail (&stream->received_fds, GINT_TO_POINTER (fd));
    }

  return received > 0 && stream->received_fds.length <= MAX_UNCLAIMED_FDS;
}

static void
deliver (SbStream *stream)
{
  GString *input = stream->input;
  gsize done = 0;

  while (done < input->len && !g_source_is_destroyed (&stream->source))
    {
      gsize used =
          stream->handlers->input (input->str + done, input->len - done, stream->user_data);

      if (used == 0)
        break;
      done += used;
    }

  if (done > 0 && input->allocated_len > 4 * READ_BYTES)
    {
      /* Give back the memory that a large message took. */
      stream->input = g_string_new_len (input->str + done, (gssize) (input->len - done));
      g_string_free (input, TRUE);
    }
  else if (done > 0)
    g_string_erase (input, 0, (gssize) done);
}

void
sb_stream_wait (SbStream *stream)
{
  struct pollfd readable = { .fd = stream->fd, .events = POLLIN };

  /* As the main loop does, since a handler may free the stream. */
  g_source_ref (&stream->source);
  poll (&readable, 1, -1);
  if (receive (stream))
    deliver (stream);
  else
    stream->handlers->ended (TRUE, stream->user_data);
  g_source_unref (&stream->source);
}

static gboolean
stream_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  SbStream *stream = (SbStream *) source;
  GIOCondition ready = g_source_query_unix_fd (source, stream->tag);
  gboolean hung_up = (ready & (G_IO_HUP | G_IO_ERR)) != 0;

  if (ready & G_IO_OUT)
    send_queued (stream);
  if (!hung_up && !(ready & G_IO_IN))
    return G_SOURCE_CONTINUE;

  if (!stream->input_ended && receive (stream))
    {
      deliver (stream);
      return G_SOURCE_CONTINUE;
    }

  stream->input_ended = TRUE;
  update_poll (stream);
  stream->handlers->ended (hung_up, stream->user_data);
  return hung_up ? G_SOURCE_REMOVE : G_SOURCE_CONTINUE;
}

static void
stream_finalize (GSource *source)
{
  SbStream *stream = (SbStream *) source;

  for (int fd; (fd = sb_stream_take_fd (stream)) >= 0;)
    close (fd);
  g_queue_clear_full (&stream->output, chunk_free);
  g_string_free (stream->input, TRUE);
  close (stream->fd);
}

SbStream *
sb_stream_new (int fd, const SbStreamHandlers *handlers, gpointer user_data)
{
  static GSourceFuncs funcs = { .dispatch = stream_dispatch, .finalize = stream_finalize };
  SbStream *stream = (SbStream *) g_source_new (&funcs, sizeof (SbStream));

  stream->fd = fd;
  stream->handlers = handlers;
  stream->user_data = user_data;
  stream->input = g_string_new (NULL);
  stream->tag = g_source_add_unix_fd (&stream->source, fd, G_IO_IN);

  /* No handler runs the loop. To guard against that, GLib would take the descriptor out and put it
   * back around each dispatch, and wake itself up both times. */
  g_source_set_can_recurse (&stream->source, TRUE);
  g_source_attach (&stream->source, g_main_context_get_thread_default ());
  return stream;
}

/* The main loop holds a reference while it dispatches, which is what lets a
 * handler free its own stream. */
void
sb_stream_free (SbStream *stream)
{
  g_source_destroy (&stream->source);
  g_source_unref (&stream->source);
}
