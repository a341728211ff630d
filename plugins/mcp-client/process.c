/* SPDX-License-Identifier: MIT */

#include "mcp-client/process.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/places.h"
#include "base/reason.h"

#define LIFELINE 3

/* It lives until its owner has freed it and the keeper has exited. */
struct SbProcess
{
  int lifeline;
  int errors;      /* kept open, so that a server which logs as it ends does not die of SIGPIPE */
  guint watch;     /* 0 once the keeper has exited */
  SbExitFunc func; /* NULL once it is freed */
  gpointer user_data;
};

static GSList *running;
static GSourceOnceFunc on_none_left;
static gpointer none_left_data;

static void
tell_if_none_left (void)
{
  GSourceOnceFunc func = on_none_left;

  if (running != NULL || func == NULL)
    return;

  on_none_left = NULL;
  func (none_left_data);
}

static char *
describe_exit (int status)
{
  int number = WIFSIGNALED (status) ? WTERMSIG (status) : WEXITSTATUS (status) - 128;

  return number > 0 && number < SIGRTMIN
             ? g_strdup_printf ("was ended by SIG%s", sigabbrev_np (number))
             : g_strdup_printf ("exited with status %d", WEXITSTATUS (status));
}

static void
on_exited (GPid pid, int status, gpointer user_data)
{
  SbProcess *process = user_data;
  g_autofree char *how = describe_exit (status);

  process->watch = 0;
  sb_clear_fd (&process->errors);
  running = g_slist_remove (running, process);
  if (process->func != NULL)
    process->func (how, process->user_data);
  else
    g_free (process);
  tell_if_none_left ();
}

/* The daemon's environment may hold keys that are meant for other programs. */
static GStrv
make_environment (const SbDefinition *definition)
{
  static const char *const passed[] = { "HOME",  "LANG", "LOGNAME", "PATH",
                                        "SHELL", "TERM", "TMPDIR",  "USER" };
  GStrv env = g_new0 (char *, 1);
  SbJson key, member;

  for (gsize i = 0; i < G_N_ELEMENTS (passed); i++)
    if (g_getenv (passed[i]) != NULL)
      env = g_environ_setenv (env, passed[i], g_getenv (passed[i]), TRUE);

  for (SbJsonIter iter = sb_json_iter (sb_definition_get (definition, "env"));
       sb_json_next (&iter, &key, &member);)
    {
      g_autofree char *name = sb_json_to_string (key);
      g_autofree char *value = sb_json_to_string (member);

      env = g_environ_setenv (env, name, value, TRUE);
    }

  return env;
}

static GPtrArray *
make_command (const SbDefinition *definition)
{
  g_auto (GStrv) args = sb_json_to_strv (sb_definition_get (definition, "args"));
  char *folder = sb_json_to_string (sb_definition_get (definition, "folder"));
  GPtrArray *argv = g_ptr_array_new_null_terminated (8, g_free, TRUE);

  g_ptr_array_add (argv, sb_part_path ("plugins/mcp-client/sunaba-keeper"));
  g_ptr_array_add (argv, folder != NULL ? folder : g_strdup ("/"));
  g_ptr_array_add (argv, g_strdup_printf ("%o", (guint) sb_json_to_int (
                                                    sb_definition_get (definition, "umask"), 077)));
  g_ptr_array_add (argv, sb_json_to_string (sb_definition_get (definition, "program")));
  for (char **arg = args; *arg != NULL; arg++)
    g_ptr_array_add (argv, g_strdup (*arg));
  return argv;
}

/* Of each pair, the first end is ours. */
static gboolean
spawn (const SbDefinition *definition, int pairs[4][2], GPid *pid, GError **error)
{
  g_autoptr (GPtrArray) argv = make_command (definition);
  g_auto (GStrv) env = make_environment (definition);
  g_autoptr (GError) problem = NULL;

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pairs[STDIN_FILENO]) < 0 ||
      pipe2 (pairs[STDOUT_FILENO], O_CLOEXEC) < 0 || pipe2 (pairs[STDERR_FILENO], O_CLOEXEC) < 0 ||
      socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pairs[LIFELINE]) < 0)
    return sb_fail_errno (error, "Cannot start the server %s", definition->name);

  return g_spawn_async_with_pipes_and_fds (
             NULL, (const char *const *) argv->pdata, (const char *const *) env,
             G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, pairs[STDIN_FILENO][1], pairs[STDOUT_FILENO][1],
             pairs[STDERR_FILENO][1], &pairs[LIFELINE][1], &(int){ LIFELINE }, 1, pid, NULL, NULL,
             NULL, &problem) ||
         sb_fail_for (error, SB_REASON ("server-not-started", definition->name),
                      SB_ERROR_TOOL_ERROR, "Cannot start the server %s: %s", definition->name,
                      problem->message);
}

SbProcess *
sb_process_start (const SbDefinition *definition, int fds[3], SbExitFunc func, gpointer user_data,
                  GError **error)
{
  int pairs[4][2] = { { -1, -1 }, { -1, -1 }, { -1, -1 }, { -1, -1 } };
  SbProcess *process = NULL;
  GPid pid = 0;

  if (spawn (definition, pairs, &pid, error))
    {
      process = g_new (SbProcess, 1);
      *process = (SbProcess){ g_steal_fd (&pairs[LIFELINE][0]),
                              fcntl (pairs[STDERR_FILENO][0], F_DUPFD_CLOEXEC, 3),
                              g_child_watch_add (pid, on_exited, process), func, user_data };
      running = g_slist_prepend (running, process);
      for (int i = 0; i < LIFELINE; i++)
        fds[i] = g_steal_fd (&pairs[i][0]);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      sb_clear_fd (&pairs[i][0]);
      sb_clear_fd (&pairs[i][1]);
    }

  return process;
}

void
sb_process_stop (SbProcess *process)
{
  sb_clear_fd (&process->lifeline);
}

void
sb_process_free (SbProcess *process)
{
  sb_process_stop (process);
  process->func = NULL;
  if (process->watch == 0)
    g_free (process);
}

void
sb_processes_wait (GSourceOnceFunc func, gpointer user_data)
{
  on_none_left = func;
  none_left_data = user_data;
  tell_if_none_left ();
}

void
sb_processes_shut_down (void)
{
  for (GSList *link = running; link != NULL; link = link->next)
    sb_clear_source (&((SbProcess *) link->data)->watch);
  g_clear_slist (&running, g_free);
}
