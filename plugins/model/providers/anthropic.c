/* SPDX-License-Identifier: MIT */

#include "model/provider.h"

/* The API needs one. */
#define DEFAULT_MAX_TOKENS "8192"

/* An answer that may be longer can take over ten minutes, after which a silent request is
 * dropped. This is the least that the SDK allows any model without streaming. */
#define MAX_UNSTREAMED_TOKENS 8192

static void
add_headers (GString *headers, const char *key)
{
  sb_headers_add_bearer (headers, key);
  sb_headers_add (headers, "anthropic-version", "2026-10-21");
}

static void
add_file (GString *body, const SbFile *file)
{
  sb_json_open_typed (body, NULL, sb_file_is_image (file) ? "image" : "document");
  sb_json_open_typed (body, "source", "base64");
  sb_json_add_string (body, "media_type", file->type);
  sb_json_add_file (body, "data", file, FALSE);
  g_string_append (body, "}}");
}

static void
add_turn (GString *body, const SbTurn *turn)
{
  sb_json_open (body, NULL, '{');
  sb_json_add_string (body, "role", turn->is_users ? "user" : "assistant");
  sb_json_open (body, "content", '[');
  for (guint i = 0; turn->files != NULL && i < turn->files->len; i++)
    add_file (body, turn->files->pdata[i]);
  sb_json_open_typed (body, NULL, "text");
  sb_json_add (body, "text", turn->text);
  g_string_append (body, "}]}");
}

static void add_schema (GString *body, const char *key, SbJson schema);

static void
add_schemas (GString *body, const char *key, SbJson schemas)
{
  gboolean is_list = sb_json_type (schemas) == SB_JSON_ARRAY;
  SbJson name, schema;

  sb_json_open (body, key, is_list ? '[' : '{');
  for (SbJsonIter iter = sb_json_iter (schemas); sb_json_next (&iter, &name, &schema);)
    {
      g_autofree char *text = sb_json_to_string (name);

      add_schema (body, text, schema);
    }
  sb_json_close (body, is_list ? ']' : '}');
}

static gboolean
is_in (const char *word, const char *json_list)
{
  return sb_json_contains (sb_json_of (json_list), word);
}

/* The API refuses an open object, and any keyword that it cannot enforce. Those go into the
 * description, for the model to read, and are checked when the answer has come. */
static void
add_schema (GString *body, const char *key, SbJson schema)
{
  g_autoptr (GString) description = g_string_new (NULL);
  SbJson name, value;

  sb_json_decode (sb_json_get (schema, "description"), description);
  sb_json_open (body, key, '{');
  for (SbJsonIter iter = sb_json_iter (schema); sb_json_next (&iter, &name, &value);)
    {
      g_autofree char *word = sb_json_to_string (name);

      if (is_in (word, "[\"properties\",\"$defs\",\"definitions\",\"anyOf\",\"oneOf\",\"allOf\"]"))
        add_schemas (body, g_str_equal (word, "oneOf") ? "anyOf" : word, value);
      else if (g_str_equal (word, "items"))
        add_schema (body, word, value);
      else if (is_in (word, "[\"type\",\"enum\",\"const\",\"required\",\"title\",\"$ref\"]"))
        sb_json_add (body, word, value);
      else if (!is_in (word, "[\"description\",\"additionalProperties\",\"$schema\"]"))
        g_string_append_printf (description, "%s%s: %.*s", description->len > 0 ? "\n" : "", word,
                                (int) value.length, value.text);
    }

  value = sb_json_get (schema, "type");
  if (sb_json_equals (value, "object") || sb_json_contains (value, "object"))
    sb_json_add_boolean (body, "additionalProperties", FALSE);
  sb_json_add_string (body, "description", description->len > 0 ? description->str : NULL);
  sb_json_close (body, '}');
}

