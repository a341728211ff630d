/* SPDX-License-Identifier: MIT */

/* One request: check the host, find a route to it, connect, send, and pass the
 * body on. One asynchronous step is under way at any time, beside the upload.
 * A redirect that is followed starts a new request of the same call. */

#include "network/request.h"

#include <gio/gunixoutputstream.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "common/host.h"
#include "network/answer.h"
#include "network/client.h"
#include "network/lookup.h"
#include "network/message.h"
#include "network/policy.h"
#include "network/redirect.h"
#include "network/upload.h"

#define CHUNK_BYTES (64 * SB_KIB)

/* What the requests of one call share. */
typedef struct
{
  sunaba_call *call;
  SbJson params;
  char *task_id;
  SbRedirects redirects;
  GCancellable *cancellable; /* the present request's */
} Chain;

/* Counted, since the upload may end after the rest. */
typedef struct
{
  Chain *chain;
  GCancellable *cancellable;
  SbTarget *target;
  SbHttpMessage *message;
  SbClient *client;
  GSocketConnection *connection;
  gboolean may_be_stale; /* it was a spare, and has not answered yet */
  GBytes *head;

  gboolean is_uploading;
  gboolean awaits_upload;
  GError *upload_error;

  SbResponse *response;
  GOutputStream *download;
  char *chunk;
  gsize chunk_length; /* of the body, not yet passed on */
  GError *read_error; /* comes after those bytes */
} Request;

static void
request_clear (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->target, sb_target_free);
  g_clear_pointer (&request->message, sb_http_message_free);
  g_clear_pointer (&request->head, g_bytes_unref);
  g_clear_pointer (&request->response, sb_response_free);
  g_clear_error (&request->upload_error);
  g_clear_error (&request->read_error);
  g_object_unref (request->cancellable);
  g_free (request->chunk);
}

/* Or else it was the connection that failed, and the server may have said why. */
static gboolean
has_caller_broken_off (const Request *request)
{
  return request->upload_error != NULL && request->upload_error->domain == SB_ERROR;
}

static void
spare_connection (Request *request)
{
  if (!request->is_uploading && request->upload_error == NULL &&
      sb_response_keeps_alive (request->response))
    sb_client_keep_spare (request->client, g_steal_pointer (&request->connection));
}

static void
retire (Request *request)
{
  request->chain = NULL;
  g_cancellable_cancel (request->cancellable);
  g_clear_object (&request->download);
  g_clear_pointer (&request->connection, sb_client_hang_up);
  g_clear_pointer (&request->client, sb_client_release);
  g_rc_box_release_full (request, request_clear);
}

/* Ends the call. @error is NULL for success. */
static void
finish (Request *request, const GError *error)
{
  Chain *chain = request->chain;

  if (error == NULL)
    {
      spare_connection (request);
      sb_host_complete (chain->call, sb_json_of ("{}"));
    }
  else if (has_caller_broken_off (request))
    sb_host_fail (chain->call, request->upload_error);
  else if (error->domain != SB_ERROR && g_cancellable_is_cancelled (request->cancellable))
    sb_host->fail (chain->call, &(sunaba_error){ "cancelled", "The request was cancelled." });
  else
    sb_answer_fail (chain->call, request->target, error);

  retire (request);
  g_free (chain->redirects.url);
  g_free (chain->task_id);
  g_free (chain);
}

/* For a failure that may be the proxy's doing. */
static void
fail_on_route (Request *request, GError **error)
{
  SbRoute *route = sb_client_get_route (request->client);

  if (route->proxy != NULL)
    sb_proxy_explain (route->proxy, error);
  finish (request, *error);
}

static void connect_anew (Request *request);
static void advance (Request *request);
static void start_request (Chain *chain);

static void
on_chunk_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;

  request->chunk_length = 0;
  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, &error))
    advance (request);
  else
    finish (request, error);
}

static void
on_chunk_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;
  gssize length = g_input_stream_read_finish (G_INPUT_STREAM (source), result, &error);

  if (length <= 0 && request->may_be_stale)
    connect_anew (request);
  else if (length < 0)
    finish (request, error);
  else
    {
      request->may_be_stale = FALSE;
      request->chunk_length =
          sb_response_feed (request->response, request->chunk, length, &request->read_error);
      advance (request);
    }
}

