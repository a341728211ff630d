/* SPDX-License-Identifier: MIT */

#include "network/tls.h"

#include "base/json-writer.h"

#define PROBLEMS_KEY "sunaba-certificate-problems"

/* A file that cannot be read adds no authority, as for a request. */
void
sb_tls_list_authorities (sunaba_call *call)
{
  const char *path = sb_host_config ("network.ca-file");
  g_autolist (GTlsCertificate) certificates =
      path != NULL ? g_tls_certificate_list_new_from_file (path, NULL) : NULL;
  g_autoptr (GString) out = sb_json_new ('{');

  sb_json_open (out, "certificates", '[');
  for (GList *link = certificates; link != NULL; link = link->next)
    {
      g_autoptr (GByteArray) der = NULL;
      g_autofree char *base64 = NULL;

      g_object_get (link->data, "certificate", &der, NULL);
      base64 = g_base64_encode (der->data, der->len);
      sb_json_add_string (out, NULL, base64);
    }

  sb_host_complete (call, sb_json_of_string (g_string_append (out, "]}")));
}

/* Takes what the system's authorities find wrong with @chain, and returns what is left. */
static GTlsCertificateFlags
try_extra_authorities (SoupMessage *message, GTlsCertificate *chain, GTlsCertificateFlags problems)
{
  const char *path = sb_host_config ("network.ca-file");
  g_autoptr (GSocketConnectable) identity = NULL;
  g_autoptr (GTlsDatabase) extra = NULL;

  if (problems == 0 || path == NULL || (extra = g_tls_file_database_new (path, NULL)) == NULL)
    return problems;

  identity = g_network_address_new (g_uri_get_host (soup_message_get_uri (message)), 0);
  return g_tls_database_verify_chain (extra, chain, G_TLS_DATABASE_PURPOSE_AUTHENTICATE_SERVER,
                                      identity, NULL, G_TLS_DATABASE_VERIFY_NONE, NULL, NULL);
}

static gboolean
is_trusted (SoupMessage *message, GTlsCertificate *chain, GTlsCertificateFlags problems,
            gpointer user_data)
{
  problems = try_extra_authorities (message, chain, problems);
  g_object_set_data (G_OBJECT (message), PROBLEMS_KEY, GUINT_TO_POINTER (problems));
  return problems == 0;
}

/* A resumed session skips verification, and GIO resumes those of earlier runs.
 * Without this, an authority would stay trusted after the user removed it. */
static void
check_again (SoupMessage *message, GTlsConnection *tls)
{
  g_autoptr (GSocketConnection) base = NULL;

  if (is_trusted (message, g_tls_connection_get_peer_certificate (tls),
                  g_tls_connection_get_peer_certificate_errors (tls), NULL))
    return;

  g_object_get (tls, "base-io-stream", &base, NULL);
  g_socket_shutdown (g_socket_connection_get_socket (base), TRUE, TRUE, NULL);
}

static void
on_network_event (SoupMessage *message, GSocketClientEvent event, GIOStream *connection,
                  gpointer user_data)
{
  /* As in Node. libsoup 3.2 hangs on an HTTP/2 stream that the server resets. */
  if (event == G_SOCKET_CLIENT_TLS_HANDSHAKING)
    g_tls_connection_set_advertised_protocols (G_TLS_CONNECTION (connection),
                                               (const char *const[]){ "http/1.1", NULL });
  else if (event == G_SOCKET_CLIENT_TLS_HANDSHAKED)
    check_again (message, G_TLS_CONNECTION (connection));
}

void
sb_tls_guard (SoupMessage *message)
{
  g_signal_connect (message, "accept-certificate", G_CALLBACK (is_trusted), NULL);
  g_signal_connect (message, "network-event", G_CALLBACK (on_network_event), NULL);
}

void
sb_tls_explain (SoupMessage *message, GError **error)
{
  GTlsCertificateFlags problems =
      GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (message), PROBLEMS_KEY));
  const char *reason = "is not valid";

  if (*error == NULL || problems == 0)
    return;

  if (problems & G_TLS_CERTIFICATE_BAD_IDENTITY)
    reason = "is for another host";
  else if (problems & (G_TLS_CERTIFICATE_EXPIRED | G_TLS_CERTIFICATE_NOT_ACTIVATED))
    reason = "has expired, or is not valid yet";
  else if (problems & G_TLS_CERTIFICATE_UNKNOWN_CA)
    reason =
        "is from an unknown authority. The user can trust one with: sunaba config set network.ca-file FILE";

  g_clear_error (error);
  g_set_error (error, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE, "The server's certificate %s",
               reason);
}
