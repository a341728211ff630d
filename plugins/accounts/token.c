/* SPDX-License-Identifier: MIT */

#include "accounts/token.h"

#include <string.h>

#include "accounts/fetch.h"
#include "base/json-writer.h"
#include "base/mask.h"
#include "base/reason.h"

/* A token is refreshed this long before it ends, or halfway if it is that short-lived. */
#define MARGIN_MS 60000

#define MAX_LIFE_S 1e10

typedef struct
{
  char *secret;
  gint64 sent_ms;
  SbTokenFunc func;
  gpointer user_data;
} Request;

void
sb_form_add (GString *form, const char *name, const char *value)
{
  if (value == NULL)
    return;

  if (form->len > 0 && strchr ("?&", form->str[form->len - 1]) == NULL)
    g_string_append_c (form, '&');
  g_string_append_uri_escaped (g_string_append_c (g_string_append (form, name), '='), value, NULL,
                               FALSE);
}

char *
sb_oauth_describe_error (const char *code, const char *description)
{
  g_autofree char *text = g_strjoin (": ", code != NULL ? code : "no reason", description, NULL);
  g_autofree char *start = sb_excerpt (text);

  return g_strdup_printf ("\"%s\"", g_strdelimit (start, "\"\r\n\t\033", ' '));
}

char *
sb_oauth_get_own_url (SbJson oauth)
{
  SbJson resource, issuer, token_url;

  sb_json_unpack (oauth, "resource", &resource, "issuer", &issuer, "tokenUrl", &token_url, NULL);
  return sb_json_to_string (resource.text != NULL ? resource
                            : issuer.text != NULL ? issuer
                                                  : token_url);
}

static gboolean
is_token (SbJson json)
{
  g_autofree char *text = sb_json_to_string (json);

  return text != NULL && g_regex_match_simple ("^[ -~]{1,32768}\\z", text, 0, 0);
}

/* Some servers give the number as a string. */
static void
add_times (GString *out, SbJson life, gint64 sent_ms)
{
  g_autofree char *text = sb_json_to_string (life);
  double seconds = text != NULL ? g_ascii_strtod (text, NULL) : sb_json_to_double (life, 0);
  gint64 life_ms = seconds > 0 ? (gint64) (MIN (seconds, MAX_LIFE_S) * 1000) : 0;

  if (life_ms == 0)
    return;

  sb_json_add_int (out, "expiresMs", sent_ms + life_ms);
  sb_json_add_int (out, "refreshMs", sent_ms + life_ms - MIN (life_ms / 2, MARGIN_MS));
}

static char *
write_secret (const Request *request, SbJson answer)
{
  SbJson old = sb_json_of (request->secret);
  SbJson refresh = sb_json_get (answer, "refresh_token");
  GString *out = sb_json_new ('{');

  sb_json_add (out, "accessToken", sb_json_get (answer, "access_token"));
  sb_json_add (out, "refreshToken",
               is_token (refresh) ? refresh : sb_json_get (old, "refreshToken"));
  sb_json_add (out, "clientSecret", sb_json_get (old, "clientSecret"));
  sb_json_add (out, "formerToken", sb_json_get (old, "accessToken"));
  sb_json_add (out, "server", sb_json_get (old, "server"));
  add_times (out, sb_json_get (answer, "expires_in"), request->sent_ms);
  return sb_json_end (out);
}

/* The error may reach a tool, and the server may have quoted what it was sent. */
static GError *
read_refusal (const Request *request, guint status, SbJson answer)
{
  g_autoptr (SbMask) mask = sb_mask_new ();
  g_autofree char *masked = NULL;
  g_autofree char *code = NULL;
  g_autofree char *description = NULL;
  g_autofree char *reason = NULL;

  sb_mask_add (mask, sb_json_of (request->secret));
  if ((masked = sb_mask_json (mask, answer)) != NULL)
    answer = sb_json_of (masked);

  code = sb_json_get_string (answer, "error");
  description = sb_json_get_string (answer, "error_description");
  reason = sb_oauth_describe_error (code, description);
  return sb_error_new_for (SB_REASON ("oauth-no-token"), SB_ERROR_TOOL_ERROR,
                           "The server gave no token, but HTTP %u and %s.", status, reason);
}

/* Some servers refuse with a status of 200. */
static void
on_fetched (guint status, SbJson answer, const GError *failure, gpointer user_data)
{
  g_autofree Request *request = user_data;
  g_autoptr (GError) refusal = NULL;
  g_autofree char *secret = NULL;

  if (failure == NULL && status / 100 == 2 && is_token (sb_json_get (answer, "access_token")))
    secret = write_secret (request, answer);
  else if (failure == NULL)
    refusal = read_refusal (request, status, answer);

  request->func (sb_json_of (secret), failure != NULL ? failure : refusal,
                 refusal != NULL && status < 500 &&
                     sb_json_equals (sb_json_get (answer, "error"), "invalid_grant"),
                 request->user_data);
  g_free (request->secret);
}

static char *
write_authorization (const char *client_id, const char *client_secret)
{
  g_autoptr (GString) pair =
      g_string_append_uri_escaped (g_string_new (NULL), client_id, NULL, FALSE);
  g_autofree char *encoded = NULL;

  g_string_append_uri_escaped (g_string_append_c (pair, ':'), client_secret, NULL, FALSE);
  encoded = g_base64_encode ((const guchar *) pair->str, pair->len);
  return g_strconcat ("Basic ", encoded, NULL);
}

void
sb_token_request (SbJson oauth, SbJson secret, GString *form, GCancellable *cancellable,
                  SbTokenFunc func, gpointer user_data)
{
  g_autoptr (GString) body = form;
  g_autofree char *url = sb_json_get_string (oauth, "tokenUrl");
  g_autofree char *own_url = sb_oauth_get_own_url (oauth);
  g_autofree char *resource = sb_json_get_string (oauth, "resource");
  g_autofree char *client_id = sb_json_get_string (oauth, "clientId");
  g_autofree char *client_secret = sb_json_get_string (secret, "clientSecret");
  g_autofree char *authorization =
      client_secret != NULL &&
              !sb_json_equals (sb_json_get (oauth, "authMethod"), "client_secret_post")
          ? write_authorization (client_id, client_secret)
          : NULL;
  Request request = { sb_json_dup (secret), g_get_real_time () / 1000, func, user_data };

  sb_form_add (body, "client_id", authorization == NULL ? client_id : NULL);
  sb_form_add (body, "client_secret", authorization == NULL ? client_secret : NULL);
  sb_form_add (body, "resource", resource);
  sb_fetch (&(SbFetchRequest){ url, own_url, body->str, authorization }, cancellable, on_fetched,
            g_memdup2 (&request, sizeof request));
}
