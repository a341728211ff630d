/* SPDX-License-Identifier: MIT */

/* One request: check the host, sign for an account, find a route, connect, send, and pass the
 * body on. One asynchronous step is under way at any time, beside the upload.
 * A redirect that is followed starts a new request of the same call, and so does
 * sending one again. */

#include "network/request.h"

#include <gio/gunixoutputstream.h>

#include "base/json-writer.h"
#include "base/reason.h"
#include "common/host.h"
#include "network/account.h"
#include "network/answer.h"
#include "network/client.h"
#include "network/credential.h"
#include "network/lookup.h"
#include "network/message.h"
#include "network/policy.h"
#include "network/redirect.h"
#include "network/screen.h"
#include "network/upload.h"

#define MAX_RESENDS 4

/* What the requests of one call share. */
typedef struct
{
  sunaba_call *call;
  SbJson params;
  SbJson permissions;
  char *task_id;
  SbRedirects redirects;
  guint n_resends; /* to the present URL */
  gboolean wants_new_connection;
  gboolean is_counted;       /* in the receipt, for the present URL */
  SbCredential *rejected;    /* at the present URL, with 401 */
  GCancellable *cancellable; /* the present request's */
} Chain;

/* Counted, since the upload may end after the rest. */
typedef struct
{
  Chain *chain;
  GCancellable *cancellable;
  SbTarget *target;
  SbHttpMessage *message;
  SbClient *client;
  SbExchange *exchange;

  /* For an account's host. */
  char *account;
  gboolean is_write;
  SbCredential *credential;
  SbScreen *screen; /* once the head has come */

  gboolean has_begun_upload;
  gboolean is_uploading;
  gboolean awaits_upload;
  GError *upload_error;

  GOutputStream *download;
  GBytes *piece; /* of the body, not yet passed on */
} Request;

static void
request_clear (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->target, sb_target_free);
  g_clear_pointer (&request->message, sb_http_message_free);
  g_clear_pointer (&request->piece, g_bytes_unref);
  g_clear_pointer (&request->screen, sb_screen_free);
  g_clear_pointer (&request->credential, sb_credential_unref);
  g_free (request->account);
  g_clear_pointer (&request->exchange, sb_exchange_free);
  g_clear_error (&request->upload_error);
  g_object_unref (request->cancellable);
}

/* Or else it was the connection that failed, and the server may have said why. */
static gboolean
has_caller_broken_off (const Request *request)
{
  return request->upload_error != NULL && request->upload_error->domain == SB_ERROR;
}

static void
retire (Request *request)
{
  request->chain = NULL;
  g_cancellable_cancel (request->cancellable);
  g_clear_object (&request->download);
  if (request->exchange != NULL)
    sb_exchange_close (request->exchange);
  g_clear_pointer (&request->client, sb_client_release);
  g_rc_box_release_full (request, request_clear);
}

static void
note (Request *request, SbReason reason, const char *text)
{
  g_autofree char *list = g_strconcat (SB_NOTICES_FOR, reason.name, NULL);

  sb_host->record (request->chain->call, "notices", text);
  sb_host->record (request->chain->call, list, text);
}

static void
note_masking (Request *request)
{
  g_autofree char *notice = NULL;

  if (request->screen == NULL || !sb_screen_has_hidden (request->screen))
    return;

  notice = g_strdup_printf (
      "A response held the key of the account %s. The tool got [secret] in its place.",
      request->account);
  note (request, SB_REASON ("key-in-response"), notice);
}

/* A reader's complaint may quote the response. */
static void
fail_masked (Request *request, const GError *error)
{
  g_autofree char *masked =
      request->credential != NULL ? sb_mask_text (request->credential->mask, error->message) : NULL;

  sb_answer_fail (request->chain->call, request->target,
                  masked != NULL ? &(GError){ error->domain, error->code, masked } : error);
}

/* Ends the call. @error is NULL for success. */
static void
finish (Request *request, const GError *error)
{
  Chain *chain = request->chain;

  note_masking (request);
  if (error == NULL)
    sb_host_complete (chain->call, sb_json_of ("{}"));
  else if (has_caller_broken_off (request))
    sb_host_fail (chain->call, request->upload_error);
  else if (error->domain != SB_ERROR && g_cancellable_is_cancelled (request->cancellable))
    sb_host->fail (chain->call, &(sunaba_error){ "cancelled", "The request was cancelled." });
  else
    fail_masked (request, error);

  retire (request);
  g_free (chain->redirects.url);
  g_clear_pointer (&chain->rejected, sb_credential_unref);
  g_free (chain->task_id);
  g_free (chain);
}

