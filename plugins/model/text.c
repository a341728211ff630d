/* SPDX-License-Identifier: MIT */

/* generateText. */

#include <string.h>

#include "base/bounds.h"
#include "common/events.h"
#include "model/failure.h"
#include "model/methods.h"

#define MAX_ATTACHED_MB 100
#define MAX_ANSWER_BYTES (32 * SB_MIB)

static void
append_content (GString *open_string, SbJson string)
{
  g_string_append_len (open_string, string.text + 1, (gssize) string.length - 2);
}

void
sb_answer_add_text (SbAnswer *answer, SbJson text)
{
  answer->is_recognised |= text.text != NULL;
  if (sb_json_type (text) != SB_JSON_STRING || text.length == 2)
    return;

  append_content (answer->text, text);
  if (answer->job != NULL && sb_option_is_true (answer->job->options, "onText"))
    sb_host_emit (answer->job->call, "text", text, -1);
}

void
sb_answer_end (SbAnswer *answer, SbEnding ending, SbJson reason)
{
  if (sb_json_type (reason) != SB_JSON_STRING || reason.length == 2 ||
      (answer->ending == SB_ENDING_REFUSAL && ending != SB_ENDING_REFUSAL))
    return;

  if (ending != answer->ending)
    g_string_truncate (answer->reason, 0);
  answer->ending = ending;
  sb_json_decode (reason, answer->reason);
}

/* Messages of the system join the option, since two providers have no such role. */
static void
read_turns (SbJson options, GArray *turns, GString *system)
{
  SbJson prompt, message, given;

  sb_json_unpack (options, "prompt", &prompt, "system", &given, NULL);
  if (given.text != NULL)
    append_content (system, given);

  for (SbJsonIter iter = sb_json_iter (sb_json_get (options, "messages"));
       sb_json_next (&iter, NULL, &message);)
    {
      SbTurn turn = { sb_option_equals (message, "role", "user"),
                      sb_json_get (message, "content") };

      if (sb_option_equals (message, "role", "system"))
        append_content (g_string_append (system, system->len > 1 ? "\\n\\n" : ""), turn.text);
      else
        g_array_append_val (turns, turn);
    }

  if (prompt.text != NULL)
    g_array_append_vals (turns, &(SbTurn){ TRUE, prompt }, 1);
  g_string_append_c (system, '"');
}

static gboolean
attach (SbJob *job, GArray *turns, GPtrArray *files, GError **error)
{
  g_auto (GStrv) paths = sb_json_to_strv (sb_json_get (job->options, "attachments"));
  guint last = turns->len;
  gsize total = 0;

  while (last > 0 && !g_array_index (turns, SbTurn, last - 1).is_users)
    last--;
  if (last == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "generateText needs prompt, or messages with one of the role \"user\".");

  for (char **path = paths; *path != NULL; path++)
    {
      SbFile *file = sb_file_open (job, *path, "^image/|pdf$",
                                   "a PNG, JPEG, WebP, GIF or PDF. Use image.convert, or put the "
                                   "result of document.extractText into the prompt.",
                                   error);

      if (file == NULL)
        return FALSE;

      g_ptr_array_add (files, file);
      g_array_index (turns, SbTurn, last - 1).files = files;
      if ((total += g_bytes_get_size (file->bytes)) > MAX_ATTACHED_MB * SB_MIB)
        return sb_fail (error, SB_ERROR_TOO_LARGE, "The attachments are over %d MB. Send fewer.",
                        MAX_ATTACHED_MB);
    }

  return TRUE;
}

/* As in a tool's inputSchema, the root's type may be left out. */
static SbJson
complete_schema (SbJson schema, GString *room)
{
  if (sb_json_get (schema, "properties").text == NULL || sb_json_get (schema, "type").text != NULL)
    return schema;

  sb_json_open_typed (room, NULL, "object");
  sb_json_add_members (room, schema);
  return sb_json_of_string (g_string_append_c (room, '}'));
}

static SbExchange *
ask (SbClient *client, GError **error)
{
  SbJson options = client->job->options;
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_file_free);
  g_autoptr (GArray) turns = g_array_new (FALSE, FALSE, sizeof (SbTurn));
  g_autoptr (GString) system = g_string_new ("\"");
  g_autoptr (GString) schema = g_string_new (NULL);
  g_autoptr (GString) body = sb_json_new ('{');
  g_autoptr (GPtrArray) parts = NULL;
  g_autofree char *path = NULL;
  SbQuestion question;

  read_turns (options, turns, system);
  question = (SbQuestion){ system->len > 2 ? sb_json_of_string (system) : SB_JSON_NONE,
                           turns,
                           complete_schema (sb_json_get (options, "schema"), schema),
                           sb_json_get (options, "maxTokens"),
                           sb_json_get (options, "temperature"),
                           sb_option_is_true (options, "onText") };
  if (!attach (client->job, turns, files, error))
    return NULL;

  sb_prefer_own_api (client);
  if ((path = client->provider->write_question (client, &question, body, error)) == NULL)
    return NULL;

  parts = sb_body_new (g_steal_pointer (&body));
  return sb_client_send (client, &(SbRequest){ path, parts, "application/json" }, error);
}

/* Sets @is_done at OpenAI's last event, after which a server may leave the connection open. */
static gboolean
read_events (SbClient *client, SbEvents *events, SbAnswer *answer, gboolean *is_done,
             GError **error)
{
  for (GString *next; !*is_done && (next = sb_events_next (events)) != NULL;)
    {
      g_autoptr (GString) data = next;
      const char *start = data->str + strspn (data->str, " \n");
      SbJson event;

      if (events->is_error)
        return sb_fail_reported (client, data, error);
      if ((*is_done = g_str_has_prefix (start, "[DONE]")) || *start == '\0')
        continue;
      if (!sb_reply_parse (client, data, &event, error))
        return FALSE;
      client->provider->read_answer (event, answer);
    }

  return answer->text->len + events->input->len + events->data->len <= MAX_ANSWER_BYTES ||
         sb_fail (error, SB_ERROR_TOO_LARGE, "The answer is over 32 MB. Give maxTokens.");
}

