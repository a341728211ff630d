/* SPDX-License-Identifier: MIT */

/* One request: check the host, find a route to it, send, and pass the body
 * on. One asynchronous step is under way at any time. */

#include "network/request.h"

#include <gio/gunixoutputstream.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "common/host.h"
#include "network/answer.h"
#include "network/client.h"
#include "network/lookup.h"
#include "network/message.h"
#include "network/policy.h"
#include "network/tls.h"
#include "network/upload.h"

#define CHUNK_BYTES (64 * SB_KIB)

typedef struct
{
  sunaba_call *call;
  SbJson params;
  char *task_id;
  GCancellable *cancellable;
  SbTarget *target;
  SoupMessage *message;
  SbClient *client;
  GInputStream *upload;
  GInputStream *body;
  GOutputStream *download;
  char *chunk;
} Request;

/* @error is NULL for success. */
static void
finish (Request *request, const GError *error)
{
  if (error != NULL && error->domain != SB_ERROR &&
      g_cancellable_is_cancelled (request->cancellable))
    sb_host->fail (request->call, &(sunaba_error){ "cancelled", "The request was cancelled." });
  else if (error != NULL)
    sb_answer_fail (request->call, request->target, error);
  else
    sb_host_complete (request->call, sb_json_of ("{}"));

  /* Dropping the stream instead would read the rest of it, and block. */
  if (error != NULL)
    g_cancellable_cancel (request->cancellable);
  if (request->body != NULL)
    g_input_stream_close_async (request->body, G_PRIORITY_DEFAULT, request->cancellable, NULL,
                                NULL);

  g_clear_object (&request->upload);
  g_clear_object (&request->body);
  g_clear_object (&request->download);
  g_clear_object (&request->message);
  g_clear_pointer (&request->client, sb_client_release);
  g_clear_pointer (&request->target, sb_target_free);
  g_object_unref (request->cancellable);
  g_free (request->task_id);
  g_free (request->chunk);
  g_free (request);
}

static void read_chunk (Request *request);

static void
on_chunk_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, &error))
    read_chunk (user_data);
  else
    finish (user_data, error);
}

static void
on_chunk_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;
  gssize length = g_input_stream_read_finish (request->body, result, &error);

  if (length == 0)
    sb_http_body_check_end (request->body, &error);

  if (length > 0)
    g_output_stream_write_all_async (request->download, request->chunk, length, G_PRIORITY_DEFAULT,
                                     request->cancellable, on_chunk_written, request);
  else
    finish (request, error);
}

static void
read_chunk (Request *request)
{
  g_input_stream_read_async (request->body, request->chunk, CHUNK_BYTES, G_PRIORITY_DEFAULT,
                             request->cancellable, on_chunk_read, request);
}

static gboolean send_request (Request *request, GError **error);

/* Many proxies allow no tunnel to port 80, or none to a bare address. Nothing
 * has been sent to the server or read from the upload, so this repeats nothing. */
static void
fall_back (Request *request, SbRoute *route)
{
  SbClient *refused = request->client;
  g_autoptr (GError) error = NULL;

  request->client = sb_client_open (request->task_id, request->target, route);
  sb_client_release (refused);
  g_object_unref (request->message);
  request->message = sb_http_message_new (request->target, request->params, &error);
  if (request->message == NULL || !send_request (request, &error))
    finish (request, error);
}

static void
on_response (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  SbRoute *route = sb_client_get_route (request->client);
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) head = NULL;
  int fd = -1;

  request->body = soup_session_send_finish (SOUP_SESSION (source), result, &error);
  if (route->fallback != NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PROXY_NOT_ALLOWED))
    {
      fall_back (request, route->fallback);
      return;
    }

  sb_tls_explain (request->message, &error);
  if (request->body != NULL && sb_route_check_response (route, request->message, &error))
    {
      head = sb_http_message_describe_response (request->message);
      fd = sb_answer_emit_socket (request->call, "response", sb_json_of_string (head), &error);
    }

  if (fd < 0)
    {
      if (route->proxy != NULL)
        sb_proxy_explain (route->proxy, &error);
      finish (request, error);
      return;
    }

  request->download = g_unix_output_stream_new (fd, TRUE);
  request->chunk = g_malloc (CHUNK_BYTES);
  read_chunk (request);
}

static gboolean
send_request (Request *request, GError **error)
{
  SbJson body_length = sb_json_get (request->params, "bodyLength");

  if (body_length.text != NULL && request->upload == NULL)
    {
      int fd = sb_answer_emit_socket (request->call, "upload", sb_json_of ("{}"), error);

      if (fd < 0)
        return FALSE;

      request->upload = sb_upload_new (fd);
    }

  if (request->upload != NULL)
    sb_upload_attach (request->upload, request->message, sb_json_to_int (body_length, -1));
  sb_route_prepare (sb_client_get_route (request->client), request->message);
  sb_tls_guard (request->message);
  sb_host->record (request->call, "hosts", request->target->pattern);
  soup_session_send_async (sb_client_get_session (request->client), request->message,
                           G_PRIORITY_DEFAULT, request->cancellable, on_response, request);
  return TRUE;
}

static void
on_route_found (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SbRoute) route = sb_lookup_route_finish (result, &error);

  if (route != NULL)
    request->client = sb_client_open (request->task_id, request->target, route);
  if (route == NULL || !send_request (request, &error))
    finish (request, error);
}

static gboolean
begin (Request *request, GError **error)
{
  SbJson caller = sb_json_of (sb_host->caller (request->call));
  g_autofree char *url = sb_json_get_string (request->params, "url");

  request->task_id = sb_json_get_string (caller, "taskId");
  if ((request->target = sb_target_new (url, error)) == NULL ||
      !sb_policy_check_host (sb_json_get (caller, "permissions"), request->target, error) ||
      (request->message = sb_http_message_new (request->target, request->params, error)) == NULL)
    return FALSE;

  request->client = sb_client_find (request->task_id, request->target);
  if (request->client != NULL)
    return send_request (request, error);

  sb_lookup_route (request->target, request->cancellable, on_route_found, request);
  return TRUE;
}

static void
on_cancelled (void *user_data)
{
  Request *request = user_data;
  g_autoptr (GCancellable) cancellable = g_object_ref (request->cancellable);

  if (request->upload != NULL)
    sb_upload_abort (request->upload);
  g_cancellable_cancel (cancellable);
}

void
sb_request_start (sunaba_call *call, SbJson params)
{
  Request *request = g_new (Request, 1);
  g_autoptr (GError) error = NULL;

  *request = (Request){ .call = call, .params = params, .cancellable = g_cancellable_new () };
  sb_host->on_cancel (call, on_cancelled, request);
  if (!begin (request, &error))
    finish (request, error);
}
