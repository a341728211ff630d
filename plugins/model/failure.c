/* SPDX-License-Identifier: MIT */

#include "model/failure.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/bounds.h"
#include "model/provider.h"

#define MAX_BODY_BYTES SB_MIB
#define MAX_QUOTED_CHARS 500

static double
parse_number (const char *text)
{
  char *end = NULL;
  double value = text != NULL ? g_ascii_strtod (text, &end) : NAN;

  return end != text && value >= 0 ? value : NAN;
}

static double
parse_retry_after (const char *text)
{
  struct tm date = { 0 };

  if (text != NULL && strptime (text, "%a, %d %b %Y %T GMT", &date) != NULL)
    return MAX (0, (double) timegm (&date) - (double) g_get_real_time () / G_USEC_PER_SEC);
  return parse_number (text);
}

/* Compatible servers differ in where they put it. */
static SbJson
find_error (SbJson reply)
{
  SbJson error = sb_json_get (reply, "error");

  if (sb_json_type (error) <= SB_JSON_NULL)
    error = sb_json_get (sb_json_first (sb_json_get (reply, "choices")), "error");
  if (sb_json_type (error) > SB_JSON_NULL)
    return error;
  return sb_option_equals (reply, "object", "error") ? reply : SB_JSON_NONE;
}

/* Google wraps the error of a stream in a list. */
static SbJson
parse_error (const GString *body)
{
  SbJson json;

  if (!sb_json_parse (body->str, body->len, SB_MAX_JSON_DEPTH, &json, NULL))
    return SB_JSON_NONE;
  if (sb_json_type (json) == SB_JSON_ARRAY)
    json = sb_json_first (json);
  return find_error (json).text != NULL ? find_error (json) : json;
}

static char *
find_detail (SbJson error, const char *key)
{
  char *found = NULL;
  SbJson detail;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (error, "details"));
       found == NULL && sb_json_next (&iter, NULL, &detail);)
    found = sb_json_get_string (detail, key);
  return found;
}

static gboolean
matches (const char *pattern, SbJson object, const char *key)
{
  g_autofree char *text = sb_json_get_string (object, key);

  return text != NULL && g_regex_match_simple (pattern, text, 0, 0);
}

/* Most of these come as a 429, as a limit on the rate does, but waiting does not end them.
 * Gemini's, and some of Anthropic's, have no code of their own. */
static gboolean
is_out_of_credit (const SbFailure *failure)
{
  const char *codes = "^(insufficient_quota|credit_balance_exhausted|billing_.*)$|"
                      "(spend|usage)_limit_(exceeded|reached)$";
  SbJson error = parse_error (failure->body);

  return failure->status == 402 || matches (codes, error, "code") ||
         matches (codes, error, "type") ||
         matches (codes, sb_json_get (error, "details"), "error_code") ||
         matches ("credits are depleted|spending cap|credit balance is too low|API usage limits",
                  error, "message");
}

void
sb_failure_read (SbFailure *failure, SbExchange *exchange)
{
  g_autofree char *should_retry = sb_exchange_get_header (exchange, "x-should-retry");
  g_autofree char *after_ms = sb_exchange_get_header (exchange, "retry-after-ms");
  g_autofree char *after = sb_exchange_get_header (exchange, "Retry-After");
  g_autofree char *delay = NULL;

  *failure = (SbFailure){ sb_exchange_get_status (exchange), g_string_new (NULL) };
  sb_exchange_read_all (exchange, failure->body, MAX_BODY_BYTES, NULL);

  delay = find_detail (parse_error (failure->body), "retryDelay");
  failure->wait_s = parse_number (after_ms) / 1000;
  if (isnan (failure->wait_s))
    failure->wait_s = after != NULL ? parse_retry_after (after) : parse_number (delay);

  if (g_strcmp0 (should_retry, "false") == 0 || is_out_of_credit (failure))
    failure->advice = SB_ADVICE_STOP;
  else if (g_strcmp0 (should_retry, "true") == 0)
    failure->advice = SB_ADVICE_RETRY;
}

void
sb_failure_clear (SbFailure *failure)
{
  if (failure->body != NULL)
    g_string_free (failure->body, TRUE);
}

/* Servers repeat a wrong key in their message. It goes before the text is cut, so no part stays. */
static char *
quote (SbClient *client, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GString) safe = g_string_new (g_strstrip (g_strdelimit (valid, "\t\r\n", ' ')));

  if (client->key != NULL && strlen (client->key) >= 6)
    g_string_replace (safe, client->key, "[the key]", 0);
  return g_utf8_substring (safe->str, 0, MIN (g_utf8_strlen (safe->str, -1), MAX_QUOTED_CHARS));
}

static gboolean
is_web_page (const GString *body)
{
  return body->str[strspn (body->str, " \t\r\n\uFEFF")] == '<';
}

/* What a body says: its error's message, a page's title, or its start. */
static char *
describe_body (SbClient *client, const GString *body)
{
  SbJson error = parse_error (body);
  g_autofree char *message = sb_json_get_string (error, "message");
  const char *title = is_web_page (body) ? strcasestr (body->str, "<title>") : NULL;

  if (title != NULL)
    message = g_strndup (title + 7, strcspn (title + 7, "<"));
  else if (message == NULL)
    message = is_web_page (body) ? g_strdup ("no title") : sb_json_to_string (error);
  return quote (client, message != NULL ? message : body->str);
}

static gboolean
fail_for_web_page (SbClient *client, int status, const GString *body, GError **error)
{
  g_autofree char *title = describe_body (client, body);

  return sb_fail (error, SB_ERROR_TOOL_ERROR,
                  "%s answered with a web page (HTTP %d: %s), and not as a model's API. Check "
                  "baseUrl and any proxy, or try later.",
                  client->host, status, title);
}

