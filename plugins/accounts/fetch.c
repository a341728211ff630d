/* SPDX-License-Identifier: MIT */

#include "accounts/fetch.h"

#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/http-request.h"
#include "common/url.h"

/* Giving up on a refresh may lose the login, so the server gets long. */
#define TIMEOUT_MS 60000
#define LAST_MOMENT_MS 6000
#define MAX_BODY_BYTES SB_MIB

typedef struct
{
  SbHttpRequest *request;
  GCancellable *cancellable;
  gulong cancel_handler;
  char *host;
  guint status;
  guint timer;
  GString *body;
  const char *problem; /* for which it was cancelled */
  SbFetchFunc func;
  gpointer user_data;
} Fetch;

static GSList *fetches;

static void
give_up (Fetch *fetch, const char *problem)
{
  fetch->problem = problem;
  sb_http_request_cancel (fetch->request);
}

static void
on_late (gpointer user_data)
{
  Fetch *fetch = user_data;

  fetch->timer = 0;
  give_up (fetch, "did not answer in time");
}

static void
on_cancelled (GCancellable *cancellable, gpointer fetch)
{
  give_up (fetch, "was not waited for");
}

static void
on_head (guint status, SbJson headers, gpointer user_data)
{
  Fetch *fetch = user_data;

  fetch->status = status;
}

static void
on_body (const char *data, gsize length, gpointer user_data)
{
  Fetch *fetch = user_data;

  if (g_string_append_len (fetch->body, data, (gssize) length)->len > MAX_BODY_BYTES)
    give_up (fetch, "gave an answer of over 1 MB");
}

static void
on_done (const GError *failure, gpointer user_data)
{
  g_autofree Fetch *fetch = user_data;
  g_autoptr (GError) error = NULL;
  SbJson body = SB_JSON_NONE;

  fetches = g_slist_remove (fetches, fetch);
  g_cancellable_disconnect (fetch->cancellable, fetch->cancel_handler);
  g_clear_object (&fetch->cancellable);
  sb_clear_source (&fetch->timer);
  if (failure != NULL && fetch->problem != NULL)
    sb_fail_for (&error, SB_REASON ("site-unreachable", fetch->host), SB_ERROR_TIMEOUT, "%s %s.",
                 fetch->host, fetch->problem);

  if (failure != NULL ||
      !sb_json_parse (fetch->body->str, fetch->body->len, SB_MAX_JSON_DEPTH, &body, NULL) ||
      sb_json_type (body) != SB_JSON_OBJECT)
    body = SB_JSON_NONE;
  fetch->func (fetch->status, body, error != NULL ? error : failure, fetch->user_data);

  g_string_free (fetch->body, TRUE);
  g_free (fetch->host);
}

static SbHttpRequest *
start (const SbFetchRequest *request, Fetch *fetch)
{
  static const SbHttpHandlers handlers = { on_head, on_body, on_done };
  const char *text = request->form != NULL ? request->form : request->json;
  g_autoptr (GBytes) body = text != NULL ? g_bytes_new (text, strlen (text)) : NULL;
  g_autoptr (GString) headers = sb_json_new ('[');

  sb_http_add_header (headers, "Accept", "application/json");
  sb_http_add_header (headers, "Authorization", request->authorization);
  if (body != NULL)
    sb_http_add_header (headers, "Content-Type",
                        request->form != NULL ? "application/x-www-form-urlencoded"
                                              : "application/json");

  return sb_http_request_start (&(SbHttpOptions){ body != NULL ? "POST" : "GET", request->url,
                                                  request->own_url, sb_json_finish (headers),
                                                  body },
                                &handlers, fetch);
}

void
sb_fetch (const SbFetchRequest *request, GCancellable *cancellable, SbFetchFunc func,
          gpointer user_data)
{
  Fetch *fetch = g_new (Fetch, 1);

  *fetch = (Fetch){ .request = start (request, fetch),
                    .host = sb_url_to_pattern (request->url),
                    .timer = g_timeout_add_once (TIMEOUT_MS, on_late, fetch),
                    .body = g_string_new (NULL),
                    .func = func,
                    .user_data = user_data };
  fetches = g_slist_prepend (fetches, fetch);
  if (cancellable == NULL)
    return;

  fetch->cancellable = g_object_ref (cancellable);
  fetch->cancel_handler =
      g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), fetch, NULL);
}

void
sb_fetch_hurry_all (void)
{
  for (GSList *link = fetches; link != NULL; link = link->next)
    {
      Fetch *fetch = link->data;

      sb_clear_source (&fetch->timer);
      fetch->timer = g_timeout_add_once (LAST_MOMENT_MS, on_late, fetch);
    }
}
