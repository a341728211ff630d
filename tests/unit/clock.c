/* SPDX-License-Identifier: MIT */

/* Preloaded, this shifts the wall clock by the milliseconds in the file SUNABA_TEST_CLOCK, as a
 * 64-bit number. SIGURG says that they have changed, and wakes the timer that asked to hear of it.
 */

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define EXPORT __attribute__ ((visibility ("default")))
#define NS_PER_S 1000000000

static const volatile int64_t *shift_ms;
static volatile sig_atomic_t timer_fd = -1;

static void
shift (struct timespec *time, int64_t sign)
{
  int64_t ns = time->tv_sec * NS_PER_S + time->tv_nsec;

  if (shift_ms != NULL)
    ns += sign * *shift_ms * 1000000;
  *time = ns > 0 ? (struct timespec){ ns / NS_PER_S, ns % NS_PER_S } : (struct timespec){ 0, 1 };
}

EXPORT int
clock_gettime (clockid_t clock, struct timespec *time)
{
  int result = (int) syscall (SYS_clock_gettime, clock, time);

  if (result == 0 && clock == CLOCK_REALTIME)
    shift (time, 1);
  return result;
}

EXPORT int
gettimeofday (struct timeval *time, void *zone)
{
  struct timespec now;
  int result = clock_gettime (CLOCK_REALTIME, &now);

  *time = (struct timeval){ now.tv_sec, now.tv_nsec / 1000 };
  return result;
}

EXPORT int
timerfd_settime (int fd, int flags, const struct itimerspec *when, struct itimerspec *old)
{
  struct itimerspec real = *when;

  if ((flags & TFD_TIMER_ABSTIME) && real.it_value.tv_sec != 0)
    shift (&real.it_value, -1);
  if (flags & TFD_TIMER_CANCEL_ON_SET)
    timer_fd = fd;
  return (int) syscall (SYS_timerfd_settime, fd, flags, &real, old);
}

static void
on_clock_set (int number)
{
  if (timer_fd >= 0)
    syscall (SYS_timerfd_settime, timer_fd, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL);
}

__attribute__ ((constructor)) static void
start (void)
{
  const char *path = getenv ("SUNABA_TEST_CLOCK");
  int fd = path != NULL ? open (path, O_RDONLY | O_CLOEXEC) : -1;

  if (fd < 0)
    return;

  shift_ms = mmap (NULL, sizeof *shift_ms, PROT_READ, MAP_SHARED, fd, 0);
  close (fd);
  sigaction (SIGURG, &(struct sigaction){ .sa_handler = on_clock_set, .sa_flags = SA_RESTART },
             NULL);
}