void
sb_failure_explain (const SbFailure *failure, SbClient *client, guint n_attempts,
                    gboolean starts_job, GError **error)
{
  static const char *const blocks[] = { "moderation_blocked", "content_policy_violation",
                                        "content_filter", NULL };
  SbJson json = parse_error (failure->body);
  g_autofree char *said = describe_body (client, failure->body);
  g_autofree char *kind = sb_json_get_string (json, "code");
  g_autofree char *reason = find_detail (json, "reason");
  g_autofree char *later = failure->wait_s >= 1
                               ? g_strdup_printf ("in %.0f s", ceil (failure->wait_s))
                               : g_strdup ("later");
  const char *host = client->host;
  int status = failure->status;

  if (status == 401 || g_strcmp0 (reason, "API_KEY_INVALID") == 0)
    sb_fail (error, SB_ERROR_PERMISSION_DENIED,
             "%s %s (HTTP %d: %s). Ask the user to enter a valid one.", host,
             client->key != NULL ? "rejected the API key" : "needs an API key", status, said);
  else if (is_out_of_credit (failure))
    sb_fail (error, SB_ERROR_PERMISSION_DENIED,
             "The account at %s has no credit left, or has reached its spending limit (HTTP %d: "
             "%s). Trying again does not help: ask the user to see to its billing.",
             host, status, said);
  else if (g_regex_match_simple ("exceeds (the |maximum |available )+context", said, 0, 0))
    sb_fail (
        error, SB_ERROR_TOO_LARGE,
        "The input is over the model's context at %s (HTTP %d: %s). Send less, or ask the user "
        "to give the model more: for Ollama, with OLLAMA_CONTEXT_LENGTH.",
        host, status, said);
  else if (status == 429)
    sb_fail (error, SB_ERROR_BUSY,
             "%s is limiting the rate of requests (HTTP 429, attempt %u: %s). Try again %s.", host,
             n_attempts, said, later);
  else if (starts_job && (status == 408 || status >= 500))
    sb_fail (error, SB_ERROR_TOOL_ERROR, "%s failed (HTTP %d: %s). " SB_MAY_HAVE_STARTED, host,
             status, said);
  else if (is_web_page (failure->body))
    fail_for_web_page (client, status, failure->body, error);
  else if (kind != NULL && g_strv_contains (blocks, kind))
    sb_fail_refused (client, said, error);
  else if (status == 404)
    sb_fail (error, SB_ERROR_NOT_FOUND,
             "%s has no such model or path (HTTP 404: %s). Check model, provider and baseUrl.",
             host, said);
  else if (status == 408 || status >= 500)
    sb_fail (error, SB_ERROR_TOOL_ERROR, "%s failed (HTTP %d, attempt %u: %s). Try again %s.", host,
             status, n_attempts, said, later);
  else
    sb_fail (error,
             status == 403   ? SB_ERROR_PERMISSION_DENIED
             : status == 413 ? SB_ERROR_TOO_LARGE
                             : SB_ERROR_INVALID_ARGUMENTS,
             "%s did not accept the request (HTTP %d: %s).", host, status, said);
}

gboolean
sb_reply_parse (SbClient *client, const GString *body, SbJson *json, GError **error)
{
  gboolean is_object = sb_json_parse (body->str, body->len, SB_MAX_JSON_DEPTH, json, NULL) &&
                       sb_json_type (*json) == SB_JSON_OBJECT;
  g_autofree char *said = NULL;

  if (is_object)
    return find_error (*json).text == NULL || sb_fail_reported (client, body, error);
  if (body->len == 0)
    return sb_fail (error, SB_ERROR_TOOL_ERROR, "The reply of %s is empty. Try again.",
                    client->host);
  if (is_web_page (body))
    return fail_for_web_page (client, 200, body, error);

  said = describe_body (client, body);
  return sb_fail (error, SB_ERROR_TOOL_ERROR, "%s sent something that is not a JSON object: %s",
                  client->host, said);
}

gboolean
sb_fail_reported (SbClient *client, const GString *body, GError **error)
{
  g_autofree char *said = describe_body (client, body);

  return sb_fail (error, SB_ERROR_TOOL_ERROR, "%s reported an error: %s", client->host, said);
}

gboolean
sb_fail_stopped (SbClient *client, const char *reason, GError **error)
{
  g_autofree char *said = quote (client, reason);

  return sb_fail (error, SB_ERROR_TOOL_ERROR, "The model stopped before the answer's end (%s).",
                  said);
}

gboolean
sb_fail_connection (const char *what, const GError *problem, GError **error)
{
  if (problem->domain == SB_CONNECTION_ERROR)
    return sb_fail (error, SB_ERROR_TOOL_ERROR, "%s (%s).", what, problem->message);

  g_propagate_error (error, g_error_copy (problem));
  return FALSE;
}

gboolean
sb_fail_refused (SbClient *client, const char *reason, GError **error)
{
  g_autofree char *said = quote (client, reason);

  return sb_fail (error, SB_ERROR_TOOL_ERROR,
                  "The model refused, or a safety filter blocked it (%s). Change the request.",
                  said);
}

gboolean
sb_fail_lacking (SbClient *client, const char *what, GError **error)
{
  return sb_fail (
      error, SB_ERROR_TOOL_ERROR,
      "The reply of %s lacks %s. Check that the model makes this, and provider and baseUrl.",
      client->host, what);
}

void
sb_job_fail_partly (SbJob *job, const GError *error)
{
  sb_json_add_string (job->data, "errorCode", sb_error_code (error));
  sb_json_add_string (job->data, "message", error->message);
}
