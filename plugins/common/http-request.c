/* SPDX-License-Identifier: MIT */

#include "common/http-request.h"

#include <fcntl.h>

#include "base/json-writer.h"
#include "base/reason.h"
#include "base/stream.h"
#include "common/reader.h"
#include "common/url.h"

struct SbHttpRequest
{
  sunaba_call *call;
  GBytes *body;
  SbStream *upload;
  SbReader *download;
  gboolean is_cancelled;
  const SbHttpHandlers *handlers;
  gpointer user_data;
};

static gsize
ignore_input (const char *data, gsize length, gpointer user_data)
{
  return length;
}

static void
on_upload_ended (gboolean broken, gpointer user_data)
{
  SbHttpRequest *request = user_data;

  g_clear_pointer (&request->upload, sb_stream_free);
}

/* It comes again if the request is redirected, or is turned away unread. */
static void
upload (SbHttpRequest *request, int fd)
{
  static const SbStreamHandlers handlers = { ignore_input, on_upload_ended };
  struct iovec body;

  body.iov_base = (void *) g_bytes_get_data (request->body, &body.iov_len);
  g_clear_pointer (&request->upload, sb_stream_free);
  request->upload = sb_stream_new (fd, &handlers, request);
  sb_stream_write (request->upload, &body, 1, -1);
}

static gsize
on_input (const char *data, gsize length, gpointer user_data)
{
  SbHttpRequest *request = user_data;

  request->handlers->body (data, length, request->user_data);
  return length;
}

static void
download (SbHttpRequest *request, SbJson head, int fd)
{
  static const SbReaderHandlers handlers = { on_input };

  request->download = sb_reader_new (fd, &handlers, request);
  request->handlers->head (sb_json_to_int (sb_json_get (head, "status"), 0),
                           sb_json_get (head, "headers"), request->user_data);
}

static void
on_event (const char *name, const sunaba_message *event, void *user_data)
{
  SbHttpRequest *request = user_data;
  int fd;

  if (event->fd < 0 || request->is_cancelled)
    return;

  if ((fd = fcntl (event->fd, F_DUPFD_CLOEXEC, 3)) < 0)
    sb_http_request_cancel (request);
  else if (g_str_equal (name, "upload"))
    upload (request, fd);
  else
    download (request, sb_message_json (event), fd);
}

static void
on_done (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  g_autofree SbHttpRequest *request = user_data;
  g_autoptr (GError) error = NULL;

  request->call = NULL;
  if (request->download != NULL)
    sb_reader_drain (request->download);

  if (failure != NULL)
    sb_fail (&error, sb_error_from_code (failure->code, SB_ERROR_TOOL_ERROR), "%s",
             failure->message);
  else if (request->is_cancelled)
    sb_fail (&error, SB_ERROR_CANCELLED, "The request was cancelled.");
  sb_explain_as (&error, sb_reason_of (failure));

  g_clear_pointer (&request->download, sb_reader_free);
  g_clear_pointer (&request->upload, sb_stream_free);
  g_clear_pointer (&request->body, g_bytes_unref);
  request->handlers->done (error, request->user_data);
}

static char *
write_params (const SbHttpOptions *options)
{
  g_autofree char *host = sb_url_to_pattern (options->url);
  g_autofree char *own_host = sb_url_to_pattern (options->own_url);
  GString *out = sb_json_new ('{');

  sb_json_add_string (out, "url", options->url);
  sb_json_add_string (out, "method", options->method);
  if (options->body != NULL)
    sb_json_add_int (out, "bodyLength", (gint64) g_bytes_get_size (options->body));
  sb_json_add_boolean (out, "repeatsBody", TRUE);
  sb_json_add_members (out, options->more);

  sb_json_open (out, "headers", '[');
  sb_http_add_header (out, "Accept-Encoding", "identity");
  sb_json_add_members (out, options->headers);
  sb_json_close (out, ']');

  sb_json_open (out, "permissions", '{');
  sb_json_add_boolean (out, "networkEnabled", TRUE);
  sb_json_add_strv (out, "domainsAllowed", (const char *const[]){ host, NULL });
  sb_json_add_strv (out, "privateHosts", (const char *const[]){ own_host, NULL });
  sb_json_close (out, '}');
  return sb_json_end (out);
}

SbHttpRequest *
sb_http_request_start (const SbHttpOptions *options, const SbHttpHandlers *handlers,
                       gpointer user_data)
{
  static const sunaba_listener listener = { on_event, on_done };
  g_autofree char *params = write_params (options);
  SbHttpRequest *request = g_new (SbHttpRequest, 1);

  *request = (SbHttpRequest){
    .call = sb_host_call (NULL, "network.request", sb_json_of (params), &listener, request),
    .body = options->body != NULL ? g_bytes_ref (options->body) : NULL,
    .handlers = handlers,
    .user_data = user_data,
  };
  return request;
}

void
sb_http_request_cancel (SbHttpRequest *request)
{
  request->is_cancelled = TRUE;
  g_clear_pointer (&request->download, sb_reader_free);
  if (request->call != NULL)
    sb_host->cancel (request->call);
}

void
sb_http_add_header (GString *list, const char *name, const char *value)
{
  if (value != NULL)
    sb_json_add_strv (list, NULL, (const char *const[]){ name, value, NULL });
}

char *
sb_http_get_header (SbJson headers, const char *name)
{
  GString *values = g_string_new (NULL);
  SbJson header;

  for (SbJsonIter iter = sb_json_iter (headers); sb_json_next (&iter, NULL, &header);)
    {
      g_auto (GStrv) pair = sb_json_to_strv (header);

      if (g_ascii_strcasecmp (pair[0], name) == 0)
        g_string_append (g_string_append (values, values->len > 0 ? ", " : ""), pair[1]);
    }

  return g_string_free (values, values->len == 0);
}
