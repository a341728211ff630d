/* SPDX-License-Identifier: MIT */

#include "accounts/fetch.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>

#include "accounts/definition.h"
#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/json-writer.h"

/* Giving up on a refresh may lose the login, so the server gets long. */
#define TIMEOUT_MS 60000
#define LAST_MOMENT_MS 6000
#define MAX_BODY_BYTES SB_MIB

typedef struct
{
  sunaba_call *call;
  GCancellable *cancellable;
  gulong cancel_handler;
  char *host;
  char *form;
  guint status;
  int fd;
  guint watch;
  guint timer;
  GString *body;
  const char *problem; /* for which it was cancelled */
  SbFetchFunc func;
  gpointer user_data;
} Fetch;

static GSList *fetches;

static void
give_up (Fetch *fetch, const char *problem)
{
  fetch->problem = problem;
  sb_host->cancel (fetch->call);
}

static void
on_late (gpointer user_data)
{
  Fetch *fetch = user_data;

  fetch->timer = 0;
  give_up (fetch, "did not answer in time");
}

static void
on_cancelled (GCancellable *cancellable, gpointer fetch)
{
  give_up (fetch, "was not waited for");
}

/* Returns whether more may come. */
static gboolean
read_body (Fetch *fetch)
{
  char piece[4096];
  gssize length = 0;

  while (fetch->body->len <= MAX_BODY_BYTES && (length = read (fetch->fd, piece, sizeof piece)) > 0)
    g_string_append_len (fetch->body, piece, length);

  return length < 0 && errno == EAGAIN;
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer user_data)
{
  Fetch *fetch = user_data;

  if (read_body (fetch))
    return G_SOURCE_CONTINUE;

  fetch->watch = 0;
  if (fetch->body->len > MAX_BODY_BYTES)
    give_up (fetch, "gave an answer of over 1 MB");
  return G_SOURCE_REMOVE;
}

/* A form fits into the socket's buffer. If it did not, the request would fail as cut short. */
static void
on_event (const char *name, const sunaba_message *event, void *user_data)
{
  Fetch *fetch = user_data;

  if (g_str_equal (name, "upload"))
    send (event->fd, fetch->form, strlen (fetch->form), MSG_NOSIGNAL);
  else if (g_str_equal (name, "response") &&
           (fetch->fd = fcntl (event->fd, F_DUPFD_CLOEXEC, 3)) >= 0)
    {
      fetch->status = sb_json_to_int (sb_json_get (sb_message_json (event), "status"), 0);
      fetch->watch = g_unix_fd_add (fetch->fd, G_IO_IN | G_IO_HUP, on_readable, fetch);
    }
}

static void
on_done (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  g_autofree Fetch *fetch = user_data;
  g_autoptr (GError) error = NULL;
  SbJson body = SB_JSON_NONE;

  fetches = g_slist_remove (fetches, fetch);
  g_cancellable_disconnect (fetch->cancellable, fetch->cancel_handler);
  g_clear_object (&fetch->cancellable);
  sb_clear_source (&fetch->timer);
  sb_clear_source (&fetch->watch);
  if (failure != NULL && fetch->problem != NULL)
    sb_fail (&error, SB_ERROR_TIMEOUT, "%s %s.", fetch->host, fetch->problem);
  else if (failure != NULL)
    sb_fail (&error, sb_error_from_code (failure->code, SB_ERROR_TOOL_ERROR), "%s",
             failure->message);
  else
    read_body (fetch);

  if (error != NULL ||
      !sb_json_parse (fetch->body->str, fetch->body->len, SB_MAX_JSON_DEPTH, &body, NULL) ||
      sb_json_type (body) != SB_JSON_OBJECT)
    body = SB_JSON_NONE;
  fetch->func (fetch->status, body, error, fetch->user_data);

  sb_clear_fd (&fetch->fd);
  g_string_free (fetch->body, TRUE);
  g_free (fetch->form);
  g_free (fetch->host);
}

static void
add_header (GString *out, const char *name, const char *value)
{
  if (value != NULL)
    sb_json_add_strv (out, NULL, (const char *const[]){ name, value, NULL });
}

static char *
write_params (const SbFetchRequest *request, const char *host)
{
  g_autofree char *own_host = sb_url_to_pattern (request->own_url);
  GString *out = sb_json_new ('{');

  sb_json_add_string (out, "url", request->url);
  sb_json_add_string (out, "method", request->form != NULL ? "POST" : "GET");
  if (request->form != NULL)
    sb_json_add_int (out, "bodyLength", (gint64) strlen (request->form));
  sb_json_add_boolean (out, "repeatsBody", TRUE);

  sb_json_open (out, "headers", '[');
  add_header (out, "Accept", "application/json");
  add_header (out, "Accept-Encoding", "identity");
  add_header (out, "Authorization", request->authorization);
  add_header (out, "Content-Type",
              request->form != NULL ? "application/x-www-form-urlencoded" : NULL);
  sb_json_close (out, ']');

  sb_json_open (out, "permissions", '{');
  sb_json_add_boolean (out, "networkEnabled", TRUE);
  sb_json_add_strv (out, "domainsAllowed", (const char *const[]){ host, NULL });
  sb_json_add_strv (out, "privateHosts", (const char *const[]){ own_host, NULL });
  sb_json_close (out, '}');
  return sb_json_end (out);
}

void
sb_fetch (const SbFetchRequest *request, GCancellable *cancellable, SbFetchFunc func,
          gpointer user_data)
{
  static const sunaba_listener listener = { on_event, on_done };
  Fetch *fetch = g_new (Fetch, 1);
  g_autofree char *params = NULL;

  *fetch = (Fetch){ .host = sb_url_to_pattern (request->url),
                    .form = g_strdup (request->form),
                    .fd = -1,
                    .timer = g_timeout_add_once (TIMEOUT_MS, on_late, fetch),
                    .body = g_string_new (NULL),
                    .func = func,
                    .user_data = user_data };
  params = write_params (request, fetch->host);
  fetch->call = sb_host_call (NULL, "network.request", sb_json_of (params), &listener, fetch);
  fetches = g_slist_prepend (fetches, fetch);
  if (cancellable == NULL)
    return;

  fetch->cancellable = g_object_ref (cancellable);
  fetch->cancel_handler =
      g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), fetch, NULL);
}

void
sb_fetch_hurry_all (void)
{
  for (GSList *link = fetches; link != NULL; link = link->next)
    {
      Fetch *fetch = link->data;

      sb_clear_source (&fetch->timer);
      fetch->timer = g_timeout_add_once (LAST_MOMENT_MS, on_late, fetch);
    }
}
