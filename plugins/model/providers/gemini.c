/* SPDX-License-Identifier: MIT */

#include <math.h>
#include <string.h>

#include "model/failure.h"
#include "model/provider.h"

/* Gemini's own sizes in pixels are up to this far from their shapes: 896x1152 is its 4:5. */
#define MAX_SHAPE_ERROR 0.03

/* The least of its models' limits. A token is at least a byte, so a text no longer than this fits.
 */
#define LEAST_EMBEDDED_TOKENS 2048

static const char *const shapes[] = { "1:1",  "2:3",  "3:2", "3:4", "4:3", "4:5", "5:4", "9:16",
                                      "16:9", "21:9", "1:4", "4:1", "1:8", "8:1", NULL };

static void
add_headers (GString *headers, const char *key)
{
  sb_headers_add (headers, "x-goog-api-key", key);
}

static const char *
get_model (SbClient *client)
{
  return client->model + (g_str_has_prefix (client->model, "models/") ? strlen ("models/") : 0);
}

static char *
get_path (SbClient *client, const char *action)
{
  g_autofree char *model = g_uri_escape_string (get_model (client), NULL, FALSE);

  return g_strdup_printf ("/models/%s%s", model, action);
}

static char *
post (SbClient *client, const char *action, GString *body, gboolean starts_job, GError **error)
{
  g_autofree char *path = get_path (client, action);

  return sb_client_post (client, path, body, starts_job, error);
}

static void
add_content (GString *body, const char *key, const SbTurn *turn)
{
  sb_json_open (body, key, '{');
  sb_json_add_string (body, "role", turn->is_users ? "user" : "model");
  sb_json_open (body, "parts", '[');
  for (guint i = 0; turn->files != NULL && i < turn->files->len; i++)
    {
      sb_json_open (body, NULL, '{');
      sb_json_open (body, "inlineData", '{');
      sb_json_add_string (body, "mimeType", ((SbFile *) turn->files->pdata[i])->type);
      sb_json_add_file (body, "data", turn->files->pdata[i], FALSE);
      g_string_append (body, "}}");
    }
  sb_json_open (body, NULL, '{');
  sb_json_add (body, "text", turn->text);
  g_string_append (body, "}]}");
}

static char *
write_question (SbClient *client, const SbQuestion *question, GString *body, GError **error)
{
  sb_json_open (body, "contents", '[');
  for (guint i = 0; i < question->turns->len; i++)
    add_content (body, NULL, &g_array_index (question->turns, SbTurn, i));
  sb_json_close (body, ']');
  if (question->system.text != NULL)
    add_content (body, "systemInstruction", &(SbTurn){ TRUE, question->system });

  sb_json_open (body, "generationConfig", '{');
  sb_json_add (body, "maxOutputTokens", question->max_tokens);
  sb_json_add (body, "temperature", question->temperature);
  sb_json_add (body, "responseJsonSchema", question->schema);
  sb_json_add_string (body, "responseMimeType",
                      question->schema.text != NULL ? "application/json" : NULL);
  sb_json_close (body, '}');
  return get_path (client,
                   question->streams ? ":streamGenerateContent?alt=sse" : ":generateContent");
}

static SbJson
get_parts (SbJson reply)
{
  return sb_json_get (sb_json_get (sb_json_first (sb_json_get (reply, "candidates")), "content"),
                      "parts");
}

static void
read_answer (SbJson reply, SbAnswer *answer)
{
  SbJson reason = sb_json_get (sb_json_first (sb_json_get (reply, "candidates")), "finishReason");
  SbJson usage = sb_json_get (reply, "usageMetadata");
  g_autofree char *word = sb_json_to_string (reason);
  SbJson part;

  for (SbJsonIter iter = sb_json_iter (get_parts (reply)); sb_json_next (&iter, NULL, &part);)
    if (!sb_option_is_true (part, "thought"))
      sb_answer_add_text (answer, sb_json_get (part, "text"));

  sb_answer_end (answer, SB_ENDING_REFUSAL,
                 sb_json_get (sb_json_get (reply, "promptFeedback"), "blockReason"));
  if (word != NULL)
    sb_answer_end (
        answer,
        g_str_equal (word, "STOP")         ? SB_ENDING_STOP
        : g_str_equal (word, "MAX_TOKENS") ? SB_ENDING_LENGTH
        : g_regex_match_simple ("SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII", word, 0, 0)
            ? SB_ENDING_REFUSAL
            : SB_ENDING_OTHER,
        reason);

  if (usage.text == NULL)
    return;
  answer->input_tokens = sb_option_number (usage, "promptTokenCount", 0);
  answer->output_tokens = sb_option_number (usage, "candidatesTokenCount", 0) +
                          sb_option_number (usage, "thoughtsTokenCount", 0);
}

