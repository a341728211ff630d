/* SPDX-License-Identifier: MIT */

/* OpenAI, and the many servers that have its API. */

#include <string.h>

#include "model/failure.h"
#include "model/provider.h"

static void
add_file (GString *body, const SbFile *file)
{
  const char *type = sb_file_is_image (file) ? "image_url" : "file";

  sb_json_open_typed (body, NULL, type);
  sb_json_open (body, type, '{');
  sb_json_add_string (body, "filename", sb_file_is_image (file) ? NULL : "document.pdf");
  sb_json_add_file (body, sb_file_is_image (file) ? "url" : "file_data", file, TRUE);
  g_string_append (body, "}}");
}

static void
add_message (GString *body, const char *role, SbJson text, GPtrArray *files)
{
  sb_json_open (body, NULL, '{');
  sb_json_add_string (body, "role", role);
  if (files == NULL)
    sb_json_add (body, "content", text);
  else
    {
      sb_json_open (body, "content", '[');
      for (guint i = 0; i < files->len; i++)
        add_file (body, files->pdata[i]);
      sb_json_open_typed (body, NULL, "text");
      sb_json_add (body, "text", text);
      g_string_append (body, "}]");
    }
  sb_json_close (body, '}');
}

static char *
write_question (SbClient *client, const SbQuestion *question, GString *body, GError **error)
{
  sb_json_add_string (body, "model", client->model);
  sb_json_open (body, "messages", '[');
  if (question->system.text != NULL)
    add_message (body, "system", question->system, NULL);
  for (guint i = 0; i < question->turns->len; i++)
    {
      const SbTurn *turn = &g_array_index (question->turns, SbTurn, i);

      add_message (body, turn->is_users ? "user" : "assistant", turn->text, turn->files);
    }
  sb_json_close (body, ']');

  sb_json_add (body, "max_completion_tokens", question->max_tokens);
  sb_json_add (body, "temperature", question->temperature);
  if (question->streams)
    g_string_append (body, ",\"stream\":true,\"stream_options\":{\"include_usage\":true}");

  /* A strict schema may have no optional property. */
  if (question->schema.text != NULL)
    {
      sb_json_open_typed (body, "response_format", "json_schema");
      sb_json_open (body, "json_schema", '{');
      sb_json_add_string (body, "name", "answer");
      sb_json_add (body, "schema", question->schema);
      g_string_append (body, "}}");
    }

  return g_strdup ("/chat/completions");
}

/* With the words of compatible servers. */
static SbEnding
read_ending (SbJson reason)
{
  g_autofree char *word = sb_json_to_string (reason);

  if (word != NULL && g_regex_match_simple ("^(stop|eos|end_turn)", word, 0, 0))
    return SB_ENDING_STOP;
  if (word != NULL && g_str_has_suffix (word, "length"))
    return SB_ENDING_LENGTH;
  return sb_json_equals (reason, "content_filter") ? SB_ENDING_REFUSAL : SB_ENDING_OTHER;
}

static void
read_answer (SbJson reply, SbAnswer *answer)
{
  SbJson choices, usage, message, delta, reason, part;

  sb_json_unpack (reply, "choices", &choices, "usage", &usage, NULL);
  sb_json_unpack (sb_json_first (choices), "message", &message, "delta", &delta, "finish_reason",
                  &reason, NULL);
  if (delta.text != NULL)
    message = delta;

  sb_answer_add_text (answer, sb_json_get (message, "content"));
  for (SbJsonIter iter = sb_json_iter (sb_json_get (message, "content"));
       sb_json_next (&iter, NULL, &part);)
    sb_answer_add_text (answer, sb_json_get (part, "text"));

  sb_answer_end (answer, SB_ENDING_REFUSAL, sb_json_get (message, "refusal"));
  sb_answer_end (answer, read_ending (reason), reason);
  answer->input_tokens =
      sb_json_to_int (sb_json_get (usage, "prompt_tokens"), answer->input_tokens);
  answer->output_tokens =
      sb_json_to_int (sb_json_get (usage, "completion_tokens"), answer->output_tokens);
}

static gboolean
add_image (SbClient *client, SbJson image, GPtrArray *images, GError **error)
{
  g_autofree char *url = sb_json_get_string (image, "url");
  SbJson base64 = sb_json_get (image, "b64_json");
  GBytes *bytes = NULL;

  if (url != NULL && g_str_has_prefix (url, "data:"))
    base64 = sb_json_get (image, "url");
  if (url != NULL && sb_json_type (base64) != SB_JSON_STRING &&
      (bytes = sb_client_download (client, url, error)) == NULL)
    {
      g_prefix_error (error, "The image was made, and is at %s ", url);
      return FALSE;
    }

  g_ptr_array_add (images, bytes != NULL ? sb_file_new (bytes) : sb_file_new_from_base64 (base64));
  return TRUE;
}

