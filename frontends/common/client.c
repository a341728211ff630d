/* SPDX-License-Identifier: MIT */

#include "common/client.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/channel.h"
#include "base/cleanup.h"
#include "base/places.h"
#include "base/reason.h"
#include "build-config.h"

#define EXIT_TIMEOUT_MS 10000

struct SbClient
{
  SbChannel *channel;
  int fd; /* the channel's */
  gboolean closed;
  char *hello;
  char *config_problem;

  guint32 call_id;
  SbEventFunc on_event;
  gpointer user_data;
  char *result;
  int result_fd;
  GError *error;
};

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  SbClient *client = user_data;

  if (frame->type == SB_FRAME_RESULT)
    {
      client->result = sb_json_dup (frame->body);
      sb_clear_fd (&client->result_fd);
      client->result_fd = frame->fd >= 0 ? fcntl (frame->fd, F_DUPFD_CLOEXEC, 3) : -1;
    }
  else if (frame->type == SB_FRAME_ERROR)
    client->error = sb_error_from_frame (frame);
  else if (client->on_event != NULL)
    client->on_event (frame->name, frame->body, client->user_data);
}

static void
on_closed (const GError *error, gpointer user_data)
{
  SbClient *client = user_data;

  client->closed = TRUE;
}

void
sb_client_free (SbClient *client)
{
  sb_channel_free (client->channel);
  sb_clear_fd (&client->result_fd);
  g_free (client->config_problem);
  g_free (client->hello);
  g_free (client);
}

void
sb_client_start (SbClient *client, const char *method, SbJson params, int fd)
{
  sb_channel_send (client->channel,
                   &(SbFrame){ SB_FRAME_CALL, ++client->call_id, method, params, fd });
}

void
sb_client_start_with_data (SbClient *client, const char *method, SbJson params, gconstpointer data,
                           gsize length)
{
  sb_channel_send (client->channel, &(SbFrame){ SB_FRAME_CALL, ++client->call_id, method, params,
                                                -1, data, length });
}

int
sb_client_take_fd (SbClient *client)
{
  return g_steal_fd (&client->result_fd);
}

void
sb_client_cancel (SbClient *client)
{
  sb_channel_send (client->channel,
                   &(SbFrame){ .type = SB_FRAME_CANCEL, .id = client->call_id, .fd = -1 });
}

static gboolean
has_finished (const SbClient *client)
{
  return client->result != NULL || client->error != NULL || client->closed;
}

int
sb_client_get_fd (SbClient *client)
{
  return client->fd;
}

gboolean
sb_client_has_finished (SbClient *client)
{
  while (!has_finished (client) &&
         g_main_context_iteration (g_main_context_get_thread_default (), FALSE))
    continue;

  return has_finished (client);
}

char *
sb_client_finish (SbClient *client, SbEventFunc on_event, gpointer user_data, GError **error)
{
  client->on_event = on_event;
  client->user_data = user_data;
  while (!has_finished (client))
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);

  if (client->error != NULL)
    g_propagate_error (error, g_steal_pointer (&client->error));
  else if (client->result == NULL)
    {
      g_autofree char *log = sb_data_path ("sunabad.log");

      sb_fail_for (error, SB_REASON ("service-stopped"), SB_ERROR_INTERRUPTED,
                   "The daemon ended unexpectedly. Its log is %s.", log);
    }

  return g_steal_pointer (&client->result);
}

char *
sb_client_call (SbClient *client, const char *method, SbJson params, GError **error)
{
  sb_client_start (client, method, params, -1);
  return sb_client_finish (client, NULL, NULL, error);
}

const char *
sb_client_get_config_problem (SbClient *client)
{
  return client->config_problem;
}

static int
connect_in (int folder_fd)
{
  struct sockaddr_un address = sb_socket_address (folder_fd);
  g_autofd int fd = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

  return fd >= 0 && connect (fd, (struct sockaddr *) &address, sizeof address) == 0
             ? g_steal_fd (&fd)
             : -1;
}

int
sb_connect_socket (GError **error)
{
  g_autofd int folder_fd = sb_open_data_folder (error);
  int fd = folder_fd >= 0 ? connect_in (folder_fd) : -1;

  if (folder_fd >= 0 && fd < 0)
    sb_fail_errno (error, "Cannot reach the daemon");
  return fd;
}

/* Returns NULL if no daemon answers. */
static SbClient *
greet_daemon (int folder_fd)
{
  static const SbChannelHandlers handlers = { on_frame, on_closed };
  g_autofd int fd = connect_in (folder_fd);
  g_autoptr (SbClient) client = NULL;

  if (fd < 0)
    return NULL;

  client = g_new0 (SbClient, 1);
  client->result_fd = -1;
  client->fd = fd;
  client->channel = sb_channel_new (g_steal_fd (&fd), &handlers, client);
  sb_channel_trust_peer (client->channel);
  client->hello = sb_client_call (client, "daemon.hello", sb_json_of ("{}"), NULL);
  client->config_problem = sb_json_get_string (sb_json_of (client->hello), "configProblem");
  return client->hello != NULL ? g_steal_pointer (&client) : NULL;
}