static double
parse_shape (const char *text, double *longer_side)
{
  char *end;
  double width = g_ascii_strtod (text, &end);
  double height = *end != '\0' ? g_ascii_strtod (end + 1, NULL) : 0;

  *longer_side = MAX (width, height);
  return log (width / height);
}

/* The API takes one of its shapes and one of three sizes, and no pixels. */
static gboolean
add_image_config (GString *body, const char *size, GError **error)
{
  gboolean is_pixels = strchr (size, 'x') != NULL;
  double side, unused, wanted = parse_shape (size, &side);
  g_autofree char *all = g_strjoinv (", ", (char **) shapes);

  for (const char *const *shape = shapes; *shape != NULL; shape++)
    if (fabs (parse_shape (*shape, &unused) - wanted) <= (is_pixels ? MAX_SHAPE_ERROR : 0))
      {
        sb_json_open (body, "imageConfig", '{');
        sb_json_add_string (body, "aspectRatio", *shape);
        if (is_pixels && side > 1800)
          sb_json_add_string (body, "imageSize", side > 3000 ? "4K" : "2K");
        sb_json_close (body, '}');
        return TRUE;
      }

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "gemini has no shape of %s. Give one of these as size, and crop the image "
                  "afterwards: %s.",
                  size, all);
}

/* A model that will not draw says why in words, or by the way that it ends. */
static gboolean
fail_for_no_image (SbClient *client, SbJson reply, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) reason = g_string_new (NULL);
  SbAnswer answer = { NULL, text, .reason = reason };

  read_answer (reply, &answer);
  if (answer.ending == SB_ENDING_REFUSAL || text->len > 0)
    return sb_fail_refused (client, text->len > 0 ? text->str : reason->str, error);
  return answer.ending == SB_ENDING_OTHER ? sb_fail_stopped (client, reason->str, error)
                                          : sb_fail_lacking (client, "an image", error);
}

static gboolean
generate_images (SbClient *client, guint count, GPtrArray *images, GError **error)
{
  const char *size = sb_host->get_string (client->job->call, "size");
  g_autofree char *reply = NULL;
  g_autoptr (GString) body = NULL;
  SbJson part;

  if (sb_option_equals (client->job->options, "format", "webp") ||
      (size != NULL && !g_regex_match_simple ("^(auto|[1-9]\\d*[x:][1-9]\\d*)$", size, 0, 0)))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "gemini makes a PNG or a JPEG, of a size such as \"1024x1024\" or \"16:9\".");

  body = sb_json_new ('{');
  sb_json_open (body, "contents", '[');
  add_content (body, NULL, &(SbTurn){ TRUE, sb_json_get (client->job->options, "prompt") });
  g_string_append (body, "],\"generationConfig\":{\"responseModalities\":[\"IMAGE\"]");
  if (size != NULL && !g_str_equal (size, "auto") && !add_image_config (body, size, error))
    return FALSE;

  sb_json_close (body, '}');
  if ((reply = post (client, ":generateContent", g_steal_pointer (&body), TRUE, error)) == NULL)
    return FALSE;

  for (SbJsonIter iter = sb_json_iter (get_parts (sb_json_of (reply)));
       sb_json_next (&iter, NULL, &part);)
    if (sb_json_get (part, "inlineData").text != NULL && !sb_option_is_true (part, "thought"))
      {
        g_ptr_array_add (images, sb_file_new_from_base64 (
                                     sb_json_get (sb_json_get (part, "inlineData"), "data")));
        return TRUE;
      }

  return fail_for_no_image (client, sb_json_of (reply), error);
}

static char *
start_video (SbClient *client, const SbFile *image, GError **error)
{
  SbJson options = client->job->options;
  GString *body = g_string_new ("{\"instances\":[{");
  g_autofree char *reply = NULL;
  char *job;

  sb_json_add (body, "prompt", sb_json_get (options, "prompt"));
  if (image != NULL)
    {
      sb_json_open (body, "image", '{');
      sb_json_add_file (body, "bytesBase64Encoded", image, FALSE);
      sb_json_add_string (body, "mimeType", image->type);
      sb_json_close (body, '}');
    }
  g_string_append (body, "}],\"parameters\":{");
  sb_json_add (body, "durationSeconds", sb_json_get (options, "duration"));
  sb_json_add (body, "aspectRatio", sb_json_get (options, "aspectRatio"));
  sb_json_close (body, '}');

  reply = post (client, ":predictLongRunning", body, TRUE, error);
  if ((job = sb_json_get_string (sb_json_of (reply), "name")) == NULL && reply != NULL)
    sb_fail_lacking (client, "a job's name", error);
  return job;
}

