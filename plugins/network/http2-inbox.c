/* SPDX-License-Identifier: MIT */

#include "network/http2-inbox.h"

#define PIECE_BYTES (64 * SB_KIB)
#define MAX_WINDOW_BYTES (16 * SB_MIB)

/* For all runs together, since the memory is the daemon's and counts against no tool's limit. */
#define MAX_EXTRA_BYTES (64 * SB_MIB)

static gsize all_extra_bytes;

static gsize
window_bytes (const SbInbox *inbox)
{
  return SB_FIRST_WINDOW_BYTES + inbox->extra_bytes;
}

/* Frames are joined, or a window full of tiny ones would take many times its size. */
void
sb_inbox_add (SbInbox *inbox, const guint8 *data, gsize length)
{
  GByteArray *last = g_queue_peek_tail (&inbox->pieces);

  if (last == NULL || last->len + length > PIECE_BYTES)
    {
      last = g_byte_array_sized_new (PIECE_BYTES);
      g_queue_push_tail (&inbox->pieces, last);
    }

  g_byte_array_append (last, data, length);
  inbox->n_bytes += length;
}

GBytes *
sb_inbox_take (SbInbox *inbox)
{
  GByteArray *first = g_queue_pop_head (&inbox->pieces);

  if (first == NULL)
    return g_bytes_new (NULL, 0);

  inbox->n_bytes -= first->len;
  inbox->passed_bytes += first->len;
  return g_byte_array_free_to_bytes (first);
}

gboolean
sb_inbox_is_starved (const SbInbox *inbox)
{
  return inbox->n_bytes == 0 && inbox->passed_bytes >= window_bytes (inbox);
}

gboolean
sb_inbox_is_half_full (const SbInbox *inbox)
{
  return inbox->n_bytes >= window_bytes (inbox) / 2;
}

gsize
sb_inbox_widen (SbInbox *inbox)
{
  gsize added = window_bytes (inbox);

  if (added >= MAX_WINDOW_BYTES || all_extra_bytes + added > MAX_EXTRA_BYTES)
    return 0;

  all_extra_bytes += added;
  inbox->extra_bytes += added;
  inbox->passed_bytes = 0;
  return window_bytes (inbox);
}

void
sb_inbox_clear (SbInbox *inbox)
{
  all_extra_bytes -= inbox->extra_bytes;
  g_queue_clear_full (&inbox->pieces, (GDestroyNotify) g_byte_array_unref);
  *inbox = (SbInbox){ 0 };
}
