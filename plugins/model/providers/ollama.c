/* SPDX-License-Identifier: MIT */

/* Through its copies of OpenAI's and Anthropic's APIs, Ollama cuts an input that is over the
 * context and answers as if it had read it all. Only its own API can be told not to. */

#include <string.h>

#include "base/bounds.h"
#include "model/provider.h"

/* The first that can be told so for a chat. A build from source is 0.0.0. */
#define FIRST_STRICT_VERSION "0.12.6"

/* Ollama's least default. A token is at least a byte, so a request no longer than this fits. */
#define LEAST_CONTEXT_TOKENS 2048

/* The latest answer is kept, since a run mostly calls one server. */
static char *known_root;
static char *known_version; /* NULL if that is no Ollama */

/* Other servers have its /api/version too, but not its greeting. */
static gboolean
learn_version (SbClient *client, const char *root)
{
  g_autofree char *url = g_strconcat (root, "api/version", NULL);
  g_autofree char *greeting = sb_client_peek (client, root);
  g_autofree char *reply = NULL;
  SbJson json;

  g_clear_pointer (&known_version, g_free);
  if (g_strcmp0 (greeting, "Ollama is running") != 0)
    return greeting != NULL;

  reply = sb_client_peek (client, url);
  if (reply != NULL && sb_json_parse (reply, strlen (reply), SB_MAX_JSON_DEPTH, &json, NULL))
    known_version = sb_json_get_string (json, "version");
  return reply != NULL;
}

static GUri *
find_own_base (SbClient *client)
{
  g_autofree char *root = sb_client_get_root (client);

  if (root == NULL || !g_str_equal (client->provider->version, "/v1"))
    return NULL;

  if (g_strcmp0 (root, known_root) != 0)
    {
      g_free (known_root);
      known_root = learn_version (client, root) ? g_strdup (root) : NULL;
    }

  return known_version != NULL ? g_uri_parse (root, SB_URI_FLAGS, NULL) : NULL;
}

static gboolean
add_message (GString *body, const char *role, SbJson text, GPtrArray *files, GError **error)
{
  sb_json_open (body, NULL, '{');
  sb_json_add_string (body, "role", role);
  sb_json_add (body, "content", text);
  sb_json_open (body, "images", '[');
  for (guint i = 0; files != NULL && i < files->len; i++)
    {
      if (!sb_file_is_image (files->pdata[i]))
        return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                        "Ollama reads no PDF. Put the result of document.extractText into the "
                        "prompt.");
      sb_json_add_file (body, NULL, files->pdata[i], FALSE);
    }
  g_string_append (body, "]}");
  return TRUE;
}

static gboolean
check_version (const GString *body, GError **error)
{
  return body->len <= LEAST_CONTEXT_TOKENS || g_str_equal (known_version, "0.0.0") ||
         strverscmp (known_version, FIRST_STRICT_VERSION) >= 0 ||
         sb_fail (error, SB_ERROR_TOOL_ERROR,
                  "Ollama %s may cut a prompt of this length without saying so. Ask the user to "
                  "update it to " FIRST_STRICT_VERSION " or later.",
                  known_version);
}

/* "shift" would drop the prompt's start once the answer has filled the context. */
static char *
write_question (SbClient *client, const SbQuestion *question, GString *body, GError **error)
{
  sb_json_add_string (body, "model", client->model);
  sb_json_open (body, "messages", '[');
  if (question->system.text != NULL)
    add_message (body, "system", question->system, NULL, NULL);
  for (guint i = 0; i < question->turns->len; i++)
    {
      const SbTurn *turn = &g_array_index (question->turns, SbTurn, i);

      if (!add_message (body, turn->is_users ? "user" : "assistant", turn->text, turn->files,
                        error))
        return NULL;
    }
  sb_json_close (body, ']');

  sb_json_add_boolean (body, "truncate", FALSE);
  sb_json_add_boolean (body, "shift", FALSE);
  sb_json_add (body, "format", question->schema);
  sb_json_open (body, "options", '{');
  sb_json_add (body, "num_predict", question->max_tokens);
  sb_json_add (body, "temperature", question->temperature);
  sb_json_close (body, '}');
  return check_version (body, error) ? g_strdup ("/chat") : NULL;
}

static void
read_answer (SbJson reply, SbAnswer *answer)
{
  SbJson reason = sb_json_get (reply, "done_reason");

  sb_answer_add_text (answer, sb_json_get (sb_json_get (reply, "message"), "content"));
  sb_answer_end (answer,
                 sb_json_equals (reason, "stop")     ? SB_ENDING_STOP
                 : sb_json_equals (reason, "length") ? SB_ENDING_LENGTH
                                                     : SB_ENDING_OTHER,
                 reason);
  answer->input_tokens = sb_option_number (reply, "prompt_eval_count", 0);
  answer->output_tokens = sb_option_number (reply, "eval_count", 0);
}

static char *
embed (SbClient *client, GArray *texts, SbJson *vectors, GError **error)
{
  GString *body = sb_json_new ('{');
  SbJsonIter iter;
  char *reply;
  SbJson vector;

  sb_json_add_string (body, "model", client->model);
  sb_json_add_boolean (body, "truncate", FALSE);
  sb_json_add_list (body, "input", texts);

  reply = sb_client_post (client, "/embed", body, FALSE, error);
  iter = sb_json_iter (sb_json_get (sb_json_of (reply), "embeddings"));
  for (guint i = 0; i < texts->len && sb_json_next (&iter, NULL, &vector); i++)
    vectors[i] = vector;
  return reply;
}

static const SbProvider ollama = {
  .name = "Ollama",
  .version = "/api",
  .streams_lines = TRUE,
  .find_own_base = find_own_base,
  .add_headers = sb_headers_add_bearer,
  .write_question = write_question,
  .read_answer = read_answer,
  .embed = embed,
};

SB_REGISTER_PROVIDER (ollama)
