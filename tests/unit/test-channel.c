/* SPDX-License-Identifier: MIT */

#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/bounds.h"
#include "base/channel.h"
#include "base/cleanup.h"

typedef struct
{
  int far_end;
  SbChannel *channel;
  GPtrArray *frames; /* "id name body-length descriptor-size" */
  gboolean closed;
  gboolean offended;
} Fixture;

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  Fixture *f = user_data;

  g_ptr_array_add (f->frames,
                   g_strdup_printf ("%u %s %zu %d", frame->id, frame->name, frame->body.length,
                                    (int) lseek (frame->fd, 0, SEEK_END)));
}

static void
on_closed (const GError *error, gpointer user_data)
{
  Fixture *f = user_data;

  f->closed = TRUE;
  f->offended = error != NULL;
}

static const SbChannelHandlers handlers = { on_frame, on_closed };

static void
set_up (Fixture *f, gconstpointer data)
{
  int ends[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, ends));
  *f = (Fixture){ ends[0], sb_channel_new (ends[1], &handlers, f),
                  g_ptr_array_new_with_free_func (g_free), FALSE, FALSE };
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  sb_clear_fd (&f->far_end);
  sb_channel_free (f->channel);
  g_ptr_array_unref (f->frames);
}

/* Large frames fill the socket, so that later ones and their descriptors queue. */
static void
test_keeps_order (Fixture *f, gconstpointer data)
{
  SbChannel *sender = sb_channel_new (g_steal_fd (&f->far_end), &handlers, f);
  g_autoptr (GPtrArray) sent = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GRand) rand = g_rand_new_with_seed (20260101);

  for (guint32 id = 0; id < 300; id++)
    {
      g_autofree char *body =
          g_strnfill (g_rand_int_range (rand, 1, id % 10 == 0 ? 500000 : 50), '7');
      g_autofd int fd = g_rand_boolean (rand) ? memfd_create ("", 0) : -1;

      if (fd >= 0)
        g_assert_no_errno (ftruncate (fd, id));
      sb_channel_send (sender, &(SbFrame){ SB_FRAME_EVENT, id, "name", sb_json_of (body), fd });
      g_ptr_array_add (
          sent, g_strdup_printf ("%u name %zu %d", id, strlen (body), fd >= 0 ? (int) id : -1));
      if (g_rand_boolean (rand))
        g_main_context_iteration (NULL, FALSE);
    }

  while (f->frames->len < sent->len && !f->closed)
    g_main_context_iteration (NULL, TRUE);

  g_assert_false (f->closed);
  for (guint i = 0; i < sent->len; i++)
    g_assert_cmpstr (f->frames->pdata[i], ==, sent->pdata[i]);
  sb_channel_free (sender);
}

typedef struct
{
  const char *name;
  guint32 body_length;
  guint8 type;
  guint16 name_length;
  const char *payload;
} RawFrame;

static void
send_bytewise (Fixture *f, const RawFrame *frame)
{
  struct
  {
    guint32 body_length, data_length, id;
    guint8 type, has_fd;
    guint16 name_length;
    char payload[16];
  } bytes = { frame->body_length, 0, 1, frame->type, 0, frame->name_length, { 0 } };
  gsize length = 16 + g_strlcpy (bytes.payload, frame->payload, sizeof bytes.payload);

  for (gsize i = 0; i < length && !f->closed; i++)
    {
      g_assert_cmpint (write (f->far_end, (char *) &bytes + i, 1), ==, 1);
      g_main_context_iteration (NULL, TRUE);
    }
}

static void
test_refuses (Fixture *f, gconstpointer bad)
{
  send_bytewise (f, &(RawFrame){ "", 2, SB_FRAME_CALL, 1, "m{}" });
  g_assert_false (f->closed);

  send_bytewise (f, bad);
  g_assert_true (f->offended);
  g_assert_cmpuint (f->frames->len, ==, 1);
}

int
main (int argc, char **argv)
{
  static const RawFrame bad[] = {
    { "/channel/refuses/a-length-before-its-body", SB_MAX_FRAME_BYTES + 1, SB_FRAME_CALL, 0, "" },
    { "/channel/refuses/an-unknown-type", 2, 9, 0, "{}" },
    { "/channel/refuses/a-long-name", 2, SB_FRAME_CALL, SB_MAX_FRAME_NAME + 1, "" },
    { "/channel/refuses/a-binary-name", 2, SB_FRAME_CALL, 1, "\xff{}" },
    { "/channel/refuses/an-empty-body", 0, SB_FRAME_CALL, 0, "" },
    { "/channel/refuses/bad-json", 2, SB_FRAME_CALL, 0, "{]" },
    { "/channel/refuses/bad-utf8", 3, SB_FRAME_CALL, 0, "\"\xff\"" },
  };

  g_test_init (&argc, &argv, NULL);
  g_test_add ("/channel/keeps-order-and-descriptors", Fixture, NULL, set_up, test_keeps_order,
              tear_down);
  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    g_test_add (bad[i].name, Fixture, &bad[i], set_up, test_refuses, tear_down);

  return g_test_run ();
}
