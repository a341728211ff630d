/* SPDX-License-Identifier: MIT */

/* generateImage, generateVideo and transcribe. */

#include "common/picture/codec.h"
#include "model/failure.h"
#include "model/methods.h"

#define JPEG_QUALITY 92
#define FIRST_POLL_S 0.25
#define MAX_POLL_S 10

static void
save (SbJob *job, const char *stem, const SbFile *file)
{
  g_autofree char *name = g_strconcat (stem, ".", file->extension, NULL);
  sunaba_output *output = sb_host->create_output (job->call, name);

  sb_host->write_output (output, g_bytes_get_data (file->bytes, NULL),
                         g_bytes_get_size (file->bytes), -1);
  sb_host->close_output (output, 0);
}

/* Returns: (nullable): @image as a PNG or a JPEG. */
static SbFile *
convert_image (const SbFile *image, const char *format)
{
  gboolean to_jpeg = g_str_equal (format, "jpeg");
  const SbCodec *codec = to_jpeg || g_str_equal (format, "png") ? sb_codec_get (NULL) : NULL;
  SbPictureFile file = { image->bytes, "The image" };
  GBytes *bytes = NULL;
  SbPictureFacts facts;
  SbPixels pixels;

  if (codec == NULL || !codec->inspect (&file, &facts, NULL))
    return NULL;

  pixels = (SbPixels){ .width = facts.width, .height = facts.height };
  if (codec->decode (&file, &pixels, NULL))
    bytes = codec->encode (&pixels, to_jpeg ? JPEG_QUALITY : 0, facts.x_dpi, NULL);
  g_free (pixels.data);
  return bytes != NULL ? sb_file_new (bytes) : NULL;
}

/* Not every provider lets the format be chosen. What has been paid for is kept in any case. */
static gboolean
save_image (SbClient *client, const SbFile *image, GError **error)
{
  const char *format = sb_host->get_string (client->job->call, "format");
  g_autoptr (SbFile) converted = NULL;
  gboolean suits;

  if (!sb_file_is_image (image))
    return sb_fail_lacking (client, "a PNG, JPEG, WebP or GIF", error);

  suits = format == NULL || g_str_has_suffix (image->type, format);
  converted = suits ? NULL : convert_image (image, format);
  save (client->job, "image", converted != NULL ? converted : image);
  return suits || converted != NULL ||
         sb_fail (error, SB_ERROR_TOOL_ERROR,
                  "The model made an %s, which was saved as it is. Use image.convert to get %s.",
                  image->type, format);
}

gboolean
sb_model_generate_image (SbClient *client, GError **error)
{
  g_autoptr (GPtrArray) images = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_file_free);
  guint count = sb_option_number (client->job->options, "count", 1);
  g_autoptr (GError) problem = NULL;

  while (images->len < count &&
         client->provider->generate_images (client, count - images->len, images, &problem))
    sb_host->progress (client->job->call, images->len, count);

  if (images->len == 0)
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }

  g_prefix_error (&problem, "Got only %u of %u images, which files lists. ", images->len, count);
  for (guint i = 0; i < images->len; i++)
    save_image (client, images->pdata[i], problem == NULL ? &problem : NULL);
  if (problem != NULL)
    sb_job_fail_partly (client->job, problem);
  return TRUE;
}

static char *
start_video (SbClient *client, GError **error)
{
  const char *path = sb_host->get_string (client->job->call, "image");
  g_autoptr (SbFile) image = NULL;

  if (sb_host->get_string (client->job->call, "prompt") == NULL)
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "generateVideo needs prompt, or an earlier job.");
      return NULL;
    }

  if (path != NULL &&
      (image = sb_file_open (client->job, path, "png|jpeg|webp",
                             "a PNG, JPEG or WebP. Use image.convert.", error)) == NULL)
    return NULL;
  return client->provider->start_video (client, image, error);
}

static gboolean
fetch_video (SbClient *client, const char *job, GError **error)
{
  g_autoptr (SbFile) video = NULL;
  g_autofree char *url = NULL;
  double wait_s = FIRST_POLL_S;
  GBytes *bytes;

  while (url == NULL)
    {
      sb_client_sleep (client, wait_s);
      wait_s = MIN (2 * wait_s, MAX_POLL_S);
      if (!client->provider->poll_video (client, job, &url, error))
        return FALSE;
    }

  if ((bytes = sb_client_download (client, url, error)) == NULL)
    return FALSE;

  video = sb_file_new (bytes);
  if (g_strcmp0 (video->type, "video/mp4") != 0)
    return sb_fail_lacking (client, "an MP4 video", error);

  save (client->job, "video", video);
  return TRUE;
}

gboolean
sb_model_generate_video (SbClient *client, GError **error)
{
  g_autofree char *job = sb_json_get_string (client->job->options, "job");
  g_autoptr (GString) quoted = g_string_new (NULL);
  g_autoptr (GError) problem = NULL;

  if (job == NULL && (job = start_video (client, error)) == NULL)
    return FALSE;

  sb_json_add_string (quoted, NULL, job);
  sb_json_add_string (client->job->data, "job", job);
  sb_host_emit (client->job->call, "job", sb_json_of_string (quoted), -1);
  if (!fetch_video (client, job, &problem))
    {
      g_prefix_error (
          &problem,
          "Got no video from the job %s. If the cause passes, give that as job, which costs nothing more. ",
          quoted->str);
      sb_job_fail_partly (client->job, problem);
    }

  return TRUE;
}

gboolean
sb_model_transcribe (SbClient *client, GError **error)
{
  SbJob *job = client->job;
  g_autoptr (SbFile) sound = NULL;
  g_autofree char *text = NULL;

  if (sb_json_get (job->options, "language").text != NULL &&
      sb_json_get (job->options, "languages").text != NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "Give language or languages, not both.");

  sound = sb_file_open (job, sb_host->get_string (job->call, "input"), "^(audio|video)/",
                        "WAV, MP3, M4A, FLAC, Ogg, MP4 or WebM. Use audio.convert.", error);
  text = sound != NULL ? client->provider->transcribe (client, sound, error) : NULL;
  sb_json_add_string (job->data, "text", text);
  return text != NULL;
}
