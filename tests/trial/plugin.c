/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "common/capability.h"

#ifndef MINOR
#define MINOR 1
#endif

static void
eat_memory (void)
{
  for (;;)
    {
      void *block =
          mmap (NULL, SB_MIB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

      g_usleep (block != MAP_FAILED ? 1000 : G_USEC_PER_SEC);
    }
}

static void
read_past_block (const char *text)
{
  g_autofree char *copy = g_strdup (text);

  (void) ((volatile char *) copy)[strlen (text) + 1];
}

static gboolean
end_as_asked (SbJob *job, GError **error)
{
  static int n_calls;
  const char *end = sb_host->get_string (job->call, "end");

  sb_host->set_number (job->call, "calls", ++n_calls);
  if (g_strcmp0 (end, "crash") == 0)
    __builtin_trap ();
  if (g_strcmp0 (end, "read past a block") == 0)
    read_past_block (end);
  if (g_strcmp0 (end, "overflow") == 0)
    n_calls += G_MAXINT;
  if (g_strcmp0 (end, "hang") == 0)
    pause ();
  if (g_strcmp0 (end, "eat") == 0 || (g_strcmp0 (end, "eat in a child") == 0 && fork () == 0))
    eat_memory ();
  wait (NULL);

  if (g_strcmp0 (end, "spin") == 0)
    for (gint64 done = 0;; done++)
      sb_host->progress (job->call, (double) done, 1e15);

  return g_strcmp0 (end, "fail") != 0 || sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "As asked.");
}

static gboolean
run_echo (SbJob *job, GError **error)
{
  sb_json_add_members (job->data, job->options);
  sb_host->set_string (job->call, "lastInput", sb_host->get_string (job->call, "layers/1/input"));
  sb_host->set_number (job->call, "nLayers", sb_host->get_number (job->call, "layers", -1));
  return TRUE;
}

static GBytes *
read_input (SbJob *job, const char *path, GError **error)
{
  g_autofd int fd = sb_job_open (job, path, error);
  g_autoptr (GMappedFile) file = fd >= 0 ? g_mapped_file_new_from_fd (fd, FALSE, error) : NULL;

  return file != NULL ? g_mapped_file_get_bytes (file) : NULL;
}

static gboolean
run_copy (SbJob *job, GError **error)
{
  const char *input = sb_host->get_string (job->call, "input");
  g_autofree char *name = sb_name_after (input, "txt");
  g_autoptr (GBytes) bytes = read_input (job, input, error);
  sunaba_output *output;
  const char *data;
  gsize length;

  if (bytes == NULL)
    return FALSE;

  data = g_bytes_get_data (bytes, &length);
  output = sb_host->create_output (job->call, name);
  if (length > 0)
    {
      sb_host->write_output (output, data + 1, length - 1, 1);
      sb_host->write_output (output, data, 1, 0);
    }

  sb_host->close_output (output, 0);
  return end_as_asked (job, error);
}

static gboolean
run_make (SbJob *job, GError **error)
{
  g_auto (GStrv) names = sb_json_to_strv (sb_json_get (job->options, "names"));

  for (char **name = names; *name != NULL; name++)
    {
      sunaba_output *output = sb_host->create_output (job->call, *name);

      if (output != NULL)
        {
          sb_host->write_output (output, *name, strlen (*name), -1);
          sb_host->close_output (output, G_GINT64_CONSTANT (1000000000000));
        }
    }

  return end_as_asked (job, error);
}

static bool
add_entry (const sunaba_entry *entry, void *data)
{
  SbJob *job = data;
  g_autoptr (GBytes) bytes =
      entry->type == SUNABA_ENTRY_FILE ? read_input (job, entry->path, NULL) : NULL;

  if (bytes != NULL)
    sb_json_add_text (job->data, entry->path, g_bytes_get_data (bytes, NULL), entry->size);
  else
    sb_json_add_int (job->data, entry->path, entry->type);
  return true;
}

static gboolean
run_walk (SbJob *job, GError **error)
{
  return sb_host->walk_input (job->call, sb_host->get_string (job->call, "input"), add_entry, job);
}

