/* SPDX-License-Identifier: MIT */

/* Streamable HTTP. Each message is a POST. In the legacy revisions there may also be a session, a
 * GET on which the server speaks unasked, and further GETs that resume a stream which broke off. */

#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "mcp-client/bearer.h"
#include "mcp-client/exchange.h"
#include "mcp-client/http-failure.h"

/* For what gets no answer: notifications, responses and the end of the session. */
#define ONE_WAY_TIMEOUT_MS 30000
#define FAREWELL_TIMEOUT_MS 2000
#define MAX_ONE_WAY_ERRANDS 1000

#define RESUME_MS 1000
#define MIN_RESUME_MS 100

/* Counted. Each errand holds it. */
typedef struct
{
  SbTransport base; /* its handlers are NULL once it is closed */
  SbBearer *bearer; /* or NULL */
  char *session;
  char *options; /* for network.request */
  GQueue errands;
  guint n_one_way;
  gboolean is_greeting; /* notifications/initialized is on its way, and must arrive first */
} Http;

typedef enum
{
  REQUEST,
  ONE_WAY,
  GREETING,
  LISTENING,
} Purpose;

/* What takes one exchange, or several: after a token is refreshed, or a stream breaks off. */
typedef struct
{
  Http *http;
  GList link;
  Purpose purpose;
  const char *verb;
  gint64 id;
  GBytes *body;
  char *headers;

  SbExchange *exchange;
  gboolean is_waiting; /* for a token, or for the greeting */
  gboolean is_dropped;
  guint timer;
  char *token; /* that was sent */
  gboolean has_renewed_token;
  char *last_event_id;
  guint resume_ms;
} Errand;

static void
http_clear (gpointer data)
{
  Http *http = data;

  g_clear_pointer (&http->bearer, sb_bearer_free);
  sb_definition_unref (http->base.definition);
  g_free (http->session);
  g_free (http->options);
}

static void
errand_free (Errand *errand)
{
  Http *http = errand->http;

  g_queue_unlink (&http->errands, &errand->link);
  http->n_one_way -= errand->purpose == ONE_WAY;
  sb_clear_source (&errand->timer);
  g_clear_pointer (&errand->body, g_bytes_unref);
  g_free (errand->headers);
  g_free (errand->token);
  g_free (errand->last_event_id);
  g_free (errand);
  g_rc_box_release_full (http, http_clear);
}

static void
drop (Errand *errand)
{
  errand->is_dropped = TRUE;
  if (errand->exchange != NULL)
    sb_exchange_cancel (errand->exchange);
  else
    errand_free (errand);
}

static void
on_late (gpointer user_data)
{
  Errand *errand = user_data;

  errand->timer = 0;
  drop (errand);
}

static Errand *
errand_new (Http *http, Purpose purpose, const char *verb)
{
  Errand *errand = g_new (Errand, 1);

  *errand = (Errand){ g_rc_box_acquire (http), { errand }, purpose, verb, .resume_ms = RESUME_MS };
  g_queue_push_tail_link (&http->errands, &errand->link);
  http->n_one_way += purpose == ONE_WAY;
  if (purpose == ONE_WAY)
    errand->timer = g_timeout_add_once (ONE_WAY_TIMEOUT_MS, on_late, errand);
  return errand;
}

static char *
write_headers (const Errand *errand)
{
  const SbTransport *base = &errand->http->base;
  GString *list = sb_json_new ('[');
  SbJson name, value;

  sb_http_add_header (list, "Accept",
                      g_str_equal (errand->verb, "GET") ? "text/event-stream"
                                                        : "application/json, text/event-stream");
  sb_http_add_header (list, "Content-Type", errand->body != NULL ? "application/json" : NULL);
  sb_http_add_header (list, "MCP-Protocol-Version", sb_revision_name (base->revision));
  sb_http_add_header (list, "Mcp-Session-Id", errand->http->session);
  sb_http_add_header (list, "Last-Event-ID", errand->last_event_id);
  sb_http_add_header (list, "Authorization", errand->token);
  sb_json_add_members (list, sb_json_of (errand->headers));
  for (SbJsonIter iter = sb_json_iter (sb_definition_get (base->definition, "headers"));
       sb_json_next (&iter, &name, &value);)
    {
      sb_json_open (list, NULL, '[');
      sb_json_add (list, NULL, name);
      sb_json_add (list, NULL, value);
      sb_json_close (list, ']');
    }

  return sb_json_end (list);
}

/* Only the answer to initialize starts a session. */
static void
on_head (SbJson headers, gpointer user_data)
{
  Http *http = ((Errand *) user_data)->http;

  if (http->base.revision == SB_MCP_UNKNOWN && http->session == NULL)
    http->session = sb_http_get_header (headers, "Mcp-Session-Id");
}

static void
on_message (SbJson message, gpointer user_data)
{
  Errand *errand = user_data;
  SbTransport *base = &errand->http->base;

  if (base->handlers != NULL)
    base->handlers->received (message, errand->id, base->user_data);
}

