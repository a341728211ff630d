/* SPDX-License-Identifier: MIT */

#include "worker/natives.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/worker-protocol.h"
#include "worker/loop.h"

static const SbValue undefined = { .type = SB_VALUE_UNDEFINED };

static SbValue
native_send (const SbValue *args)
{
  SbJson body = sb_json_view (args[3].data, args[3].length);

  if (body.length > SB_MAX_PAYLOAD_BYTES || sb_json_exceeds_depth (body, SB_MAX_FRAME_DEPTH))
    return sb_value_number (FALSE);

  sb_loop_send (&(SbFrame){ (SbFrameType) args[0].number, (guint32) args[1].number, args[2].data,
                            body, -1, args[4].data, args[4].length });
  return sb_value_number (TRUE);
}

static SbValue
native_await_daemon (const SbValue *args)
{
  struct pollfd channel = { .fd = SB_WORKER_CHANNEL_FD, .events = POLLIN };

  poll (&channel, 1, -1);
  return undefined;
}

static SbValue
native_start_timer (const SbValue *args)
{
  sb_loop_start_timer ((guint) args[0].number, args[1].number);
  return undefined;
}

static SbValue
native_stop_timer (const SbValue *args)
{
  sb_loop_stop_timer ((guint) args[0].number);
  return undefined;
}

static SbValue
native_watch (const SbValue *args)
{
  return sb_value_number (
      sb_loop_watch ((int) args[0].number, args[1].number != 0 ? G_IO_OUT : G_IO_IN));
}

static SbValue
native_unwatch (const SbValue *args)
{
  g_source_remove ((guint) args[0].number);
  return undefined;
}

static SbValue
native_receive (const SbValue *args)
{
  static char buffer[64 * SB_KIB];
  gssize length = recv ((int) args[0].number, buffer, sizeof buffer, MSG_DONTWAIT);

  if (length < 0 && errno == EAGAIN)
    return undefined;

  return sb_value_data (SB_VALUE_BYTES, buffer, MAX (length, 0), NULL);
}

static SbValue
native_transmit (const SbValue *args)
{
  gssize sent =
      send ((int) args[0].number, args[1].data, args[1].length, MSG_DONTWAIT | MSG_NOSIGNAL);

  return sb_value_number (sent < 0 && errno == EAGAIN ? 0 : (double) sent);
}

static SbValue
native_read_at (const SbValue *args)
{
  return sb_value_number ((double) pread ((int) args[0].number, (char *) args[2].data,
                                          args[2].length, (off_t) args[1].number));
}

static SbValue
native_finish (const SbValue *args)
{
  shutdown ((int) args[0].number, SHUT_WR);
  return undefined;
}

static SbValue
native_close (const SbValue *args)
{
  close ((int) args[0].number);
  return undefined;
}

static SbValue
native_now (const SbValue *args)
{
  return sb_value_number ((double) g_get_monotonic_time () / G_TIME_SPAN_MILLISECOND);
}

static gint64
to_microseconds (struct timeval time)
{
  return time.tv_sec * G_USEC_PER_SEC + time.tv_usec;
}

static SbValue
native_usage (const SbValue *args)
{
  struct rusage usage = { 0 };
  char *json;

  getrusage (RUSAGE_SELF, &usage);
  json = g_strdup_printf ("{\"user\":%" G_GINT64_FORMAT ",\"system\":%" G_GINT64_FORMAT
                          ",\"peakBytes\":%" G_GINT64_FORMAT "}",
                          to_microseconds (usage.ru_utime), to_microseconds (usage.ru_stime),
                          (gint64) usage.ru_maxrss * SB_KIB);
  return sb_value_data (SB_VALUE_STRING, json, strlen (json), json);
}

static SbValue
native_fit_memory (const SbValue *args)
{
  sb_engine_fit_memory ((guint) args[0].number);
  return undefined;
}

static const SbNative natives[] = {
  { "send", "nnssb", native_send },
  { "awaitDaemon", "", native_await_daemon },
  { "startTimer", "nn", native_start_timer },
  { "stopTimer", "n", native_stop_timer },
  { "watch", "nn", native_watch },
  { "unwatch", "n", native_unwatch },
  { "receive", "n", native_receive },
  { "transmit", "nb", native_transmit },
  { "readAt", "nnb", native_read_at },
  { "finish", "n", native_finish },
  { "close", "n", native_close },
  { "now", "", native_now },
  { "usage", "", native_usage },
  { "fitMemory", "n", native_fit_memory },
  { NULL, NULL, NULL },
};

const SbNative *const sb_natives[] = {
  natives,
  sb_bytes_natives,
  sb_crypto_natives,
  sb_compression_natives,
  sb_segment_natives,
  sb_sqlite_callback_natives,
  sb_sqlite_connection_natives,
  sb_sqlite_statement_natives,
  sb_sqlite_transfer_natives,
  NULL,
};