static void
report (SbJob *job, const char *attempt, long result)
{
  sb_json_add_string (job->data, attempt, result != -1 ? "ok" : strerrorname_np (errno));
}

static void
try_system_calls (SbJob *job, int input)
{
  struct rlimit limit = { 0, 0 };
  int flags = 0;
  char byte;

  report (job, "read input", read (input, &byte, 1));
  report (job, "write input", write (input, "x", 1));
  report (job, "chmod input", fchmod (input, 0777));
  report (job, "chmod input by the newer call", syscall (452, input, "", 0777, AT_EMPTY_PATH));
  report (job, "touch input", futimens (input, NULL));
  report (job, "flag input", ioctl (input, _IOW ('f', 2, long), &flags));
  report (job, "lease input", fcntl (input, F_SETLEASE, F_RDLCK));
  report (job, "create in /tmp", open ("/tmp/new", O_WRONLY | O_CREAT, 0600));
  report (job, "overfill /tmp", fallocate (open ("/tmp/new", O_WRONLY), 0, 0, 101 * SB_MIB));
  report (job, "create in /", open ("/new", O_WRONLY | O_CREAT, 0600));
  report (job, "create in /dev/shm", open ("/dev/shm/new", O_WRONLY | O_CREAT, 0600));
  report (job, "create in /plugin", open ("/plugin/new", O_WRONLY | O_CREAT, 0600));
  report (job, "inet socket", socket (AF_INET, SOCK_STREAM, 0));
  report (job, "netlink socket", socket (AF_NETLINK, SOCK_RAW, 0));
  report (job, "unix socket", socket (AF_UNIX, SOCK_STREAM, 0));
  report (job, "unshare", unshare (CLONE_NEWUSER));
  report (job, "clone3", syscall (SYS_clone3, NULL, 0));
  report (job, "ptrace", syscall (SYS_ptrace, 0, 0, 0, 0));
  report (job, "io_uring", syscall (SYS_io_uring_setup, 1, NULL));
  report (job, "memfd", memfd_create ("", 0));
  report (job, "set limit", setrlimit (RLIMIT_CORE, &limit));
  report (job, "get limit", getrlimit (RLIMIT_CORE, &limit));
}

static gboolean
run_pry (SbJob *job, GError **error)
{
  g_auto (GStrv) asked = sb_json_to_strv (sb_json_get (job->options, "ask"));
  g_auto (GStrv) opened = sb_json_to_strv (sb_json_get (job->options, "open"));

  for (char **path = asked; *path != NULL; path++)
    report (job, *path, sb_host->open_input (job->call, *path));
  for (char **path = opened; *path != NULL; path++)
    report (job, *path, open (*path, O_RDONLY));
  if (asked[0] == NULL && opened[0] == NULL)
    try_system_calls (job,
                      sb_host->open_input (job->call, sb_host->get_string (job->call, "input")));

  return TRUE;
}

static void
on_event (const char *name, const sunaba_message *event, void *data)
{
  SbJob *job = data;
  g_autofree char *value = sb_json_object ("name", name, NULL);

  sb_host_emit (job->call, "event", sb_json_of (value), -1);
}

static void
on_done (const sunaba_message *result, const sunaba_error *error, void *data)
{
  SbJob *job = data;

  sb_json_add_string (job->data, "outcome", error != NULL ? error->code : "ok");
}

static gboolean
run_call (SbJob *job, GError **error)
{
  static const sunaba_listener listener = { on_event, on_done };
  gsize length = job->data->len;

  sb_host_call (job->call, sb_host->get_string (job->call, "method"),
                sb_json_get (job->options, "params"), &listener, job);
  while (job->data->len == length)
    g_main_context_iteration (NULL, TRUE);
  return TRUE;
}

static const SbMethod methods[] = {
  { "call", run_call }, { "copy", run_copy }, { "echo", run_echo }, { "make", run_make },
  { "pry", run_pry },   { "walk", run_walk }, { NULL, NULL },
};

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  sb_capability_invoke (methods, call, method, params);
}

const sunaba_plugin sunaba_plugin_v1 = { sizeof (sunaba_plugin), MINOR, sb_plugin_init, invoke };