static void on_done (const SbExchange *exchange, const GError *error, gpointer user_data);

static void
start (Errand *errand)
{
  static const SbExchangeHandlers handlers = { on_head, on_message, on_done };
  Http *http = errand->http;
  const char *url = http->base.definition->url;
  const char *token = http->bearer != NULL ? sb_bearer_get (http->bearer) : NULL;
  gboolean lacks_token = http->bearer != NULL && token == NULL;
  g_autofree char *headers = NULL;

  errand->is_waiting = lacks_token || (http->is_greeting && errand->purpose == REQUEST);
  if (lacks_token)
    sb_bearer_fetch (http->bearer);
  if (errand->is_waiting)
    return;

  g_free (errand->token);
  errand->token = g_strdup (token);
  headers = write_headers (errand);
  errand->exchange =
      sb_exchange_start (&(SbHttpOptions){ errand->verb, url, url, sb_json_of (headers),
                                           errand->body, sb_json_of (http->options) },
                         &handlers, errand);
}

static void
start_waiting (Http *http)
{
  for (GList *link = http->errands.head; link != NULL; link = link->next)
    if (((Errand *) link->data)->is_waiting)
      start (link->data);
}

/* Ends @errand. @answer tells why its request, if that is still open, gets no other. */
static void
finish (Errand *errand, const SbAnswer *answer)
{
  Http *http = g_rc_box_acquire (errand->http);
  Purpose purpose = errand->purpose;
  gint64 id = errand->id;

  errand_free (errand);
  if (http->base.handlers != NULL && purpose == REQUEST)
    http->base.handlers->failed (id, answer, http->base.user_data);
  else if (http->base.handlers != NULL && purpose == GREETING)
    {
      http->is_greeting = FALSE;
      start (errand_new (http, LISTENING, "GET"));
      start_waiting (http);
    }

  g_rc_box_release_full (http, http_clear);
}

/* Finishing one errand may drop others, so each is looked for afresh. */
static void
fail_waiting (Http *http, const GError *error)
{
  GList *link = http->errands.head;

  while (link != NULL)
    if (((Errand *) link->data)->is_waiting)
      {
        finish (link->data, &(SbAnswer){ .error = error });
        link = http->errands.head;
      }
    else
      link = link->next;
}

static void
on_token (const GError *error, gpointer user_data)
{
  Http *http = g_rc_box_acquire (user_data);

  if (error != NULL)
    fail_waiting (http, error);
  else
    start_waiting (http);
  g_rc_box_release_full (http, http_clear);
}

static void
on_resume (gpointer user_data)
{
  Errand *errand = user_data;

  errand->timer = 0;
  start (errand);
}

/* A GET only asks for the rest of the answer, so the call is not made twice. */
static gboolean
resumes (Errand *errand, const SbExchange *exchange, const GError *error)
{
  if (!exchange->is_stream || errand->http->base.revision == SB_MCP_MODERN ||
      g_error_matches (error, SB_ERROR, SB_ERROR_TOO_LARGE))
    return FALSE;

  if (exchange->events.last_id != NULL)
    {
      g_free (errand->last_event_id);
      errand->last_event_id = g_strdup (exchange->events.last_id);
    }

  if (errand->purpose != LISTENING && (errand->purpose != REQUEST || errand->last_event_id == NULL))
    return FALSE;

  if (exchange->events.retry_ms > 0)
    errand->resume_ms = MAX (exchange->events.retry_ms, MIN_RESUME_MS);
  errand->verb = "GET";
  errand->has_renewed_token = FALSE;
  g_clear_pointer (&errand->body, g_bytes_unref);
  errand->timer = g_timeout_add_once (errand->resume_ms, on_resume, errand);
  return TRUE;
}

static gboolean
renews_token (Errand *errand, const SbExchange *exchange)
{
  SbBearer *bearer = errand->http->bearer;

  if (exchange->status != 401 || bearer == NULL || errand->has_renewed_token ||
      !sb_bearer_reject (bearer, errand->token))
    return FALSE;

  errand->has_renewed_token = TRUE;
  start (errand);
  return TRUE;
}

/* MCP says 404, but servers that follow the SDK's examples say 400. */
static gboolean
lacks_session (const Errand *errand, const SbExchange *exchange)
{
  return errand->http->session != NULL && errand->body != NULL &&
         (exchange->status == 404 ||
          (exchange->status == 400 && strcasestr (exchange->body->str, "session") != NULL));
}

static void
finish_refused (Errand *errand, const SbExchange *exchange)
{
  SbAnswer answer = { .status = exchange->status,
                      .challenge = exchange->challenge,
                      .lacks_session = lacks_session (errand, exchange) };
  g_autoptr (GError) error =
      sb_http_describe_failure (errand->http->base.definition, &answer, exchange->body);
  SbJson body;

  if (sb_json_parse (exchange->body->str, exchange->body->len, SB_MAX_JSON_DEPTH, &body, NULL))
    answer.refusal = sb_json_get (body, "error");
  answer.error = error;
  finish (errand, &answer);
}