/* An answer is whole only if the provider has said that it has ended, and the stream too is whole.
 */
static gboolean
read_stream (SbClient *client, SbExchange *exchange, SbAnswer *answer, GError **error)
{
  g_auto (SbEvents) events = SB_EVENTS_INIT;
  gboolean is_done = FALSE;
  gssize n_read = 0;

  events.is_by_line = client->provider->streams_lines;
  while (!is_done && (n_read = sb_exchange_read (exchange, events.input, NULL)) > 0)
    if (!read_events (client, &events, answer, &is_done, error))
      return FALSE;

  /* Some leave out the blank line after the last event. One that was cut is no JSON. */
  g_string_append (events.input, "\n\n");
  if (read_events (client, &events, answer, &is_done, NULL) && n_read >= 0 &&
      (is_done || answer->ending != SB_ENDING_NONE))
    return TRUE;

  return sb_fail (error, SB_ERROR_TOOL_ERROR,
                  "The stream from %s broke off before the answer's end. Try again.", client->host);
}

/* Not every server streams when it is asked to. */
static gboolean
read_answer (SbClient *client, SbExchange *exchange, SbAnswer *answer, GError **error)
{
  g_autofree char *type = sb_exchange_get_header (exchange, "Content-Type");
  g_autofree char *reply = NULL;

  if (client->provider->streams_lines ||
      (type != NULL && strcasestr (type, "text/event-stream") != NULL))
    return read_stream (client, exchange, answer, error);
  if ((reply = sb_client_read_json (client, exchange, error)) == NULL)
    return FALSE;

  client->provider->read_answer (sb_json_of (reply), answer);
  return answer->is_recognised || answer->ending != SB_ENDING_NONE ||
         sb_fail_lacking (client, "an answer", error);
}

static gboolean
check_ending (SbClient *client, const SbAnswer *answer, const char *text, GError **error)
{
  if (answer->ending == SB_ENDING_REFUSAL)
    return sb_fail_refused (client, answer->reason->str, error);
  if (answer->ending == SB_ENDING_LENGTH)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "The answer was cut at the token limit, and data.text holds its start. Raise "
                    "maxTokens, which also counts a model's thinking, or ask for less. A full "
                    "context also ends an answer.");
  if (answer->ending == SB_ENDING_OTHER)
    return sb_fail_stopped (client, answer->reason->str, error);

  return *text != '\0' || sb_fail (error, SB_ERROR_TOOL_ERROR,
                                   "The model's answer is empty. Try again, or reword it.");
}

/* The worker checks it against the schema. Local models put their thinking before it, and a
 * Markdown fence around it. */
static gboolean
add_object (GString *data, const char *text, GError **error)
{
  const char *thought_end = g_str_has_prefix (text, "<think>") ? strstr (text, "</think>") : NULL;
  gsize length;
  SbJson object;

  if (thought_end != NULL)
    text = thought_end + strlen ("</think>");
  text += strspn (text, " \r\n");
  length = strlen (text);

  if (length > 6 && g_str_has_prefix (text, "```") && g_str_has_suffix (text, "```"))
    {
      gsize fence = g_str_has_prefix (text, "```json") && length > 10 ? 7 : 3;

      text += fence;
      length -= fence + 3;
    }

  if (!sb_json_parse (text, length, SB_MAX_JSON_DEPTH / 2, &object, NULL))
    return sb_fail (
        error, SB_ERROR_TOOL_ERROR,
        "The answer is not the JSON that schema asks for; it is in data.text. The model "
        "may not support schemas.");

  sb_json_add (data, "object", object);
  return TRUE;
}

static void
describe (const SbAnswer *answer, GString *data)
{
  static const char *const endings[] = { "error", "stop", "length", "refusal", "other" };

  sb_json_add (data, "text", sb_json_of_string (answer->text));
  sb_json_add_string (data, "finishReason", endings[answer->ending]);
  sb_json_open (data, "usage", '{');
  if (answer->input_tokens + answer->output_tokens > 0)
    {
      sb_json_add_int (data, "inputTokens", answer->input_tokens);
      sb_json_add_int (data, "outputTokens", answer->output_tokens);
    }
  sb_json_close (data, '}');
}

gboolean
sb_model_generate_text (SbClient *client, GError **error)
{
  g_autoptr (SbExchange) exchange = ask (client, error);
  g_autoptr (GString) text = g_string_new ("\"");
  g_autoptr (GString) reason = g_string_new (NULL);
  g_autoptr (GError) problem = NULL;
  g_autofree char *plain = NULL;
  SbJob *job = client->job;
  SbAnswer answer = { job, text, .reason = reason };

  if (exchange == NULL)
    return FALSE;
  if (!read_answer (client, exchange, &answer, &problem))
    answer.ending = SB_ENDING_NONE;
  else if (answer.ending == SB_ENDING_NONE)
    answer.ending = SB_ENDING_STOP;

  plain = g_strstrip (sb_json_to_string (sb_json_of_string (g_string_append_c (text, '"'))));
  describe (&answer, job->data);
  if (problem != NULL || !check_ending (client, &answer, plain, &problem) ||
      (sb_json_get (job->options, "schema").text != NULL &&
       !add_object (job->data, plain, &problem)))
    sb_job_fail_partly (job, problem);
  return TRUE;
}