/* The redirect's own body is not waited for. */
static void
follow (Request *request)
{
  Chain *chain = request->chain;
  g_autoptr (GString) event = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  if (request->read_error == NULL && sb_response_is_whole (request->response))
    spare_connection (request);

  sb_json_add_string (event, "url", chain->redirects.url);
  sb_json_close (event, '}');
  sb_host_emit (chain->call, "redirect", sb_json_of_string (event), -1);

  /* A caller may cancel as it gets an event. */
  if (g_cancellable_set_error_if_cancelled (request->cancellable, &error))
    {
      finish (request, error);
      return;
    }

  start_request (chain);
  retire (request);
}

/* A refusal is passed on at once, since its server may never read the rest of the upload.
 * Success is only for a request that has been sent whole. */
static void
pass_head_on (Request *request, const SbHead *head)
{
  gboolean is_success = SOUP_STATUS_IS_SUCCESSFUL (head->status);
  g_autoptr (GString) event = NULL;
  g_autoptr (GError) error = NULL;
  const char *obstacle = NULL;
  int fd = -1;

  if (!g_cancellable_is_cancelled (request->cancellable) &&
      sb_redirects_follow (&request->chain->redirects, request->target, request->message, head,
                           &obstacle))
    {
      follow (request);
      return;
    }

  request->awaits_upload = is_success && request->is_uploading;
  if (request->awaits_upload)
    return;

  event = sb_http_describe_head (head, obstacle);
  if (is_success && request->upload_error != NULL)
    error = g_error_copy (request->upload_error);
  else if (sb_route_check_response (sb_client_get_route (request->client), head->status, &error))
    fd =
        sb_answer_emit_socket (request->chain->call, "response", sb_json_of_string (event), &error);

  if (fd < 0)
    {
      fail_on_route (request, &error);
      return;
    }

  request->download = g_unix_output_stream_new (fd, TRUE);
  advance (request);
}

/* Takes the next step with the response. */
static void
advance (Request *request)
{
  const SbHead *head = sb_response_get_head (request->response);

  if (head != NULL && request->download == NULL)
    pass_head_on (request, head);
  else if (request->chunk_length > 0)
    g_output_stream_write_all_async (request->download, request->chunk, request->chunk_length,
                                     G_PRIORITY_DEFAULT, request->cancellable, on_chunk_written,
                                     request);
  else if (request->read_error != NULL || sb_response_is_whole (request->response))
    finish (request, request->read_error);
  else
    g_input_stream_read_async (g_io_stream_get_input_stream (G_IO_STREAM (request->connection)),
                               request->chunk, CHUNK_BYTES, G_PRIORITY_DEFAULT,
                               request->cancellable, on_chunk_read, request);
}

static void
on_uploaded (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;

  request->is_uploading = FALSE;
  sb_upload_finish (result, &request->upload_error);
  if (request->awaits_upload)
    advance (request);
  else if (has_caller_broken_off (request))
    g_cancellable_cancel (request->cancellable);
  g_rc_box_release_full (request, request_clear);
}

static gboolean
start_upload (Request *request, GError **error)
{
  int fd = sb_answer_emit_socket (request->chain->call, "upload", sb_json_of ("{}"), error);

  if (fd < 0)
    return FALSE;

  request->is_uploading = TRUE;
  sb_upload (G_IO_STREAM (request->connection), fd,
             sb_json_to_int (request->message->body_length, -1), request->cancellable, on_uploaded,
             g_rc_box_acquire (request));
  return TRUE;
}

static void
on_head_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&request->head, g_bytes_unref);
  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, &error) &&
      (request->message->body_length.text == NULL || start_upload (request, &error)))
    advance (request);
  else if (request->may_be_stale)
    connect_anew (request);
  else
    finish (request, error);
}

