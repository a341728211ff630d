/* SPDX-License-Identifier: MIT */

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/channel.h"
#include "fuzz.h"

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  g_autoptr (GBytes) data = g_bytes_new (frame->data, frame->data_length);
  SbJson body;

  g_assert_cmpuint (strlen (frame->name), <=, SB_MAX_FRAME_NAME);
  g_assert_true (sb_json_parse (frame->body.text, frame->body.length, G_MAXSIZE, &body, NULL));
  g_assert_cmpuint (g_bytes_get_size (data), <=, SB_MAX_FRAME_DATA_BYTES);
  g_assert_cmpint (frame->fd, ==, -1);
}

static void
on_closed (const GError *error, gpointer closed)
{
  *(gboolean *) closed = TRUE;
}

/* The first byte says where the input is split into two writes. */
int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const SbChannelHandlers handlers = { on_frame, on_closed };
  gboolean closed = FALSE;
  SbChannel *channel;
  gsize split;
  int ends[2];

  if (size == 0)
    return 0;

  split = MIN (data[0], size - 1);
  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, ends));
  channel = sb_channel_new (ends[0], &handlers, &closed);
  send (ends[1], data + 1, split, MSG_NOSIGNAL);
  g_main_context_iteration (NULL, FALSE);
  send (ends[1], data + 1 + split, size - 1 - split, MSG_NOSIGNAL | MSG_DONTWAIT);
  close (ends[1]);
  while (!closed)
    g_main_context_iteration (NULL, TRUE);

  sb_channel_free (channel);
  return 0;
}