static void
finish_unanswered (Errand *errand, const GError *failure)
{
  const SbDefinition *definition = errand->http->base.definition;
  const char *problem =
      failure != NULL ? failure->message
                      : "Its response held no answer in MCP. The user should check its address.";
  g_autofree char *masked = sb_definition_quote (definition, problem, strlen (problem));
  g_autoptr (GError) error =
      g_error_new (SB_ERROR, failure != NULL ? failure->code : SB_ERROR_TOOL_ERROR,
                   "The request to the server %s failed. %s", definition->name, masked);

  sb_explain_as (&error, sb_reason_of (failure));
  if (failure == NULL)
    sb_explain (&error, SB_REASON ("server-not-understood", definition->name));
  finish (errand, &(SbAnswer){ .error = error });
}

/* An errand whose request has been answered is dropped by then. */
static void
on_done (const SbExchange *exchange, const GError *error, gpointer user_data)
{
  Errand *errand = user_data;

  errand->exchange = NULL;
  if (errand->is_dropped || errand->http->base.handlers == NULL)
    errand_free (errand);
  else if (renews_token (errand, exchange) || resumes (errand, exchange, error))
    return;
  else if (exchange->status >= 300)
    finish_refused (errand, exchange);
  else
    finish_unanswered (errand, error);
}

static Purpose
get_purpose (const SbOutgoing *message)
{
  if (message->id != 0)
    return REQUEST;

  return g_strcmp0 (message->method, "notifications/initialized") == 0 ? GREETING : ONE_WAY;
}

/* A modern request is cancelled by hanging up, and by nothing else. */
static void
post (SbTransport *transport, const SbOutgoing *message)
{
  Http *http = (Http *) transport;
  g_autoptr (GBytes) body = g_string_free_to_bytes (message->text);
  gboolean is_modern = transport->revision == SB_MCP_MODERN;
  Purpose purpose = get_purpose (message);
  GString *headers;
  Errand *errand;

  if (purpose == ONE_WAY && (is_modern || http->n_one_way >= MAX_ONE_WAY_ERRANDS))
    return;

  headers = sb_json_new ('[');
  sb_http_add_header (headers, "Mcp-Method", is_modern ? message->method : NULL);
  sb_json_add_members (headers, message->headers);

  errand = errand_new (http, purpose, "POST");
  errand->id = message->id;
  errand->body = g_steal_pointer (&body);
  errand->headers = sb_json_end (headers);
  http->is_greeting |= purpose == GREETING;
  start (errand);
}

static void
forget (SbTransport *transport, gint64 id)
{
  for (GList *link = ((Http *) transport)->errands.head; link != NULL; link = link->next)
    if (((Errand *) link->data)->id == id)
      {
        drop (link->data);
        return;
      }
}

/* A cancellation that is on its way gets a moment, and so does the end of the session. */
static void
close_http (SbTransport *transport)
{
  Http *http = (Http *) transport;

  transport->handlers = NULL;
  if (http->session != NULL && (http->bearer == NULL || sb_bearer_get (http->bearer) != NULL))
    start (errand_new (http, ONE_WAY, "DELETE"));

  for (GList *link = http->errands.head, *next; link != NULL; link = next)
    {
      Errand *errand = link->data;

      next = link->next;
      sb_clear_source (&errand->timer);
      if (errand->purpose == ONE_WAY && errand->exchange != NULL)
        errand->timer = g_timeout_add_once (FAREWELL_TIMEOUT_MS, on_late, errand);
      else
        drop (errand);
    }

  g_rc_box_release_full (http, http_clear);
}

/* A redirect, as from /mcp to /mcp/, is followed on the server's own host. The user's headers go
 * only to the origin that they gave. */
static char *
write_options (const SbDefinition *definition)
{
  g_autofree char *pool = g_uuid_string_random ();
  GString *out = sb_json_new ('{');
  SbJson name, value;

  sb_json_add_string (out, "pool", pool);
  sb_json_open (out, "follow", '{');
  sb_json_add_boolean (out, "keepsBody", TRUE);
  sb_json_open (out, "credentials", '[');
  sb_json_add_string (out, NULL, "Mcp-Session-Id");
  for (SbJsonIter iter = sb_json_iter (sb_definition_get (definition, "headers"));
       sb_json_next (&iter, &name, &value);)
    sb_json_add (out, NULL, name);
  sb_json_close (out, ']');
  sb_json_close (out, '}');
  return sb_json_end (out);
}

SbTransport *
sb_http_transport_new (const SbTransport *base)
{
  static const SbTransportClass class = { .send = post, .forget = forget, .close = close_http };
  Http *http = g_rc_box_new (Http);

  *http = (Http){ *base, .options = write_options (base->definition) };
  http->base.class = &class;
  sb_definition_ref (base->definition);
  if (base->definition->has_login)
    http->bearer = sb_bearer_new (base->definition, on_token, http);
  return &http->base;
}
