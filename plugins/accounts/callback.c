/* SPDX-License-Identifier: MIT */

#include "accounts/callback.h"

#include <libsoup/soup.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/reason.h"
#include "common/http-listener.h"

#define PATH "/callback"

/* For the page to reach the browser. */
#define LINGER_MS 1000

struct SbCallback
{
  SoupServer *server;
  GSocketService *listener;
  SoupServerMessage *waiting;
  char *url;
  char *state; /* NULL once it has come */
  SbCallbackFunc func;
  gpointer user_data;
  GSourceOnceFunc closed;
  guint close_timer;
};

static void
set_page (SoupServerMessage *message, guint status, const char *text)
{
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (message);

  soup_server_message_set_status (message, status, NULL);
  soup_server_message_set_response (message, "text/plain; charset=utf-8", SOUP_MEMORY_COPY, text,
                                    strlen (text));
  soup_message_headers_append (headers, "X-Content-Type-Options", "nosniff");
  soup_message_headers_append (headers, "Cache-Control", "no-store");
  soup_message_headers_append (headers, "Connection", "close");
}

static void
close_now (gpointer user_data)
{
  SbCallback *callback = user_data;

  if (callback->waiting != NULL)
    g_signal_handlers_disconnect_by_data (callback->waiting, callback);
  sb_http_listener_free (callback->listener);
  soup_server_disconnect (callback->server);
  g_object_unref (callback->server);
  callback->closed (callback->user_data);
  g_free (callback->url);
  g_free (callback);
}

static void
schedule_closing (SbCallback *callback)
{
  sb_clear_source (&callback->close_timer);
  callback->close_timer =
      g_timeout_add_once (callback->waiting != NULL ? LINGER_MS : 0, close_now, callback);
}

static void
on_finished (SoupServerMessage *message, gpointer user_data)
{
  SbCallback *callback = user_data;

  callback->waiting = NULL;
  if (callback->closed != NULL)
    schedule_closing (callback);
}

/* Any page or local program can send a request here, but only the user's browser knows the state.
 */
static void
on_request (SoupServer *server, SoupServerMessage *message, const char *path, GHashTable *query,
            gpointer user_data)
{
  SbCallback *callback = user_data;

  if (query == NULL || callback->state == NULL ||
      g_strcmp0 (g_hash_table_lookup (query, "state"), callback->state) != 0)
    {
      set_page (message, SOUP_STATUS_BAD_REQUEST,
                "This is not the sign-in that Sunaba is waiting for.");
      return;
    }

  g_clear_pointer (&callback->state, g_free);
  callback->waiting = message;
  g_signal_connect (message, "finished", G_CALLBACK (on_finished), callback);
  soup_server_message_pause (message);
  callback->func (query, callback->user_data);
}

static void
on_request_started (SoupServer *server, SoupServerMessage *message, gpointer user_data)
{
  soup_message_body_set_accumulate (soup_server_message_get_request_body (message), FALSE);
}

SbCallback *
sb_callback_open (guint16 port, const char *state, SbCallbackFunc func, gpointer user_data,
                  GError **error)
{
  g_autoptr (SoupServer) server = soup_server_new (NULL, NULL);
  g_autoptr (GError) problem = NULL;
  GSocketService *listener = sb_http_listener_new (server, &port, FALSE, &problem);
  SbCallback *callback;

  if (listener == NULL)
    {
      sb_fail_for (
          error, SB_REASON ("oauth-port"), SB_ERROR_BUSY,
          "Cannot wait for the browser: %s. End the program that has the port, or choose another --redirect-port.",
          problem->message);
      return NULL;
    }

  callback = g_new (SbCallback, 1);
  *callback = (SbCallback){ g_steal_pointer (&server),
                            listener,
                            NULL,
                            g_strdup_printf ("http://127.0.0.1:%d" PATH, port),
                            g_strdup (state),
                            func,
                            user_data };
  g_signal_connect (callback->server, "request-started", G_CALLBACK (on_request_started), NULL);
  soup_server_add_handler (callback->server, PATH, on_request, callback, NULL);
  return callback;
}

const char *
sb_callback_get_url (SbCallback *callback)
{
  return callback->url;
}

void
sb_callback_close (SbCallback *callback, const char *text, GSourceOnceFunc closed)
{
  g_clear_pointer (&callback->state, g_free);
  callback->closed = closed;
  schedule_closing (callback);
  if (callback->waiting == NULL)
    return;

  set_page (callback->waiting, SOUP_STATUS_OK, text);
  soup_server_message_unpause (callback->waiting);
}
