/* SPDX-License-Identifier: MIT */

#include "common/reader.h"

#include <glib-unix.h>

#include "base/bounds.h"
#include "base/cleanup.h"

#define READ_BYTES (64 * SB_KIB)
#define WORK_US 20000
#define REST_MS 60

/* More than a pipe or a socket holds. The limit is for a writer that is not done after all. */
#define MAX_DRAINED_READS 32

/* Counted, since a handler may free it. */
struct SbReader
{
  int fd;
  const SbReaderHandlers *handlers; /* NULL once it is freed */
  gpointer user_data;
  GString *input;
  guint source; /* the watch, or while it rests, the timer */
  gint64 worked_us;
};

static void
reader_clear (gpointer data)
{
  SbReader *reader = data;

  g_string_free (reader->input, TRUE);
}

static void
deliver (SbReader *reader)
{
  GString *input = reader->input;
  gsize done = 0;

  for (gsize used = 1; used > 0 && done < input->len && reader->handlers != NULL; done += used)
    used = reader->handlers->input (input->str + done, input->len - done, reader->user_data);

  if (done > 0 && input->allocated_len > 4 * READ_BYTES)
    {
      /* Give back the memory that a large message took. */
      reader->input = g_string_new_len (input->str + done, (gssize) (input->len - done));
      g_string_free (input, TRUE);
    }
  else
    g_string_erase (input, 0, (gssize) done);
}

/* Returns as read() does, but 0 also for a failure. */
static gssize
read_once (SbReader *reader)
{
  gsize held = reader->input->len;
  gssize length = read (
      reader->fd, g_string_set_size (reader->input, held + READ_BYTES)->str + held, READ_BYTES);

  if (length < 0 && errno != EAGAIN && errno != EINTR)
    length = 0;

  g_string_truncate (reader->input, held + MAX (length, 0));
  if (length > 0)
    deliver (reader);
  return length;
}

static void watch (gpointer user_data);

static void
rest_if_due (SbReader *reader)
{
  if (reader->worked_us < WORK_US)
    return;

  reader->worked_us = 0;
  g_source_remove (reader->source);
  reader->source = g_timeout_add_once (REST_MS, watch, reader);
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer user_data)
{
  SbReader *reader = g_rc_box_acquire (user_data);
  gint64 start_us = g_get_monotonic_time ();

  if (read_once (reader) == 0)
    {
      sb_clear_source (&reader->source);
      if (reader->handlers->ended != NULL)
        reader->handlers->ended (reader->user_data);
    }
  else if (reader->handlers != NULL)
    {
      reader->worked_us += g_get_monotonic_time () - start_us;
      rest_if_due (reader);
    }

  g_rc_box_release_full (reader, reader_clear);
  return G_SOURCE_CONTINUE;
}

static void
watch (gpointer user_data)
{
  SbReader *reader = user_data;

  reader->source = g_unix_fd_add (reader->fd, G_IO_IN | G_IO_HUP, on_readable, reader);
}

SbReader *
sb_reader_new (int fd, const SbReaderHandlers *handlers, gpointer user_data)
{
  SbReader *reader = g_rc_box_new (SbReader);

  *reader = (SbReader){ fd, handlers, user_data, g_string_new (NULL) };
  g_unix_set_fd_nonblocking (fd, TRUE, NULL);
  watch (reader);
  return reader;
}

void
sb_reader_free (SbReader *reader)
{
  reader->handlers = NULL;
  sb_clear_source (&reader->source);
  sb_clear_fd (&reader->fd);
  g_rc_box_release_full (reader, reader_clear);
}

void
sb_reader_forgive (SbReader *reader)
{
  reader->worked_us = 0;
}

void
sb_reader_drain (SbReader *reader)
{
  g_rc_box_acquire (reader);
  for (int i = 0; i < MAX_DRAINED_READS && reader->handlers != NULL; i++)
    if (read_once (reader) <= 0)
      break;
  g_rc_box_release_full (reader, reader_clear);
}
