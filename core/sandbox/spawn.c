/* SPDX-License-Identifier: MIT */

#include "sandbox/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/cleanup.h"

/* Its input ends when we do. Only then does it read which groups there are. */
#define SWEEPER_SCRIPT "read -r nothing; read -r groups <&3; kill -s KILL -- $groups"

static GList *groups;
static int groups_fd = -1;

/* posix_spawn() spares the daemon a fork(), after which each of its pages would fault on the next
 * write. */
int
sb_spawn (char **argv, const int *fds, int n_fds, GPid *pid)
{
  char *no_environment[] = { NULL };
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  int spare = n_fds;
  int result;

  /* Going by way of spare numbers keeps one dup2() from undoing another. */
  for (int i = 0; i < n_fds; i++)
    spare = MAX (spare, fds[i] + 1);

  posix_spawn_file_actions_init (&actions);
  for (int i = 0; i < n_fds; i++)
    posix_spawn_file_actions_adddup2 (&actions, fds[i], spare + i);
  for (int i = 0; i < n_fds; i++)
    posix_spawn_file_actions_adddup2 (&actions, spare + i, i);
  posix_spawn_file_actions_addclosefrom_np (&actions, n_fds);

  /* Ctrl-C at a daemon in the foreground is for the daemon to act on. */
  posix_spawnattr_init (&attributes);
  posix_spawnattr_setflags (&attributes, POSIX_SPAWN_SETPGROUP);

  result = posix_spawnp (pid, argv[0], &actions, &attributes, argv, no_environment);
  posix_spawnattr_destroy (&attributes);
  posix_spawn_file_actions_destroy (&actions);
  return result;
}

/* Returns the file from which the sweeper will read, or -1. Our end of its input is never closed.
 */
static int
start_sweeper (void)
{
  const char *argv[] = { "/bin/sh", "-c", SWEEPER_SCRIPT, "sunaba-sweeper", NULL };
  g_autofd int list = memfd_create ("groups", MFD_CLOEXEC);
  g_autofd int null = open ("/dev/null", O_WRONLY | O_CLOEXEC);
  int input[2];
  GPid pid;

  if (list < 0 || null < 0 || pipe2 (input, O_CLOEXEC) < 0)
    return -1;

  if (sb_spawn ((char **) argv, (int[]){ input[0], null, null, list }, 4, &pid) != 0)
    {
      close (input[1]);
      sb_clear_fd (&list);
    }

  close (input[0]);
  return g_steal_fd (&list);
}

/* The sweeper reads one line, so what is left of a longer one does no harm. */
static void
write_groups (void)
{
  g_autoptr (GString) line = g_string_new (NULL);

  for (GList *link = groups; link != NULL; link = link->next)
    g_string_append_printf (line, " -%d", GPOINTER_TO_INT (link->data));
  g_string_append_c (line, '\n');

  if (groups_fd >= 0 && pwrite (groups_fd, line->str, line->len, 0) < 0)
    g_debug ("Cannot note the sandboxes that are starting: %s", g_strerror (errno));
}

void
sb_sweeper_ensure (void)
{
  if (groups_fd < 0)
    groups_fd = start_sweeper ();
}

void
sb_sweeper_add (GPid group)
{
  groups = g_list_prepend (groups, GINT_TO_POINTER (group));
  write_groups ();
}

void
sb_sweeper_remove (GPid group)
{
  groups = g_list_remove (groups, GINT_TO_POINTER (group));
  write_groups ();
}