static gboolean
generate_images (SbClient *client, guint count, GPtrArray *images, GError **error)
{
  SbJson options = client->job->options;
  GString *body = sb_json_new ('{');
  g_autofree char *reply = NULL;
  guint n_got = 0;
  SbJson image;

  sb_json_add_string (body, "model", client->model);
  sb_json_add (body, "prompt", sb_json_get (options, "prompt"));
  sb_json_add (body, "size", sb_json_get (options, "size"));
  sb_json_add_int (body, "n", count);
  if (!sb_option_equals (options, "format", "png"))
    sb_json_add (body, "output_format", sb_json_get (options, "format"));
  if ((reply = sb_client_post (client, "/images/generations", body, TRUE, error)) == NULL)
    return FALSE;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (reply), "data"));
       n_got < count && sb_json_next (&iter, NULL, &image); n_got++)
    if (!add_image (client, image, images, error))
      return FALSE;

  return n_got == count || sb_fail_lacking (client, "an image", error);
}

static void
add_field (GString *form, const char *boundary, const char *name, const char *value)
{
  if (value != NULL)
    g_string_append_printf (form,
                            "--%s\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n",
                            boundary, name, value);
}

/* gpt-transcribe takes only a list, even of one language. */
static void
add_languages (GString *form, const char *boundary, SbClient *client)
{
  g_auto (GStrv) languages = sb_json_to_strv (sb_json_get (client->job->options, "languages"));

  add_field (form, boundary,
             strstr (client->model, "gpt-transcribe") != NULL ? "languages[]" : "language",
             sb_host->get_string (client->job->call, "language"));
  for (char **language = languages; *language != NULL; language++)
    add_field (form, boundary, "languages[]", *language);
}

/* The server goes by the extension, and needs nothing else of the user's name for the file. */
static char *
transcribe (SbClient *client, const SbFile *sound, GError **error)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autofree char *boundary = g_uuid_string_random ();
  g_autofree char *type = g_strconcat ("multipart/form-data; boundary=", boundary, NULL);
  g_autofree char *end = g_strdup_printf ("\r\n--%s--\r\n", boundary);
  GString *form = g_string_new (NULL);
  g_autofree char *reply = NULL;
  char *text;

  add_field (form, boundary, "model", client->model);
  add_languages (form, boundary, client);
  g_string_append_printf (form,
                          "--%s\r\nContent-Disposition: form-data; name=\"file\"; "
                          "filename=\"audio.%s\"\r\nContent-Type: %s\r\n\r\n",
                          boundary, sound->extension, sound->type);
  g_ptr_array_add (parts, g_string_free_to_bytes (form));
  g_ptr_array_add (parts, g_bytes_ref (sound->bytes));
  g_ptr_array_add (parts, g_bytes_new (end, strlen (end)));

  reply = sb_client_call (client, &(SbRequest){ "/audio/transcriptions", parts, type }, error);
  if ((text = sb_json_get_string (sb_json_of (reply), "text")) == NULL && reply != NULL)
    sb_fail_lacking (client, "a text", error);
  return text;
}

static char *
embed (SbClient *client, GArray *texts, SbJson *vectors, GError **error)
{
  GString *body = sb_json_new ('{');
  gint64 place = 0;
  char *reply;
  SbJson item;

  sb_json_add_string (body, "model", client->model);
  sb_json_add_string (body, "encoding_format", "float");
  sb_json_add_list (body, "input", texts);

  reply = sb_client_post (client, "/embeddings", body, FALSE, error);
  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (reply), "data"));
       sb_json_next (&iter, NULL, &item);)
    {
      gint64 index = sb_json_to_int (sb_json_get (item, "index"), place++);

      if (index >= 0 && index < texts->len)
        vectors[index] = sb_json_get (item, "embedding");
    }

  return reply;
}

static const SbProvider openai = {
  .name = "openai",
  .base_url = "https://api.openai.com/v1",
  .version = "/v1",
  .base_has_version = TRUE,
  .add_headers = sb_headers_add_bearer,
  .write_question = write_question,
  .read_answer = read_answer,
  .generate_images = generate_images,
  .transcribe = transcribe,
  .embed = embed,
};

SB_REGISTER_PROVIDER (openai)
