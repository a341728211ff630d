/* SPDX-License-Identifier: MIT */

#include "network/account.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/reason.h"

static gboolean
is_among (const char *word, const char *const *words)
{
  for (; *words != NULL; words++)
    if (g_ascii_strcasecmp (word, *words) == 0)
      return TRUE;

  return FALSE;
}

static gboolean
has_reading_method (const SbHttpMessage *message)
{
  return g_str_equal (message->method, "GET") || g_str_equal (message->method, "HEAD");
}

/* Many servers take the method from a header or a parameter: X-HTTP-Method-Override, _method,
 * $httpMethod. A name such as plain "method" has other uses too, so there the value decides. */
static gboolean
is_override (const char *name, const char *value)
{
  static const char *const reads[] = { "GET", "HEAD", NULL };
  static const char *const writes[] = { "POST", "PUT", "PATCH", "DELETE", "MERGE", NULL };
  g_autofree char *lower = NULL;
  g_autofree char *verb = NULL;

  if (strcasestr (name, "method") == NULL)
    return FALSE;

  lower = g_strdelimit (g_strstrip (g_ascii_strdown (name, -1)), "-. ", '_');
  verb = g_strstrip (g_strdup (value));
  if (g_str_has_prefix (lower, "_") || strstr (lower, "http") != NULL ||
      strstr (lower, "override") != NULL)
    return !is_among (verb, reads);

  return is_among (verb, writes);
}

static gboolean
has_override_in_query (const SbTarget *target)
{
  const char *query = g_uri_get_query (target->uri);
  g_auto (GStrv) pairs = g_strsplit_set (query != NULL ? query : "", "&;", -1);

  for (char **pair = pairs; *pair != NULL; pair++)
    {
      const char *equals = strchrnul (*pair, '=');
      g_autofree char *name = sb_query_decode (*pair, equals - *pair);
      g_autofree char *value = sb_query_decode (equals + (*equals != '\0'), -1);

      if (is_override (name, value))
        return TRUE;
    }

  return FALSE;
}

gboolean
sb_account_is_write (const SbHttpMessage *message, const SbTarget *target)
{
  SoupMessageHeadersIter iter;
  const char *name, *value;

  /* A body could hold an override too. */
  if (!has_reading_method (message) || sb_json_to_int (message->body_length, 0) != 0)
    return TRUE;

  soup_message_headers_iter_init (&iter, message->headers);
  while (soup_message_headers_iter_next (&iter, &name, &value))
    if (is_override (name, value))
      return TRUE;

  return has_override_in_query (target);
}

SbJson
sb_account_get_term (SbJson permissions, const char *account, const char *key)
{
  return sb_json_get (sb_json_get (sb_json_get (permissions, "accountTerms"), account), key);
}

static void
on_decided (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  g_autoptr (GTask) task = user_data;

  if (error != NULL)
    g_task_return_error (task, sb_error_from_failure (error));
  else
    g_task_return_boolean (task, TRUE);
}

void
sb_account_admit (sunaba_call *call, const char *account, const SbTarget *target,
                  const SbHttpMessage *message, GAsyncReadyCallback callback, gpointer user_data)
{
  static const sunaba_listener listener = { .done = on_decided };
  g_autofree char *path = sb_http_format_path (target);
  g_autofree char *request =
      message != NULL ? g_strdup_printf ("%s %s%s", message->method, target->pattern, path)
                      : g_strdup_printf ("anything, on a socket to %s", target->pattern);
  const char *effect = message == NULL || !has_reading_method (message) ? "write"
                       : sb_account_is_write (message, target)          ? "overridden"
                                                                        : "read";
  g_autofree char *params =
      sb_json_object ("account", account, "effect", effect, "request", request, NULL);

  sb_host_call (call, "approvals.require-account", sb_json_of (params), &listener,
                g_task_new (NULL, NULL, callback, user_data));
}

gboolean
sb_account_admit_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

void
sb_account_note_failure (sunaba_call *call, const GError *error)
{
  g_autofree char *line = g_strdup_printf ("%s: %s", sb_error_code (error), error->message);

  if (!g_error_matches (error, SB_ERROR, SB_ERROR_CANCELLED) && error->domain == SB_ERROR)
    sb_host->record (call, "failedCalls", line);
}
