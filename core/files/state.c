/* SPDX-License-Identifier: MIT */

#include "files/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/error.h"
#include "files/fiber.h"

#define CHUNK_BYTES ((gint64) (128 * SB_KIB))

char *
sb_state_of (const struct stat *st)
{
  if (S_ISDIR (st->st_mode))
    return g_strdup (SB_STATE_FOLDER);

  return g_strdup_printf ("%jd %jd.%09ld", (intmax_t) st->st_size, (intmax_t) st->st_mtim.tv_sec,
                          st->st_mtim.tv_nsec);
}

char *
sb_state_at (const SbPlace *place)
{
  return place != NULL && place->exists ? sb_state_of (&place->st) : g_strdup (SB_STATE_ABSENT);
}

gboolean
sb_place_check_unchanged (const SbPlace *place, GError **error)
{
  SbPlace now = *place;
  g_autofree char *found = sb_state_at (place);
  g_autofree char *state = NULL;

  now.exists = fstatat (now.folder_fd, now.name, &now.st, AT_SYMLINK_NOFOLLOW) == 0;
  state = sb_state_at (&now);
  return g_str_equal (state, found) ||
         sb_fail_with_errno (error, ESTALE, "Another program is changing it. Try again.");
}

gboolean
sb_state_is_file (const char *state)
{
  return g_ascii_isdigit (*state);
}

gint64
sb_state_get_size (const char *state)
{
  return g_ascii_strtoll (state, NULL, 10);
}

struct timespec
sb_state_get_time (const char *state)
{
  char *dot;
  gint64 seconds = g_ascii_strtoll (strchr (state, ' '), &dot, 10);

  return (struct timespec){ seconds, g_ascii_strtoll (dot + 1, NULL, 10) };
}

struct timespec
sb_state_now (void)
{
  struct timespec now = { 0 };

  clock_gettime (CLOCK_REALTIME, &now);
  return now;
}

gboolean
sb_state_set_time (int fd, struct timespec modified, GError **error)
{
  return sb_check_call (futimens (fd, (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, modified }),
                        error);
}

char *
sb_identify (int fd, const char *name)
{
  struct statx st = { 0 };

  statx (fd, name, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &st);
  return g_strdup_printf ("%llu %lld.%u", st.stx_ino, st.stx_btime.tv_sec, st.stx_btime.tv_nsec);
}

gboolean
sb_read_range (int fd, gint64 start, gint64 end, SbChunkFunc func, gpointer user_data,
               GError **error)
{
  g_autofree char *chunk = g_malloc (CLAMP (end - start, 0, CHUNK_BYTES));
  gssize length = 0;

  for (; start < end; start += length, sb_fiber_pause ())
    {
      length = pread (fd, chunk, MIN (end - start, CHUNK_BYTES), start);
      if (length <= 0 || !func (chunk, length, start, user_data))
        break;
    }

  return sb_check_call (length, error);
}

typedef struct
{
  int fd;
  gint64 n_equal;
} Comparison;

static gboolean
compare_chunk (const char *bytes, gsize length, gint64 position, gpointer user_data)
{
  Comparison *other = user_data;
  g_autofree char *chunk = g_malloc (length);

  if (pread (other->fd, chunk, length, position) != (gssize) length ||
      memcmp (chunk, bytes, length) != 0)
    return FALSE;

  other->n_equal += (gint64) length;
  return TRUE;
}

gboolean
sb_files_are_equal (int a, int b, gint64 size)
{
  Comparison other = { b, 0 };

  return sb_read_range (a, 0, size, compare_chunk, &other, NULL) && other.n_equal == size;
}
