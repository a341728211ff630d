/* SPDX-License-Identifier: MIT */

#include "sandbox/family.h"

#include <signal.h>
#include <string.h>
#include <sys/statfs.h>
#include <time.h>

#include "base/bounds.h"

/* Empty for a process that has gone. */
static char *
read_proc (pid_t pid, const char *name)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", pid, name);
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? text : g_strdup ("");
}

static gsize
field_bytes (const char *text, const char *field)
{
  const char *line = strstr (text, field);

  return line != NULL ? g_ascii_strtoull (line + strlen (field), NULL, 10) * SB_KIB : 0;
}

static void
add_children (GArray *family, pid_t pid)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d/task", pid);
  g_autoptr (GDir) threads = g_dir_open (folder, 0, NULL);

  for (const char *thread; threads != NULL && (thread = g_dir_read_name (threads)) != NULL;)
    {
      g_autofree char *name = g_strdup_printf ("task/%s/children", thread);
      g_autofree char *list = read_proc (pid, name);
      pid_t child;

      for (char *next = list; (child = (pid_t) g_ascii_strtoll (next, &next, 10)) > 0;)
        g_array_append_val (family, child);
    }
}

/* A process is visited before its children are listed. */
static void
visit_family (pid_t pid, void (*visit) (pid_t pid, gpointer user_data), gpointer user_data)
{
  g_autoptr (GArray) family = g_array_new (FALSE, FALSE, sizeof (pid_t));

  g_array_append_val (family, pid);
  for (guint i = 0; i < family->len; i++)
    {
      visit (g_array_index (family, pid_t, i), user_data);
      add_children (family, g_array_index (family, pid_t, i));
    }
}

static void
add_use (pid_t pid, gpointer user_data)
{
  g_autofree char *status = read_proc (pid, "status");
  struct timespec used = { 0 };
  SbUse *use = user_data;
  clockid_t clock;

  if (clock_getcpuclockid (pid, &clock) == 0)
    clock_gettime (clock, &used);

  use->anonymous_bytes += field_bytes (status, "\nRssAnon:");
  use->shared_bytes += field_bytes (status, "\nRssShmem:");
  use->peak_bytes += field_bytes (status, "\nVmHWM:");
  use->cpu_us += used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

SbUse
sb_process_get_use (pid_t pid)
{
  SbUse use = { 0 };

  add_use (pid, &use);
  return use;
}

SbUse
sb_family_get_use (pid_t pid)
{
  SbUse use = { 0 };

  visit_family (pid, add_use, &use);
  return use;
}

static void
add_shares (pid_t pid, gpointer user_data)
{
  g_autofree char *sums = read_proc (pid, "smaps_rollup");
  SbShares *shares = user_data;

  shares->file_bytes += field_bytes (sums, "\nPss_File:");
  shares->shared_bytes += field_bytes (sums, "\nPss_Shmem:");
}

SbShares
sb_family_get_shares (pid_t pid)
{
  SbShares shares = { 0 };

  visit_family (pid, add_shares, &shares);
  return shares;
}

gsize
sb_family_get_tmp_bytes (pid_t pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/root/tmp", pid);
  struct statfs tmp;

  return statfs (path, &tmp) == 0 ? (tmp.f_blocks - tmp.f_bfree) * tmp.f_bsize : 0;
}

static void
send_signal (pid_t pid, gpointer signal)
{
  kill (pid, GPOINTER_TO_INT (signal));
}

void
sb_family_set_frozen (pid_t pid, gboolean frozen)
{
  visit_family (pid, send_signal, GINT_TO_POINTER (frozen ? SIGSTOP : SIGCONT));
}
