/* SPDX-License-Identifier: MIT */

#include "model/client.h"

#include <math.h>
#include <string.h>

#include "base/bounds.h"
#include "model/failure.h"
#include "model/provider.h"

#define MAX_ATTEMPTS 3
#define FIRST_WAIT_S 0.5
#define MAX_WAIT_S 60
#define MAX_REPLY_BYTES (256 * SB_MIB)
#define MAX_PEEK_BYTES SB_KIB

/* Then the network plugin adds the key. */
static gboolean
has_account (const SbClient *client)
{
  SbJson permissions =
      sb_json_get (sb_json_of (sb_host->caller (client->job->call)), "permissions");
  SbJson terms;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (permissions, "accountTerms"));
       sb_json_next (&iter, NULL, &terms);)
    {
      g_auto (GStrv) hosts = sb_json_to_strv (sb_json_get (terms, "hosts"));

      for (char **host = hosts; *host != NULL; host++)
        if (g_pattern_match_simple (g_strdelimit (*host, ":", '\0'), client->host))
          return TRUE;
    }

  return FALSE;
}

static gboolean
read_key (SbClient *client, gboolean is_required, GError **error)
{
  client->key = sb_json_get_string (client->job->options, "apiKey");
  if (client->key != NULL && *g_strstrip (client->key) == '\0')
    g_clear_pointer (&client->key, g_free);

  if (client->key == NULL && is_required && !has_account (client))
    return sb_fail (
        error, SB_ERROR_SETTINGS_REQUIRED,
        "%s needs apiKey, or an account for %s in metadata.accounts. Only the user can add one, with: sunaba account add %s --host %s%s%s --allow-writes",
        client->provider->name, client->host, client->provider->name, client->host,
        client->provider->key_header != NULL ? " --header " : "",
        client->provider->key_header != NULL ? client->provider->key_header : "");

  return client->key == NULL || g_regex_match_simple ("^[!-~]+\\z", client->key, 0, 0) ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "apiKey holds a space or a character that no key has. Enter it again.");
}

gboolean
sb_client_init (SbClient *client, SbJob *job, const SbProvider *provider, GError **error)
{
  const char *given = sb_host->get_string (job->call, "baseUrl");
  gboolean has_own = given != NULL && *given != '\0';

  *client =
      (SbClient){ job, provider, sb_host->get_string (job->call, "model"),
                  .base = g_uri_parse (has_own ? given : provider->base_url, SB_URI_FLAGS, NULL),
                  .start_us = g_get_monotonic_time () };
  if (client->base == NULL || g_uri_get_host (client->base) == NULL ||
      g_uri_get_userinfo (client->base) != NULL ||
      !g_str_has_prefix (g_uri_get_scheme (client->base), "http"))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "baseUrl must be an http or https address with no password, such as "
                    "\"http://localhost:11434/v1\".");

  client->host = g_strdup (g_uri_get_host (client->base));
  return read_key (client, !has_own, error);
}

void
sb_client_clear (SbClient *client)
{
  g_clear_pointer (&client->base, g_uri_unref);
  g_free (client->host);
  g_free (client->key);
}

/* A base URL may come with its version or without, and may have a query. */
static GUri *
locate (SbClient *client, const char *path, GError **error)
{
  const SbProvider *provider = client->provider;
  g_autoptr (GString) url = NULL;

  if (path[0] != '/')
    return g_uri_parse_relative (client->base, path, SB_URI_FLAGS, error);

  url = g_string_new (g_uri_get_path (client->base));
  while (g_str_has_suffix (url->str, "/"))
    g_string_truncate (url, url->len - 1);
  if (provider->base_has_version ? url->len == 0 : !g_str_has_suffix (url->str, provider->version))
    g_string_append (url, provider->version);

  g_string_prepend (g_string_append (url, path), "/.");
  if (g_uri_get_query (client->base) != NULL)
    g_string_append_printf (url, "%c%s", strchr (path, '?') != NULL ? '&' : '?',
                            g_uri_get_query (client->base));
  return g_uri_parse_relative (client->base, url->str, SB_URI_FLAGS, error);
}

void
sb_headers_add (GString *headers, const char *name, const char *value)
{
  if (value != NULL)
    sb_json_add_strv (headers, NULL, (const char *const[]){ name, value, NULL });
}