static void
send_head (Request *request)
{
  SbRoute *route = sb_client_get_route (request->client);

  sb_route_prepare (route, request->message->headers);
  request->head = sb_http_message_write_head (request->message, request->target, route->is_relayed);
  g_output_stream_write_all_async (
      g_io_stream_get_output_stream (G_IO_STREAM (request->connection)),
      g_bytes_get_data (request->head, NULL), g_bytes_get_size (request->head), G_PRIORITY_DEFAULT,
      request->cancellable, on_head_written, request);
}

/* Many proxies allow no tunnel to port 80, or none to a bare address. */
static void
fall_back (Request *request, SbRoute *route)
{
  SbClient *refused = request->client;

  request->client = sb_client_open (request->chain->task_id, request->target, route);
  sb_client_release (refused);
  connect_anew (request);
}

static void
on_connected (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  SbRoute *route = sb_client_get_route (request->client);
  g_autoptr (GError) error = NULL;

  request->connection = sb_client_connect_finish (source, result, &error);
  if (request->connection != NULL)
    send_head (request);
  else if (route->fallback != NULL &&
           g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PROXY_NOT_ALLOWED))
    fall_back (request, route->fallback);
  else
    fail_on_route (request, &error);
}

static void
connect_anew (Request *request)
{
  g_autoptr (GError) error = NULL;

  request->may_be_stale = FALSE;
  g_clear_pointer (&request->connection, sb_client_hang_up);
  if (g_cancellable_set_error_if_cancelled (request->cancellable, &error))
    finish (request, error);
  else
    sb_client_connect (request->client, request->cancellable, on_connected, request);
}

/* A server may close a spare connection just as it is used. So only a request that can
 * be sent twice without harm gets one. */
static void
send_request (Request *request)
{
  static const char *const repeatable[] = { "GET", "HEAD", "OPTIONS", "PUT", "DELETE", NULL };

  sb_host->record (request->chain->call, "hosts", request->target->pattern);
  request->response = sb_response_new (request->message->method);
  request->chunk = g_malloc (CHUNK_BYTES);
  if (request->message->body_length.text == NULL &&
      g_strv_contains (repeatable, request->message->method))
    request->connection = sb_client_take_spare (request->client);

  request->may_be_stale = request->connection != NULL;
  if (request->connection != NULL)
    send_head (request);
  else
    connect_anew (request);
}

static void
on_route_found (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SbRoute) route = sb_lookup_route_finish (result, &error);

  if (route == NULL)
    {
      finish (request, error);
      return;
    }

  request->client = sb_client_open (request->chain->task_id, request->target, route);
  send_request (request);
}

/* The target of a redirect is checked exactly as the first one is. */
static gboolean
begin (Request *request, GError **error)
{
  Chain *chain = request->chain;
  SbJson caller = sb_json_of (sb_host->caller (chain->call));

  if ((request->target = sb_target_new (chain->redirects.url, error)) == NULL ||
      !sb_policy_check_host (sb_json_get (caller, "permissions"), request->target, error) ||
      (request->message = sb_http_message_new (chain->params, request->target, error)) == NULL)
    return FALSE;

  sb_redirects_apply (&chain->redirects, request->message);
  request->client = sb_client_find (chain->task_id, request->target);
  if (request->client != NULL)
    send_request (request);
  else
    sb_lookup_route (request->target, request->cancellable, on_route_found, request);
  return TRUE;
}

static void
start_request (Chain *chain)
{
  Request *request = g_rc_box_new (Request);
  g_autoptr (GError) error = NULL;

  *request = (Request){ chain, g_cancellable_new () };
  chain->cancellable = request->cancellable;
  if (!begin (request, &error))
    finish (request, error);
}

static void
on_cancelled (void *user_data)
{
  g_autoptr (GCancellable) cancellable = g_object_ref (((Chain *) user_data)->cancellable);

  g_cancellable_cancel (cancellable);
}

void
sb_request_start (sunaba_call *call, SbJson params)
{
  Chain *chain = g_new (Chain, 1);

  *chain = (Chain){ call,
                    params,
                    sb_json_get_string (sb_json_of (sb_host->caller (call)), "taskId"),
                    { sb_json_get (params, "follow"), sb_json_get_string (params, "url") } };
  sb_host->on_cancel (call, on_cancelled, chain);
  start_request (chain);
}