static gboolean
poll_video (SbClient *client, const char *job, char **url, GError **error)
{
  g_autofree char *path = g_strconcat ("/", job, NULL);
  g_autofree char *reply = NULL;
  g_autofree char *filtered = NULL;
  SbJson result;

  if (!g_regex_match_simple ("^(models/[\\w-][\\w.-]*/)?operations/[\\w-]+\\z", job, G_REGEX_RAW,
                             0))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "That is not the name of a job.");
  if ((reply = sb_client_call (client, &(SbRequest){ path }, error)) == NULL)
    return FALSE;
  if (!sb_option_is_true (sb_json_of (reply), "done"))
    return TRUE;

  result = sb_json_get (sb_json_get (sb_json_of (reply), "response"), "generateVideoResponse");
  filtered = sb_json_to_string (sb_json_first (sb_json_get (result, "raiMediaFilteredReasons")));
  *url = sb_json_get_string (
      sb_json_get (sb_json_first (sb_json_get (result, "generatedSamples")), "video"), "uri");
  return *url != NULL || (filtered != NULL ? sb_fail_refused (client, filtered, error)
                                           : sb_fail_lacking (client, "a video", error));
}

static gboolean
check_tokens (SbClient *client, SbJson text, gint64 limit, GError **error)
{
  GString *body = g_string_new ("{\"contents\":[");
  g_autofree char *start = sb_json_string_slice (text, 0, 40);
  g_autofree char *reply = NULL;
  gint64 tokens;

  add_content (body, NULL, &(SbTurn){ TRUE, text });
  sb_json_close (body, ']');
  if ((reply = post (client, ":countTokens", body, FALSE, error)) == NULL)
    return FALSE;

  tokens = sb_json_to_int (sb_json_get (sb_json_of (reply), "totalTokens"), 0);
  return tokens <= limit ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "The text that starts with %s has %" G_GINT64_FORMAT " tokens, and the model "
                  "reads only %" G_GINT64_FORMAT ". Split it.",
                  start, tokens, limit);
}

/* The API embeds the start of a text that is too long, and cannot be told to refuse it. */
static gboolean
check_lengths (SbClient *client, GArray *texts, GError **error)
{
  g_autofree char *path = get_path (client, "");
  g_autofree char *model = NULL;

  for (guint i = 0; i < texts->len; i++)
    {
      SbJson text = g_array_index (texts, SbJson, i);
      gint64 limit;

      if (text.length <= LEAST_EMBEDDED_TOKENS)
        continue;
      if (model == NULL && (model = sb_client_call (client, &(SbRequest){ path }, error)) == NULL)
        return FALSE;

      limit = sb_json_to_int (sb_json_get (sb_json_of (model), "inputTokenLimit"), G_MAXINT64);
      if ((gint64) text.length > limit && !check_tokens (client, text, limit, error))
        return FALSE;
    }

  return TRUE;
}

static char *
embed (SbClient *client, GArray *texts, SbJson *vectors, GError **error)
{
  g_autofree char *model = g_strconcat ("models/", get_model (client), NULL);
  GString *body;
  SbJsonIter iter;
  char *reply;
  SbJson item;

  if (!check_lengths (client, texts, error))
    return NULL;

  body = g_string_new ("{\"requests\":[");
  for (guint i = 0; i < texts->len; i++)
    {
      sb_json_open (body, NULL, '{');
      sb_json_add_string (body, "model", model);
      add_content (body, "content", &(SbTurn){ TRUE, g_array_index (texts, SbJson, i) });
      sb_json_close (body, '}');
    }
  sb_json_close (body, ']');

  reply = post (client, ":batchEmbedContents", body, FALSE, error);
  iter = sb_json_iter (sb_json_get (sb_json_of (reply), "embeddings"));
  for (guint i = 0; i < texts->len && sb_json_next (&iter, NULL, &item); i++)
    vectors[i] = sb_json_get (item, "values");
  return reply;
}

static const SbProvider gemini = {
  .name = "gemini",
  .base_url = "https://generativelanguage.googleapis.com",
  .key_header = "x-goog-api-key",
  .version = "/v1beta",
  .add_headers = add_headers,
  .write_question = write_question,
  .read_answer = read_answer,
  .generate_images = generate_images,
  .start_video = start_video,
  .poll_video = poll_video,
  .embed = embed,
};

SB_REGISTER_PROVIDER (gemini)