/* For a failure that may be the proxy's doing. */
static void
fail_on_route (Request *request, GError **error)
{
  SbRoute *route = sb_client_get_route (request->client);

  if (route->proxy != NULL)
    sb_proxy_explain (route->proxy, error);
  finish (request, *error);
}

static void find_connection (Request *request);
static void advance (Request *request);
static void start_request (Chain *chain);

/* Hands the call on to a new request, which finds this one's connection free. */
static void
start_next (Request *request)
{
  Chain *chain = request->chain;

  retire (request);
  start_request (chain);
}

static gboolean
may_resend (const Request *request)
{
  if (request->exchange->head != NULL || request->chain->n_resends == MAX_RESENDS ||
      g_cancellable_is_cancelled (request->cancellable))
    return FALSE;

  if (request->exchange->setback == SB_SETBACK_REFUSED)
    return !request->has_begun_upload || sb_http_message_can_resend (request->message);
  return request->exchange->setback == SB_SETBACK_STALE &&
         sb_http_message_is_repeatable (request->message);
}

static void
resend_or_fail (Request *request, const GError *error)
{
  Chain *chain = request->chain;

  if (request->exchange->asks_for_http1)
    sb_client_forgo_http2 (request->client);
  if (!may_resend (request))
    {
      finish (request, error);
      return;
    }

  /* A server that takes only a few requests on each connection does take the first. */
  chain->n_resends++;
  chain->wants_new_connection =
      request->exchange->setback == SB_SETBACK_STALE || chain->n_resends > 2;
  start_next (request);
}

static void
on_piece_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&request->piece, g_bytes_unref);
  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, &error))
    advance (request);
  else
    finish (request, error);
}

static void
on_received (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) piece = sb_exchange_receive_finish (result, &error);

  if (piece == NULL)
    {
      resend_or_fail (request, error);
      return;
    }

  if (g_bytes_get_size (piece) > 0)
    request->piece = g_steal_pointer (&piece);
  advance (request);
}

/* The redirect's own body is not waited for. */
static void
follow (Request *request)
{
  Chain *chain = request->chain;
  g_autoptr (GString) event = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  sb_json_add_string (event, "url", chain->redirects.url);
  sb_json_close (event, '}');
  sb_host_emit (chain->call, "redirect", sb_json_of_string (event), -1);

  /* A caller may cancel as it gets an event. */
  if (g_cancellable_set_error_if_cancelled (request->cancellable, &error))
    {
      finish (request, error);
      return;
    }

  chain->n_resends = 0;
  chain->wants_new_connection = chain->is_counted = FALSE;
  g_clear_pointer (&chain->rejected, sb_credential_unref);
  start_next (request);
}

/* A login that its host has ended early is refreshed, once. The request goes again if it can. */
static gboolean
renews_login (Request *request, const SbHead *head)
{
  Chain *chain = request->chain;

  if (head->status != SOUP_STATUS_UNAUTHORIZED || request->credential == NULL ||
      !request->credential->is_renewable || chain->rejected != NULL ||
      g_cancellable_is_cancelled (request->cancellable))
    return FALSE;

  chain->rejected = g_rc_box_acquire (request->credential);
  if (sb_http_message_can_resend (request->message))
    return TRUE;

  sb_credential_reject (chain->task_id, request->account, chain->rejected);
  return FALSE;
}

/* A refusal is passed on at once, since its server may never read the rest of the upload.
 * Success is only for a request that has been sent whole. */
static void
pass_head_on (Request *request, const SbHead *head)
{
  gboolean is_success = SOUP_STATUS_IS_SUCCESSFUL (head->status);
  g_autoptr (GString) event = NULL;
  g_autoptr (GError) error = NULL;
  const char *obstacle = NULL;
  int fd = -1;

  if (renews_login (request, head))
    {
      start_next (request);
      return;
    }

  if (!g_cancellable_is_cancelled (request->cancellable) &&
      sb_redirects_follow (&request->chain->redirects, request->target, request->message, head,
                           &obstacle))
    {
      follow (request);
      return;
    }

  request->awaits_upload = is_success && request->is_uploading;
  if (request->awaits_upload)
    return;

  event = sb_http_describe_head (head, obstacle);
  if (is_success && request->upload_error != NULL)
    error = g_error_copy (request->upload_error);
  else if (sb_route_check_response (sb_client_get_route (request->client), head->status, &error) &&
           (request->screen == NULL || sb_screen_check (request->screen, &error)))
    fd =
        sb_answer_emit_socket (request->chain->call, "response", sb_json_of_string (event), &error);

  if (fd < 0)
    {
      fail_on_route (request, &error);
      return;
    }

  request->download = g_unix_output_stream_new (fd, TRUE);
  advance (request);
}

