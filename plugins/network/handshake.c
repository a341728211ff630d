/* SPDX-License-Identifier: MIT */

/* A caller may choose its own authorities, or none. That gives it nothing new, since it could
 * speak TLS itself on a plain connection. */

#include "network/handshake.h"

#include "base/json-writer.h"
#include "network/tls.h"

#define PROBLEMS_KEY "sunaba-handshake-problems"
#define MAX_CHAIN_LENGTH 10

typedef struct
{
  GPtrArray *authorities; /* the caller's, in place of the user's; may be NULL */
  gboolean skips_name;
  gboolean accepts_any;
} Handshake;

static void
handshake_free (gpointer data)
{
  Handshake *handshake = data;

  g_clear_pointer (&handshake->authorities, g_ptr_array_unref);
  g_free (handshake);
}

gboolean
sb_handshake_proves_host (SbJson options, const char *host)
{
  SbJson name, authorities, skips_name, accepts_any;

  if (options.text == NULL)
    return FALSE;

  sb_json_unpack (options, "serverName", &name, "authorities", &authorities, "skipsName",
                  &skips_name, "acceptsAny", &accepts_any, NULL);
  return (name.text == NULL || sb_json_equals (name, host)) && authorities.text == NULL &&
         !sb_json_is_true (skips_name) && !sb_json_is_true (accepts_any);
}

/* Takes what the system's authorities find wrong with @chain. */
static GTlsCertificateFlags
find_problems (const Handshake *handshake, GTlsConnection *tls, GTlsCertificate *chain,
               GTlsCertificateFlags problems)
{
  GSocketConnectable *identity =
      g_tls_client_connection_get_server_identity (G_TLS_CLIENT_CONNECTION (tls));

  if (chain == NULL)
    return G_TLS_CERTIFICATE_GENERIC_ERROR;
  if (handshake->authorities == NULL && !handshake->skips_name)
    return sb_tls_try_extra_authorities (chain, identity, problems);

  /* One problem may hide others, so the name is left out of the check, not out of its result. */
  if (handshake->skips_name)
    identity = NULL;
  if (handshake->authorities == NULL)
    return sb_tls_try_extra_authorities (
        chain, NULL,
        g_tls_database_verify_chain (g_tls_connection_get_database (tls), chain,
                                     G_TLS_DATABASE_PURPOSE_AUTHENTICATE_SERVER, NULL, NULL,
                                     G_TLS_DATABASE_VERIFY_NONE, NULL, NULL));

  problems = G_TLS_CERTIFICATE_UNKNOWN_CA;
  for (guint i = 0; i < handshake->authorities->len && (problems & G_TLS_CERTIFICATE_UNKNOWN_CA);
       i++)
    problems = g_tls_certificate_verify (chain, identity, handshake->authorities->pdata[i]);
  return problems;
}

static gboolean
is_accepted (GTlsConnection *tls, GTlsCertificate *chain, GTlsCertificateFlags problems,
             gpointer task)
{
  const Handshake *handshake = g_task_get_task_data (task);

  problems = find_problems (handshake, tls, chain, problems);
  g_object_set_data (G_OBJECT (tls), PROBLEMS_KEY, GUINT_TO_POINTER (problems));
  return problems == 0 || handshake->accepts_any;
}

static GTlsCertificateFlags
get_problems (GTlsConnection *tls)
{
  return GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (tls), PROBLEMS_KEY));
}

/* GIO asks only about a certificate that the system does not trust, and not at all for a
 * resumed session. So each is judged here, before any data is sent. */
static void
on_shaken (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  const Handshake *handshake = g_task_get_task_data (task);
  GTlsConnection *tls = G_TLS_CONNECTION (source);
  GError *error = NULL;

  if (g_tls_connection_handshake_finish (tls, result, &error) &&
      is_accepted (tls, g_tls_connection_get_peer_certificate (tls),
                   g_tls_connection_get_peer_certificate_errors (tls), task))
    {
      g_task_return_pointer (task, g_object_ref (tls), g_object_unref);
      return;
    }

  if (error == NULL || (get_problems (tls) != 0 && !handshake->accepts_any))
    sb_tls_fail (get_problems (tls), &error);
  g_task_return_error (task, error);
}

static GTlsCertificate *
read_pem (SbJson pem, const char *what, GError **error)
{
  g_autofree char *text = sb_json_to_string (pem);
  GTlsCertificate *certificate =
      text != NULL ? g_tls_certificate_new_from_pem (text, -1, NULL) : NULL;

  if (certificate == NULL)
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "Cannot read %s. It must be in PEM.", what);
  return certificate;
}

static gboolean
read_authorities (Handshake *handshake, SbJson list, GError **error)
{
  SbJson pem;

  if (list.text == NULL)
    return TRUE;

  handshake->authorities = g_ptr_array_new_with_free_func (g_object_unref);
  for (SbJsonIter iter = sb_json_iter (list); sb_json_next (&iter, NULL, &pem);)
    {
      GTlsCertificate *authority = read_pem (pem, "an authority's certificate", error);

      if (authority == NULL)
        return FALSE;
      g_ptr_array_add (handshake->authorities, authority);
    }

  return TRUE;
}

static gboolean
set_identity (GTlsConnection *tls, SbJson pem, GError **error)
{
  g_autoptr (GTlsCertificate) identity = NULL;

  if (pem.text == NULL)
    return TRUE;

  identity = read_pem (pem, "the client's certificate with its key", error);
  if (identity != NULL)
    g_tls_connection_set_certificate (tls, identity);
  return identity != NULL;
}

