/* SPDX-License-Identifier: MIT */

/* sunaba-worker: runs one session's JavaScript. The daemon starts it inside
 * bubblewrap; the build runs it once to write the image. */

#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "base/worker-protocol.h"
#include "worker/image.h"
#include "worker/lockdown.h"
#include "worker/loop.h"
#include "worker/natives.h"
#include "worker/parent.h"

static void
choose_time_zone (void)
{
  const char *name = g_getenv ("TZ");
  g_autofree char *path = g_strconcat ("/zoneinfo/", name, NULL);

  g_setenv ("ICU_TIMEZONE_FILES_DIR", SB_WORKER_ZONES_FOLDER, TRUE);

  /* ICU takes a name as short as "CET" or "Iran" for an abbreviation unless libc, which has no
   * rules here, agrees on its offset. The engine reads a name out of such a path unchecked. */
  if (name != NULL && name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z)] == '\0')
    g_setenv ("TZ", path, TRUE);
}

static gboolean
start_engine (GError **error)
{
  /* Each further arena would hold on to memory of its own. */
  mallopt (M_ARENA_MAX, 1);

  choose_time_zone ();
  if (!sb_image_open (SB_WORKER_IMAGE_FD, error) || !sb_engine_start (sb_natives, NULL, error) ||
      !sb_engine_load_main ("main.js", error))
    return FALSE;

  close (SB_WORKER_IMAGE_FD);
  sb_engine_call ("onStart", NULL, 0);
  return TRUE;
}

static gboolean
lock_down (int channel_fd, GError **error)
{
  sb_loop_connect (channel_fd);
  if (!sb_lock_down (SB_WORKER_FILTER_FD, error))
    return FALSE;

  close (SB_WORKER_FILTER_FD);
  return TRUE;
}

static gboolean
become_ready (GError **error)
{
  if (!lock_down (SB_WORKER_CHANNEL_FD, error))
    return FALSE;

  sb_loop_send (&(SbFrame){ .type = SB_FRAME_EVENT, .name = "ready", .fd = -1 });
  return TRUE;
}

static gboolean
become_ready_in_child (GError **error)
{
  int ours, theirs;

  if (!sb_parent_fork (&ours, &theirs, error) || !lock_down (ours, error))
    return FALSE;

  sb_parent_announce (theirs);
  return TRUE;
}

static gboolean
write_image (const char *folder, const char *path, GError **error)
{
  g_autoptr (GBytes) self_hosted = NULL;

  return sb_engine_start (NULL, &self_hosted, error) &&
         sb_image_write (folder, path, self_hosted, sb_engine_compile, error);
}

int
main (int argc, char **argv)
{
  gboolean is_parent = argc == 2 && g_str_equal (argv[1], SB_WORKER_PARENT_OPTION);
  g_autoptr (GError) error = NULL;

  /* _exit() throughout: the engine's static destructors expect a shutdown. */
  if (argc == 4 && g_str_equal (argv[1], "--write-image"))
    {
      if (write_image (argv[2], argv[3], &error))
        _exit (EXIT_SUCCESS);
    }
  else if (start_engine (&error) && (is_parent ? become_ready_in_child : become_ready) (&error))
    sb_loop_run ();

  g_printerr ("%s\n", error->message);
  _exit (EXIT_FAILURE);
}