/* Also a redirect is followed by the masked head, so that no key travels on in its Location. */
static const SbHead *
get_head (Request *request)
{
  if (request->credential == NULL)
    return request->exchange->head;

  if (request->screen == NULL)
    request->screen = sb_screen_new (request->credential->mask, request->exchange->head,
                                     request->message->method);
  return sb_screen_get_head (request->screen);
}

/* Puts what the tool may see in the place of the piece that has been received. */
static gboolean
screen_piece (Request *request, GError **error)
{
  if (request->screen == NULL)
    return TRUE;

  if (request->piece != NULL)
    sb_screen_feed (request->screen, g_steal_pointer (&request->piece));
  request->piece = sb_screen_read (request->screen, request->exchange->is_whole, error);
  return *error == NULL;
}

/* Takes the next step with the response. */
static void
advance (Request *request)
{
  SbExchange *exchange = request->exchange;
  g_autoptr (GError) error = NULL;

  if (exchange->head != NULL && request->download == NULL)
    pass_head_on (request, get_head (request));
  else if (!screen_piece (request, &error))
    finish (request, error);
  else if (request->piece != NULL)
    g_output_stream_write_all_async (request->download, g_bytes_get_data (request->piece, NULL),
                                     g_bytes_get_size (request->piece), G_PRIORITY_DEFAULT,
                                     request->cancellable, on_piece_written, request);
  else if (exchange->is_whole)
    finish (request, NULL);
  else
    sb_exchange_receive (exchange, on_received, request);
}

static void
on_uploaded (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;

  request->is_uploading = FALSE;
  sb_upload_finish (result, &request->upload_error);
  if (request->awaits_upload)
    advance (request);
  else if (has_caller_broken_off (request))
    g_cancellable_cancel (request->cancellable);
  g_rc_box_release_full (request, request_clear);
}

static gboolean
start_upload (Request *request, GError **error)
{
  int fd = sb_answer_emit_socket (request->chain->call, "upload", sb_json_of ("{}"), error);

  if (fd < 0)
    return FALSE;

  request->has_begun_upload = request->is_uploading = TRUE;
  sb_upload (request->exchange, fd, sb_json_to_int (request->message->body_length, -1), on_uploaded,
             g_rc_box_acquire (request));
  return TRUE;
}

static void
on_head_sent (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;

  if (!sb_exchange_send_finish (result, &error))
    resend_or_fail (request, error);
  else if (request->message->body_length.text == NULL || start_upload (request, &error))
    advance (request);
  else
    finish (request, error);
}

static void
send_head (Request *request)
{
  sb_route_prepare (sb_client_get_route (request->client), request->message->headers);
  sb_exchange_send_head (request->exchange, request->message, request->target, on_head_sent,
                         request);
}

/* Many proxies allow no tunnel to port 80, or none to a bare address. */
static void
fall_back (Request *request, SbRoute *route)
{
  SbClient *refused = request->client;

  request->client = sb_client_open (request->chain->task_id, request->target, route);
  sb_client_release (refused);
  find_connection (request);
}

static void
on_connected (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  SbRoute *route = sb_client_get_route (request->client);
  g_autoptr (GError) error = NULL;

  request->exchange = sb_client_start_exchange_finish (result, &error);
  if (request->exchange != NULL)
    send_head (request);
  else if (route->fallback != NULL &&
           g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PROXY_NOT_ALLOWED))
    fall_back (request, route->fallback);
  else
    fail_on_route (request, &error);
}

static void
find_connection (Request *request)
{
  sb_client_start_exchange (request->client, request->message, request->chain->wants_new_connection,
                            request->cancellable, on_connected, request);
}

static void
send_request (Request *request)
{
  Chain *chain = request->chain;

  sb_host->record (chain->call, "hosts", request->target->pattern);
  if (request->account != NULL && !chain->is_counted)
    sb_host->count_use (chain->call, request->account, request->is_write);
  chain->is_counted = TRUE;
  find_connection (request);
}

