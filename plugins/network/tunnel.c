/* SPDX-License-Identifier: MIT */

#include "network/tunnel.h"

#include <libsoup/soup.h>
#include <string.h>

#include "base/bounds.h"
#include "network/proxy.h"

#define PROTOCOL "sunaba-tunnel"
#define MAX_REPLY_BYTES (32 * SB_KIB)

G_DECLARE_FINAL_TYPE (SbTunnel, sb_tunnel, SB, TUNNEL, GObject)

struct _SbTunnel
{
  GObject parent_instance;
};

typedef struct
{
  GIOStream *stream;
  GString *request;
  gsize reply_length;
  char reply[MAX_REPLY_BYTES + 1];
} Handshake;

static void
handshake_free (gpointer data)
{
  Handshake *handshake = data;

  g_object_unref (handshake->stream);
  g_string_free (handshake->request, TRUE);
  g_free (handshake);
}

static GString *
build_request (GProxyAddress *address)
{
  const char *host = g_proxy_address_get_destination_hostname (address);
  const char *user = g_proxy_address_get_username (address);
  gboolean is_ipv6 = strchr (host, ':') != NULL;
  g_autofree char *authority =
      g_strdup_printf ("%s%s%s:%u", is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "",
                       g_proxy_address_get_destination_port (address));
  GString *request = g_string_new (NULL);

  g_string_printf (request, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n", authority, authority);
  if (user != NULL)
    {
      g_autofree char *value =
          sb_proxy_authorization (user, g_proxy_address_get_password (address));

      g_string_append_printf (request, "Proxy-Authorization: %s\r\n", value);
    }

  return g_string_append (request, "\r\n");
}

static GIOErrorEnum
error_for_status (guint status)
{
  if (status == SOUP_STATUS_PROXY_UNAUTHORIZED)
    return G_IO_ERROR_PROXY_AUTH_FAILED;
  if (status == SOUP_STATUS_FORBIDDEN || status == SOUP_STATUS_METHOD_NOT_ALLOWED ||
      status == SOUP_STATUS_NOT_IMPLEMENTED)
    return G_IO_ERROR_PROXY_NOT_ALLOWED;
  return G_IO_ERROR_PROXY_FAILED;
}

/* Only the status is passed on: the proxy's own words could repeat the credentials. */
static void
judge_reply (GTask *task)
{
  Handshake *handshake = g_task_get_task_data (task);
  guint status = 0;

  if (!soup_headers_parse_status_line (handshake->reply, NULL, &status, NULL))
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_PROXY_FAILED, "Its answer is not HTTP");
  else if (SOUP_STATUS_IS_SUCCESSFUL (status))
    g_task_return_pointer (task, g_object_ref (handshake->stream), g_object_unref);
  else
    g_task_return_new_error (task, G_IO_ERROR, error_for_status (status), "It answered %u %s",
                             status, soup_status_get_phrase (status));
}

static void read_reply (GTask *task);

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Handshake *handshake = g_task_get_task_data (task);
  gssize length = g_input_stream_read_finish (G_INPUT_STREAM (source), result, NULL);

  handshake->reply_length += MAX (length, 0);
  if (strstr (handshake->reply, "\n\r\n") != NULL || strstr (handshake->reply, "\n\n") != NULL)
    judge_reply (task);
  else if (length > 0 && handshake->reply_length < MAX_REPLY_BYTES)
    read_reply (g_steal_pointer (&task));
  else
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_PROXY_FAILED,
                             "It gave no complete HTTP answer");
}

/* This cannot take bytes of the server's: in HTTP and TLS, the client speaks first. */
static void
read_reply (GTask *task)
{
  Handshake *handshake = g_task_get_task_data (task);

  g_input_stream_read_async (g_io_stream_get_input_stream (handshake->stream),
                             handshake->reply + handshake->reply_length,
                             MAX_REPLY_BYTES - handshake->reply_length, G_PRIORITY_DEFAULT,
                             g_task_get_cancellable (task), on_read, task);
}

static void
on_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (GError) error = NULL;

  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, &error))
    read_reply (g_steal_pointer (&task));
  else
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_PROXY_FAILED, "%s", error->message);
}

static void
connect_async (GProxy *proxy, GIOStream *stream, GProxyAddress *address, GCancellable *cancellable,
               GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (proxy, cancellable, callback, user_data);
  Handshake *handshake = g_new0 (Handshake, 1);

  handshake->stream = g_object_ref (stream);
  handshake->request = build_request (address);
  g_task_set_task_data (task, handshake, handshake_free);
  g_output_stream_write_all_async (g_io_stream_get_output_stream (stream), handshake->request->str,
                                   handshake->request->len, G_PRIORITY_DEFAULT, cancellable,
                                   on_written, task);
}

static GIOStream *
connect_finish (GProxy *proxy, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gboolean
supports_hostname (GProxy *proxy)
{
  return TRUE;
}

/* There is no blocking connect(), since the daemon's thread never blocks. */
static void
proxy_init (GProxyInterface *iface)
{
  iface->connect_async = connect_async;
  iface->connect_finish = connect_finish;
  iface->supports_hostname = supports_hostname;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (SbTunnel, sb_tunnel, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_PROXY, proxy_init))

static void
sb_tunnel_class_init (SbTunnelClass *klass)
{
}

static void
sb_tunnel_init (SbTunnel *self)
{
}

const char *
sb_tunnel_protocol (void)
{
  /* Both calls do nothing the second time. */
  g_io_extension_point_register (G_PROXY_EXTENSION_POINT_NAME);
  g_io_extension_point_implement (G_PROXY_EXTENSION_POINT_NAME, sb_tunnel_get_type (), PROTOCOL, 0);
  return PROTOCOL;
}