/* Once it is closed, such an object could only come back empty. */
static gboolean
has_map (SbJson schema)
{
  SbJson member;

  if (sb_option_equals (schema, "type", "object") &&
      sb_json_get (schema, "properties").text == NULL)
    return TRUE;
  for (SbJsonIter iter = sb_json_iter (schema); sb_json_next (&iter, NULL, &member);)
    if (has_map (member))
      return TRUE;
  return FALSE;
}

static char *
write_question (SbClient *client, const SbQuestion *question, GString *body, GError **error)
{
  if (question->temperature.text != NULL || has_map (question->schema))
    {
      sb_fail (
          error, SB_ERROR_INVALID_ARGUMENTS, "anthropic %s",
          question->temperature.text != NULL
              ? "takes no temperature. Leave it out."
              : "needs the properties of each object in schema. For a map, ask for a list of keys and values.");
      return NULL;
    }

  sb_json_add_string (body, "model", client->model);
  sb_json_add (body, "max_tokens",
               question->max_tokens.text != NULL ? question->max_tokens
                                                 : sb_json_of (DEFAULT_MAX_TOKENS));
  sb_json_add (body, "system", question->system);
  sb_json_open (body, "messages", '[');
  for (guint i = 0; i < question->turns->len; i++)
    add_turn (body, &g_array_index (question->turns, SbTurn, i));
  sb_json_close (body, ']');

  if (question->streams || sb_json_to_int (question->max_tokens, 0) > MAX_UNSTREAMED_TOKENS)
    sb_json_add_boolean (body, "stream", TRUE);
  if (question->schema.text != NULL)
    {
      sb_json_open (body, "output_config", '{');
      sb_json_open_typed (body, "format", "json_schema");
      add_schema (body, "schema", question->schema);
      g_string_append (body, "}}");
    }

  return g_strdup ("/messages");
}

static void
read_ending (SbJson message, SbAnswer *answer)
{
  g_autofree char *reason = sb_json_get_string (message, "stop_reason");
  SbJson said = sb_json_get (sb_json_get (message, "stop_details"), "explanation");

  if (reason != NULL)
    sb_answer_end (
        answer,
        is_in (reason, "[\"end_turn\",\"stop_sequence\"]")                     ? SB_ENDING_STOP
        : is_in (reason, "[\"max_tokens\",\"model_context_window_exceeded\"]") ? SB_ENDING_LENGTH
        : g_str_equal (reason, "refusal")                                      ? SB_ENDING_REFUSAL
                                                                               : SB_ENDING_OTHER,
        sb_json_type (said) == SB_JSON_STRING ? said : sb_json_get (message, "stop_reason"));
}

/* A stream starts with a message that has no content yet. Thinking has no "text". */
static void
read_answer (SbJson reply, SbAnswer *answer)
{
  SbJson message, content, delta, usage, block;

  sb_json_unpack (reply, "message", &message, "content", &content, "content_block", &block, "delta",
                  &delta, "usage", &usage, NULL);
  if (message.text != NULL)
    read_answer (message, answer);

  sb_answer_add_text (answer, sb_json_get (block, "text"));
  sb_answer_add_text (answer, sb_json_get (delta, "text"));
  for (SbJsonIter iter = sb_json_iter (content); sb_json_next (&iter, NULL, &block);)
    sb_answer_add_text (answer, sb_json_get (block, "text"));
  read_ending (delta.text != NULL ? delta : reply, answer);

  if (sb_json_type (sb_json_get (usage, "input_tokens")) == SB_JSON_NUMBER)
    answer->input_tokens = sb_option_number (usage, "input_tokens", 0) +
                           sb_option_number (usage, "cache_creation_input_tokens", 0) +
                           sb_option_number (usage, "cache_read_input_tokens", 0);
  answer->output_tokens =
      sb_json_to_int (sb_json_get (usage, "output_tokens"), answer->output_tokens);
}

static const SbProvider anthropic = {
  .name = "anthropic",
  .base_url = "https://api.anthropic.com",
  .key_header = "x-api-key",
  .version = "/v1",
  .add_headers = add_headers,
  .write_question = write_question,
  .read_answer = read_answer,
};

SB_REGISTER_PROVIDER (anthropic)