static void
on_route_found (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SbRoute) route = sb_lookup_route_finish (result, &error);

  if (route == NULL)
    {
      finish (request, error);
      return;
    }

  request->client = sb_client_open (request->chain->task_id, request->target, route);
  send_request (request);
}

static void
find_route (Request *request)
{
  if (request->credential != NULL)
    sb_credential_sign (request->credential, request->target, request->message);
  if (request->credential != NULL && sb_screen_drop_ranges (request->message->headers))
    note (request, SB_REASON ("whole-response"),
          "A signed request cannot ask for a range of bytes, so the tool got the whole response.");

  request->client = sb_client_find (request->chain->task_id, request->target);
  if (request->client != NULL)
    send_request (request);
  else
    sb_lookup_route (request->target, request->cancellable, on_route_found, request);
}

/* It is not the target that was refused, even if the server of its login was. */
static void
refuse (Request *request, const GError *error)
{
  g_clear_pointer (&request->target, sb_target_free);
  sb_account_note_failure (request->chain->call, error);
  finish (request, error);
}

static void
on_credential (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;

  request->credential = sb_credential_fetch_finish (result, &error);
  if (request->credential != NULL)
    find_route (request);
  else
    refuse (request, error);
}

static void
find_credential (Request *request)
{
  Chain *chain = request->chain;

  if (chain->rejected == NULL &&
      (request->credential = sb_credential_find (chain->task_id, request->account)) != NULL)
    find_route (request);
  else
    sb_credential_fetch (chain->task_id, request->account,
                         sb_account_get_term (chain->permissions, request->account, "hosts"),
                         chain->rejected, request->cancellable, on_credential, request);
}

static void
on_admitted (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (sb_account_admit_finish (result, &error))
    find_credential (user_data);
  else
    refuse (user_data, error);
}

/* The target of a redirect is checked, approved and signed exactly as the first one is. */
static gboolean
begin (Request *request, GError **error)
{
  Chain *chain = request->chain;

  if ((request->target = sb_target_new (chain->redirects.url, error)) == NULL ||
      !sb_policy_check_host (chain->permissions, request->target, &request->account, error) ||
      (request->account != NULL &&
       !sb_policy_check_signing (request->account, request->target, error)) ||
      (request->message = sb_http_message_new (chain->params, request->target, error)) == NULL)
    return FALSE;

  request->target->may_be_private = sb_policy_grants_private (chain->permissions, request->target);
  sb_redirects_apply (&chain->redirects, request->message);
  request->is_write =
      request->account != NULL && sb_account_is_write (request->message, request->target);
  if (request->account == NULL)
    find_route (request);
  else if (request->is_write ||
           sb_json_equals (sb_account_get_term (chain->permissions, request->account, "approves"),
                           "all"))
    sb_account_admit (chain->call, request->account, request->target, request->message, on_admitted,
                      request);
  else
    find_credential (request);
  return TRUE;
}

static void
start_request (Chain *chain)
{
  Request *request = g_rc_box_new (Request);
  g_autoptr (GError) error = NULL;

  *request = (Request){ chain, g_cancellable_new () };
  chain->cancellable = request->cancellable;
  if (!begin (request, &error))
    finish (request, error);
}

static void
on_cancelled (void *user_data)
{
  g_autoptr (GCancellable) cancellable = g_object_ref (((Chain *) user_data)->cancellable);

  g_cancellable_cancel (cancellable);
}

/* A service's request shares its connection only with those that name the same pool. */
static char *
name_pool (SbJson params)
{
  char *pool = sb_json_get_string (params, "pool");

  return pool != NULL ? pool : g_uuid_string_random ();
}

void
sb_request_start (sunaba_call *call, SbJson params)
{
  SbJson caller = sb_json_of (sb_host->caller (call));
  gboolean is_service = sb_json_equals (sb_json_get (caller, "kind"), "service");
  Chain *chain = g_new (Chain, 1);

  *chain = (Chain){ call,
                    params,
                    sb_json_get (is_service ? params : caller, "permissions"),
                    is_service ? name_pool (params) : sb_json_get_string (caller, "taskId"),
                    { sb_json_get (params, "follow"), sb_json_get_string (params, "url") } };
  sb_host->on_cancel (call, on_cancelled, chain);
  start_request (chain);
}