void
sb_headers_add_bearer (GString *headers, const char *key)
{
  g_autofree char *bearer = key != NULL ? g_strconcat ("Bearer ", key, NULL) : NULL;

  sb_headers_add (headers, "Authorization", bearer);
}

static gboolean
is_same_origin (GUri *a, GUri *b)
{
  return g_str_equal (g_uri_get_scheme (a), g_uri_get_scheme (b)) && g_uri_get_host (b) != NULL &&
         g_ascii_strcasecmp (g_uri_get_host (a), g_uri_get_host (b)) == 0 &&
         g_uri_get_port (a) == g_uri_get_port (b);
}

/* Once another origin has chosen the address, the headers with the key stay behind. */
static GString *
describe_following (const SbClient *client, SbJson headers)
{
  GString *out = sb_json_new ('{');
  SbJson json;

  sb_json_add_boolean (out, "keepsBody", TRUE);
  sb_json_open (out, "credentials", '[');
  for (SbJsonIter iter = sb_json_iter (headers); sb_json_next (&iter, NULL, &json);)
    {
      g_auto (GStrv) pair = sb_json_to_strv (json);

      if (client->key != NULL && strstr (pair[1], client->key) != NULL)
        sb_json_add_string (out, NULL, pair[0]);
    }
  sb_json_close (out, ']');
  sb_json_close (out, '}');
  return out;
}

static GString *
list_headers (const SbClient *client, const char *type, gboolean gets_key)
{
  GString *headers = sb_json_new ('[');

  client->provider->add_headers (headers, gets_key ? client->key : NULL);
  sb_headers_add (headers, "Content-Type", type);
  sb_json_close (headers, ']');
  return headers;
}

static SbExchange *
send_to (SbClient *client, GUri *uri, const SbRequest *request, GError **error)
{
  g_autofree char *url = g_uri_to_string (uri);
  g_autoptr (GString) headers =
      list_headers (client, request->type, is_same_origin (client->base, uri));
  g_autoptr (GString) follow = describe_following (client, sb_json_of_string (headers));

  return sb_exchange_new (client->job, url, sb_json_of_string (headers), request->body,
                          sb_json_of_string (follow), error);
}

static SbExchange *
send_once (SbClient *client, const SbRequest *request, GError **error)
{
  g_autoptr (GUri) uri = locate (client, request->path, error);
  g_autoptr (SbExchange) exchange = uri != NULL ? send_to (client, uri, request, error) : NULL;
  g_autofree char *location =
      exchange != NULL ? sb_exchange_get_header (exchange, "Location") : NULL;

  if (location == NULL || sb_exchange_get_status (exchange) / 100 != 3)
    return g_steal_pointer (&exchange);

  sb_fail (error, SB_ERROR_TOOL_ERROR,
           "%s redirects the request (HTTP %d) in a way that cannot be followed. Check baseUrl.",
           client->host, sb_exchange_get_status (exchange));
  return NULL;
}

static gboolean
is_passing (int status)
{
  return status == 408 || status == 429 || status >= 500;
}

static gboolean
may_retry (const SbRequest *request, const SbFailure *failure)
{
  if (failure->status == 429)
    return failure->advice != SB_ADVICE_STOP;

  return !request->starts_job &&
         (failure->advice == SB_ADVICE_NONE ? is_passing (failure->status)
                                            : failure->advice == SB_ADVICE_RETRY);
}

SbExchange *
sb_client_send (SbClient *client, const SbRequest *request, GError **error)
{
  for (guint attempt = 1;; attempt++)
    {
      g_autoptr (GError) problem = NULL;
      g_autoptr (SbExchange) exchange = send_once (client, request, &problem);
      g_auto (SbFailure) failure = { .wait_s = NAN };
      gboolean retries;

      if (exchange != NULL && sb_exchange_get_status (exchange) / 100 == 2)
        return g_steal_pointer (&exchange);
      if (exchange != NULL)
        sb_failure_read (&failure, exchange);

      /* Nobody knows what became of a POST whose connection broke. */
      retries = exchange != NULL ? may_retry (request, &failure)
                                 : problem->domain == SB_CONNECTION_ERROR && request->body == NULL;
      if (!retries || attempt == MAX_ATTEMPTS || failure.wait_s > MAX_WAIT_S)
        {
          if (exchange != NULL)
            sb_failure_explain (&failure, client, attempt, request->starts_job, error);
          else
            sb_fail_connection (request->starts_job ? SB_MAY_HAVE_STARTED
                                    " The request got no reply"
                                                    : "The request got no reply",
                                problem, error);
          return NULL;
        }

      g_clear_pointer (&exchange, sb_exchange_free);
      sb_client_sleep (client, isnan (failure.wait_s)
                                   ? FIRST_WAIT_S * attempt * g_random_double_range (0.75, 1)
                                   : failure.wait_s);
    }
}

