/* SPDX-License-Identifier: MIT */

#include "network/redirect.h"

#include <string.h>

#include "network/location.h"

#define MAX_REDIRECTS 20

static const char *const credential_headers[] = { "Authorization", "Cookie", "Proxy-Authorization",
                                                  NULL };

static gboolean
is_redirect (guint status)
{
  return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

static gboolean
becomes_get (guint status, const char *method)
{
  return status == 303 ? !g_str_equal (method, "HEAD")
                       : status < 303 && g_str_equal (method, "POST");
}

static gboolean
is_same_origin (const SbTarget *a, const SbTarget *b)
{
  return sb_target_is_secure (a) == sb_target_is_secure (b) && g_str_equal (a->host, b->host) &&
         a->port == b->port;
}

/* A body of unknown length is a stream, which the caller cannot send again. */
static gboolean
is_body_in_the_way (const SbRedirects *redirects, const SbHttpMessage *message, gboolean drops_body)
{
  return drops_body ? message->body_length.text != NULL &&
                          sb_json_is_true (sb_json_get (redirects->options, "keepsBody"))
                    : sb_json_to_int (message->body_length, 0) < 0;
}

gboolean
sb_redirects_follow (SbRedirects *redirects, const SbTarget *from, const SbHttpMessage *message,
                     const SbHead *head, const char **obstacle)
{
  const char *location = soup_message_headers_get_list (head->headers, "Location");
  gboolean drops_body = becomes_get (head->status, message->method);
  g_autoptr (SbTarget) to = NULL;
  g_autofree char *url = NULL;

  *obstacle = NULL;
  if (redirects->options.text == NULL || !is_redirect (head->status) || location == NULL)
    return FALSE;

  /* Another scheme is followed, to be refused as it would be in a first request. */
  url = sb_location_resolve (redirects->url, location);
  to = url != NULL ? sb_target_new (url, NULL) : NULL;
  if (url == NULL || (to == NULL && g_str_has_prefix (url + strcspn (url, ":"), "://")))
    *obstacle = "location";
  else if (is_body_in_the_way (redirects, message, drops_body))
    *obstacle = "body";
  else if (redirects->n_followed == MAX_REDIRECTS)
    *obstacle = "count";
  if (*obstacle != NULL)
    return FALSE;

  redirects->n_followed++;
  redirects->has_left_origin |= to == NULL || !is_same_origin (from, to);
  redirects->has_become_get |= drops_body;
  g_free (redirects->url);
  redirects->url = g_steal_pointer (&url);
  return TRUE;
}

void
sb_redirects_apply (const SbRedirects *redirects, SbHttpMessage *message)
{
  if (redirects->has_left_origin)
    {
      g_auto (GStrv) others = sb_json_to_strv (sb_json_get (redirects->options, "credentials"));

      sb_http_message_remove_headers (message, credential_headers);
      sb_http_message_remove_headers (message, (const char *const *) others);
    }

  if (redirects->has_become_get)
    sb_http_message_become_get (message);
}
