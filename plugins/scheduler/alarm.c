/* SPDX-License-Identifier: MIT */

#include "scheduler/alarm.h"

#include <glib-unix.h>
#include <sys/timerfd.h>

#include "base/cleanup.h"
#include "base/error.h"

static int timer_fd = -1;
static guint watch;
static void (*on_ring) (void);

gint64
sb_now (void)
{
  return g_get_real_time () / G_USEC_PER_SEC;
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer user_data)
{
  guint64 n_expirations;

  if (read (fd, &n_expirations, sizeof n_expirations) > 0 || errno == ECANCELED)
    on_ring ();

  return G_SOURCE_CONTINUE;
}

gboolean
sb_alarm_open (void (*ring) (void), GError **error)
{
  if (timer_fd >= 0)
    return TRUE;

  timer_fd = timerfd_create (CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC);
  if (timer_fd < 0)
    return sb_fail_errno (error, "Cannot make a timer");

  on_ring = ring;
  watch = g_unix_fd_add (timer_fd, G_IO_IN, on_readable, NULL);
  return TRUE;
}

void
sb_alarm_close (void)
{
  sb_clear_source (&watch);
  sb_clear_fd (&timer_fd);
}

void
sb_alarm_set (gint64 time)
{
  struct itimerspec when = { .it_value.tv_sec = time == G_MAXINT64 ? 0 : MAX (time, 1) };

  /* A change of the clock that has not been read yet is reported here instead. */
  if (timerfd_settime (timer_fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &when, NULL) < 0 &&
      errno == ECANCELED)
    on_ring ();
}