void
sb_handshake (GIOStream *connection, const SbTarget *target, SbJson options,
              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autofree char *name = sb_json_get_string (options, "serverName");
  g_auto (GStrv) protocols = sb_json_to_strv (sb_json_get (options, "protocols"));
  g_autoptr (GSocketConnectable) server =
      g_network_address_new (name != NULL ? name : g_uri_get_host (target->uri), target->port);
  Handshake *handshake = g_new0 (Handshake, 1);
  GError *error = NULL;
  g_autoptr (GIOStream) stream = g_tls_client_connection_new (connection, server, &error);
  GTlsConnection *tls = G_TLS_CONNECTION (stream);

  /* As the task's source, @tls lasts until the caller has shut its socket after a failure.
   * Closing TLS sends a last message, and could block before that. */
  g_autoptr (GTask) task = g_task_new (tls, cancellable, callback, user_data);

  handshake->skips_name = sb_json_is_true (sb_json_get (options, "skipsName"));
  handshake->accepts_any = sb_json_is_true (sb_json_get (options, "acceptsAny"));
  g_task_set_task_data (task, handshake, handshake_free);
  if (tls == NULL || !read_authorities (handshake, sb_json_get (options, "authorities"), &error) ||
      !set_identity (tls, sb_json_get (options, "identity"), &error))
    {
      g_task_return_error (task, error);
      return;
    }

  if (protocols[0] != NULL)
    g_tls_connection_set_advertised_protocols (tls, (const char *const *) protocols);

  /* Many servers just hang up, and Node takes that for the end too. */
  g_tls_connection_set_require_close_notify (tls, FALSE);
  g_signal_connect_object (tls, "accept-certificate", G_CALLBACK (is_accepted), task, 0);
  g_tls_connection_handshake_async (tls, G_PRIORITY_DEFAULT, cancellable, on_shaken,
                                    g_steal_pointer (&task));
}

GTlsConnection *
sb_handshake_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
add_text (GString *out, const char *key, const char *text, gssize length)
{
  if (text != NULL)
    sb_json_add_text (out, key, text, length < 0 ? strlen (text) : (gsize) length);
}

static void
add_time (GString *out, const char *key, GDateTime *time)
{
  if (time != NULL)
    sb_json_add_int (out, key, g_date_time_to_unix (time) * 1000);
}

static void
add_alternative_names (GString *out, GTlsCertificate *certificate)
{
  g_autoptr (GPtrArray) names = g_tls_certificate_get_dns_names (certificate);
  g_autoptr (GPtrArray) addresses = g_tls_certificate_get_ip_addresses (certificate);

  sb_json_open (out, "names", '[');
  for (guint i = 0; names != NULL && i < names->len; i++)
    add_text (out, NULL, g_bytes_get_data (names->pdata[i], NULL),
              (gssize) g_bytes_get_size (names->pdata[i]));
  sb_json_close (out, ']');

  sb_json_open (out, "addresses", '[');
  for (guint i = 0; addresses != NULL && i < addresses->len; i++)
    {
      g_autofree char *address = g_inet_address_to_string (addresses->pdata[i]);

      sb_json_add_string (out, NULL, address);
    }
  sb_json_close (out, ']');
}

static void
add_certificate (GString *out, GTlsCertificate *certificate)
{
  g_autofree char *subject = g_tls_certificate_get_subject_name (certificate);
  g_autofree char *issuer = g_tls_certificate_get_issuer_name (certificate);
  g_autoptr (GDateTime) from = g_tls_certificate_get_not_valid_before (certificate);
  g_autoptr (GDateTime) to = g_tls_certificate_get_not_valid_after (certificate);
  g_autoptr (GByteArray) der = NULL;
  g_autofree char *base64 = NULL;

  g_object_get (certificate, "certificate", &der, NULL);
  base64 = g_base64_encode (der->data, der->len);
  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "der", base64);
  add_text (out, "subject", subject, -1);
  add_text (out, "issuer", issuer, -1);
  add_time (out, "fromMs", from);
  add_time (out, "toMs", to);
  add_alternative_names (out, certificate);
  sb_json_close (out, '}');
}

static const char *
name_version (GTlsProtocolVersion version)
{
  switch (version)
    {
    case G_TLS_PROTOCOL_VERSION_TLS_1_0:
      return "TLSv1";
    case G_TLS_PROTOCOL_VERSION_TLS_1_1:
      return "TLSv1.1";
    case G_TLS_PROTOCOL_VERSION_TLS_1_2:
      return "TLSv1.2";
    case G_TLS_PROTOCOL_VERSION_TLS_1_3:
      return "TLSv1.3";
    default:
      return "unknown";
    }
}

void
sb_handshake_describe (GTlsConnection *tls, GString *out)
{
  g_autofree char *cipher = g_tls_connection_get_ciphersuite_name (tls);
  GTlsCertificate *certificate = g_tls_connection_get_peer_certificate (tls);

  sb_json_add_boolean (out, "isTrusted", get_problems (tls) == 0);
  sb_json_add_string (out, "version", name_version (g_tls_connection_get_protocol_version (tls)));
  add_text (out, "cipher", cipher, -1);
  add_text (out, "protocol", g_tls_connection_get_negotiated_protocol (tls), -1);
  sb_json_open (out, "certificates", '[');
  for (int i = 0; certificate != NULL && i < MAX_CHAIN_LENGTH; i++)
    {
      add_certificate (out, certificate);
      certificate = g_tls_certificate_get_issuer (certificate);
    }
  sb_json_close (out, ']');
}