/* The daemon closes its stderr once it listens, or says there why it cannot. */
static gboolean
spawn_daemon (GString *output, GError **error)
{
  g_autofree char *program = sb_program_path ("sunabad");
  g_autofree char *folder = sb_data_path (NULL);
  g_auto (GStrv) environment = g_get_environ ();
  char *argv[] = { program, (char *) "--on-demand", NULL };
  g_autofd int stderr_fd = -1;
  char buffer[1024];

  /* It runs in the root folder, so as to keep no other one busy. */
  if (g_strcmp0 (g_getenv ("SUNABA_HOME"), "") > 0)
    environment = g_environ_setenv (environment, "SUNABA_HOME", folder, TRUE);
  if (!g_spawn_async_with_pipes ("/", argv, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                                 NULL, NULL, NULL, &stderr_fd, error))
    return sb_explain (error, SB_REASON ("service-not-started"));

  g_string_truncate (output, 0);
  for (gssize length; (length = read (stderr_fd, buffer, sizeof buffer)) > 0;)
    g_string_append_len (output, buffer, length);

  return TRUE;
}

/* The lock makes frontends that start together start one daemon. */
static SbClient *
start_daemon (int folder_fd, GError **error)
{
  g_autofd int lock = openat (folder_fd, "start.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  g_autoptr (GString) output = g_string_new (NULL);
  SbClient *client;

  if (lock < 0 || flock (lock, LOCK_EX) < 0)
    {
      g_autofree char *folder = sb_data_path (NULL);

      sb_fail_errno (error, "Cannot write in the data folder %s", folder);
      sb_explain (error, SB_REASON ("data-folder", folder));
      return NULL;
    }

  client = greet_daemon (folder_fd);
  if (client != NULL || !spawn_daemon (output, error))
    return client;

  client = greet_daemon (folder_fd);
  if (client == NULL)
    sb_fail_for (error, SB_REASON ("service-not-started"), SB_ERROR_INTERNAL,
                 "The daemon did not start. %s", g_strstrip (output->str));
  else if (output->len > 0)
    g_printerr ("%s", output->str);

  return client;
}

static gboolean
stop (SbClient *client, const char *params, GError **error)
{
  pid_t pid = (pid_t) sb_json_to_int (sb_json_get (sb_json_of (client->hello), "pid"), 0);
  g_autofd int process = (int) syscall (SYS_pidfd_open, pid, 0);
  g_autofree char *result = sb_client_call (client, "daemon.stop", sb_json_of (params), error);

  if (result != NULL && process >= 0)
    poll (&(struct pollfd){ .fd = process, .events = POLLIN }, 1, EXIT_TIMEOUT_MS);

  return result != NULL;
}

static gboolean
is_outdated (SbClient *client)
{
  SbJson version, outdated;

  sb_json_unpack (sb_json_of (client->hello), "version", &version, "outdated", &outdated, NULL);
  return sb_json_is_true (outdated) || !sb_json_equals (version, SB_VERSION);
}

SbClient *
sb_client_connect (GError **error)
{
  g_autofd int folder_fd = sb_open_data_folder (error);
  g_autoptr (SbClient) client = folder_fd >= 0 ? greet_daemon (folder_fd) : NULL;

  if (folder_fd < 0)
    return NULL;

  /* A daemon with work to do refuses, and serves us as it is. */
  if (client != NULL &&
      (!is_outdated (client) || (!stop (client, "{\"ifIdle\":true}", NULL) && !client->closed)))
    return g_steal_pointer (&client);

  return start_daemon (folder_fd, error);
}

gboolean
sb_client_use_in_thread (gboolean (*func) (SbClient *client, gpointer user_data, GError **error),
                         gpointer user_data, GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  G_GNUC_UNUSED g_autoptr (GMainContextPusher) pusher = g_main_context_pusher_new (context);
  g_autoptr (SbClient) client = sb_client_connect (error);

  return client != NULL && func (client, user_data, error);
}

gboolean
sb_client_stop_daemon (gboolean *was_running, GError **error)
{
  g_autofd int folder_fd = sb_open_data_folder (error);
  g_autoptr (SbClient) client = folder_fd >= 0 ? greet_daemon (folder_fd) : NULL;

  *was_running = client != NULL;
  return folder_fd >= 0 && (client == NULL || stop (client, "{}", error));
}