GPtrArray *
sb_body_new (GString *body)
{
  GPtrArray *parts = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  g_ptr_array_add (parts, g_string_free_to_bytes (g_string_append_c (body, '}')));
  return parts;
}

static GString *
read_body (SbClient *client, SbExchange *exchange, GError **error)
{
  g_autoptr (GString) body = g_string_new (NULL);
  g_autoptr (GError) problem = NULL;

  if (sb_exchange_read_all (exchange, body, MAX_REPLY_BYTES, &problem))
    return g_steal_pointer (&body);

  sb_fail_connection ("The reply broke off", problem, error);
  return NULL;
}

char *
sb_client_read_json (SbClient *client, SbExchange *exchange, GError **error)
{
  g_autoptr (GString) body = read_body (client, exchange, error);
  SbJson json;

  return body != NULL && sb_reply_parse (client, body, &json, error) ? sb_json_dup (json) : NULL;
}

char *
sb_client_call (SbClient *client, const SbRequest *request, GError **error)
{
  g_autoptr (SbExchange) exchange = sb_client_send (client, request, error);

  return exchange != NULL ? sb_client_read_json (client, exchange, error) : NULL;
}

char *
sb_client_post (SbClient *client, const char *path, GString *body, gboolean starts_job,
                GError **error)
{
  g_autoptr (GPtrArray) parts = sb_body_new (body);

  return sb_client_call (client, &(SbRequest){ path, parts, "application/json", starts_job },
                         error);
}

GBytes *
sb_client_download (SbClient *client, const char *url, GError **error)
{
  g_autofree char *whole = g_uri_to_string (client->base);
  g_autofree char *resolved = g_uri_resolve_relative (whole, url, SB_URI_FLAGS, error);
  g_autoptr (SbExchange) exchange =
      resolved != NULL ? sb_client_send (client, &(SbRequest){ resolved }, error) : NULL;
  GString *body = exchange != NULL ? read_body (client, exchange, error) : NULL;

  return body != NULL ? g_string_free_to_bytes (body) : NULL;
}

char *
sb_client_get_root (SbClient *client)
{
  g_autoptr (GUri) own = g_uri_parse (client->provider->base_url, SB_URI_FLAGS, NULL);
  g_autoptr (GUri) versioned = locate (client, "/", NULL);
  g_autofree char *url = versioned != NULL ? g_uri_to_string (versioned) : NULL;
  g_autofree char *end = g_strconcat (client->provider->version, "/", NULL);

  return url != NULL && g_str_has_suffix (url, end) && !is_same_origin (own, client->base)
             ? g_strndup (url, strlen (url) - strlen (end) + 1)
             : NULL;
}

char *
sb_client_peek (SbClient *client, const char *url)
{
  g_autoptr (GString) headers = list_headers (client, NULL, TRUE);
  g_autoptr (SbExchange) exchange =
      sb_exchange_new (client->job, url, sb_json_of_string (headers), NULL, SB_JSON_NONE, NULL);
  g_autoptr (GString) body = g_string_new (NULL);
  int status = exchange != NULL ? sb_exchange_get_status (exchange) : 0;

  if (exchange == NULL || is_passing (status))
    return NULL;
  if (status != 200)
    return g_strdup ("");
  return sb_exchange_read_all (exchange, body, MAX_PEEK_BYTES, NULL) || body->len > MAX_PEEK_BYTES
             ? g_strndup (body->str, MAX_PEEK_BYTES)
             : NULL;
}

void
sb_client_sleep (SbClient *client, double seconds)
{
  gint64 until_us = g_get_monotonic_time () + llround (seconds * G_USEC_PER_SEC);

  for (gint64 now_us; (now_us = g_get_monotonic_time ()) < until_us;)
    {
      sb_host->progress (client->job->call, round ((double) (now_us - client->start_us) / 1e5) / 10,
                         0);
      g_usleep (MIN (until_us - now_us, G_USEC_PER_SEC / 2));
    }
}
