/* SPDX-License-Identifier: MIT */

#include "methods.h"

static void
add_date (GString *out, const GstTagList *tags)
{
  g_autoptr (GstDateTime) time = NULL;
  g_autoptr (GDate) date = NULL;
  g_autofree char *text = NULL;

  if (!gst_tag_list_get_date_time (tags, GST_TAG_DATE_TIME, &time) &&
      gst_tag_list_get_date (tags, GST_TAG_DATE, &date))
    time = gst_date_time_new_ymd (date->year, date->month, date->day);
  if (time != NULL)
    text = gst_date_time_to_iso8601_string (time);
  sb_json_add_string (out, "date", text);
}

static void
add_tags (GString *out, const GstTagList *tags)
{
  static const char *const texts[][2] = {
    { "title", GST_TAG_TITLE },       { "artist", GST_TAG_ARTIST },
    { "album", GST_TAG_ALBUM },       { "albumArtist", GST_TAG_ALBUM_ARTIST },
    { "composer", GST_TAG_COMPOSER }, { "genre", GST_TAG_GENRE },
    { "comment", GST_TAG_COMMENT },   { "copyright", GST_TAG_COPYRIGHT },
  };
  guint number;

  sb_json_open (out, "tags", '{');
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autofree char *text = NULL;

      if (gst_tag_list_get_string (tags, texts[i][1], &text))
        sb_json_add_string (out, texts[i][0], text);
    }

  if (gst_tag_list_get_uint (tags, GST_TAG_TRACK_NUMBER, &number))
    sb_json_add_int (out, "track", number);
  add_date (out, tags);
  sb_json_close (out, '}');
}

gboolean
sb_audio_info (SbAudioJob *audio, GError **error)
{
  const SbMedia *media = audio->inputs[0];
  g_autoptr (GstTagList) tags = sb_media_copy_tags (media);
  GString *data = audio->job->data;

  sb_json_add_seconds (data, "duration", media->duration);
  sb_json_add_string (data, "format", media->container.format);
  sb_json_add_string (data, "codec", sb_track_get_codec_name (media->sound));
  sb_json_add_int (data, "sampleRate", media->sound->format.rate);
  sb_json_add_int (data, "channels", media->sound->format.channels);
  sb_json_add_int (data, "tracks", media->sounds->len);
  sb_json_add_boolean (data, "hasCover", gst_tag_list_get_tag_size (tags, GST_TAG_IMAGE) > 0);
  add_tags (data, tags);
  return TRUE;
}
