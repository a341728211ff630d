/* SPDX-License-Identifier: MIT */

#include "network/tls.h"

#include "base/json-writer.h"
#include "base/reason.h"

#define PROBLEMS_KEY "sunaba-certificate-problems"

gboolean
sb_tls_check_authorities (const char *path, GError **error)
{
  g_autolist (GTlsCertificate) certificates = g_tls_certificate_list_new_from_file (path, NULL);

  return certificates != NULL ||
         sb_fail_for (
             error, SB_REASON ("not-certificates", path), SB_ERROR_INVALID_CONFIG,
             "The value of network.ca-file is wrong: %s is not a file of certificates in PEM.",
             path);
}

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

GTlsCertificateFlags
sb_tls_try_extra_authorities (GTlsCertificate *chain, GSocketConnectable *identity,
                              GTlsCertificateFlags problems)
{
  const char *path = sb_host_config ("network.ca-file");
  g_autoptr (GTlsDatabase) extra = NULL;

  if (problems == 0 || path == NULL || (extra = g_tls_file_database_new (path, NULL)) == NULL)
    return problems;

  return g_tls_database_verify_chain (extra, chain, G_TLS_DATABASE_PURPOSE_AUTHENTICATE_SERVER,
                                      identity, NULL, G_TLS_DATABASE_VERIFY_NONE, NULL, NULL);
}

static gboolean
is_trusted (GTlsConnection *tls, GTlsCertificate *chain, GTlsCertificateFlags problems,
            gpointer client)
{
  problems = sb_tls_try_extra_authorities (
      chain, g_tls_client_connection_get_server_identity (G_TLS_CLIENT_CONNECTION (tls)), problems);
  g_object_set_data (client, PROBLEMS_KEY, GUINT_TO_POINTER (problems));
  return problems == 0;
}

static void
on_event (GSocketClient *client, GSocketClientEvent event, GSocketConnectable *connectable,
          GIOStream *connection, gpointer user_data)
{
  if (event != G_SOCKET_CLIENT_TLS_HANDSHAKING)
    return;

  g_tls_connection_set_advertised_protocols (G_TLS_CONNECTION (connection),
                                             (const char *const[]){ "http/1.1", NULL });

  /* Many servers just hang up. HTTP's own framing tells whether a response is whole. */
  g_tls_connection_set_require_close_notify (G_TLS_CONNECTION (connection), FALSE);
  g_signal_connect_object (connection, "accept-certificate", G_CALLBACK (is_trusted), client, 0);
}

void
sb_tls_guard (GSocketClient *client)
{
  g_socket_client_set_tls (client, TRUE);
  g_signal_connect (client, "event", G_CALLBACK (on_event), NULL);
}

/* A resumed session skips verification, and GIO resumes those of earlier runs.
 * Without this, an authority would stay trusted after the user removed it. */
static void
check_again (GSocketClient *client, GSocketConnection *connection)
{
  GTlsConnection *tls = G_TLS_CONNECTION (
      g_tcp_wrapper_connection_get_base_io_stream (G_TCP_WRAPPER_CONNECTION (connection)));

  is_trusted (tls, g_tls_connection_get_peer_certificate (tls),
              g_tls_connection_get_peer_certificate_errors (tls), client);
}

gboolean
sb_tls_check (GSocketClient *client, GSocketConnection *connection, GError **error)
{
  GTlsCertificateFlags problems;

  if (connection != NULL && g_socket_client_get_tls (client))
    check_again (client, connection);
  problems = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (client), PROBLEMS_KEY));
  return problems == 0 ? connection != NULL : sb_tls_fail (problems, error);
}

gboolean
sb_tls_fail (GTlsCertificateFlags problems, GError **error)
{
  const char *reason = "is not valid";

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
  return FALSE;
}
