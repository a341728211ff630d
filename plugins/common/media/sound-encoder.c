/* SPDX-License-Identifier: MIT */

#include "common/media/sound-encoder.h"

#include <gst/audio/audio.h>
#include <math.h>

#define AAC_DELAY_FRAMES 1024
#define LAME_DELAY_FRAMES 576
#define MAX_KBPS 512
#define MAX_WAV_BYTES 0xfff00000

struct SbSoundCodec
{
  const char *title;
  void (*add) (SbChain *chain, const SbEncoding *encoding, SbAmendment *amendment);
  int max_channels;
  int usual_kbps; /* for each channel; 0 if it is lossless */
  int rates[13];  /* rising; none if it takes any */
};

static void
add_integers (SbChain *chain, const char *format)
{
  sb_chain_add_caps (chain,
                     gst_caps_new_simple ("audio/x-raw", "format", G_TYPE_STRING, format, NULL));
}

static void
add_pcm (SbChain *chain, const SbEncoding *encoding, SbAmendment *amendment)
{
  add_integers (chain, encoding->is_deep ? "S24LE" : "S16LE");
}

static void
add_flac (SbChain *chain, const SbEncoding *encoding, SbAmendment *amendment)
{
  add_integers (chain, encoding->is_deep ? GST_AUDIO_NE (S24_32) : GST_AUDIO_NE (S16));
  sb_chain_add (chain, "flacenc", "seekpoints", "0", "streamable-subset", "false", NULL);
}

/* The caps keep LAME from lowering the sample rate at a low bit rate. */
static void
add_mp3 (SbChain *chain, const SbEncoding *encoding, SbAmendment *amendment)
{
  sb_chain_add (chain, "lamemp3enc", "target", "bitrate", "cbr", "true", NULL);
  sb_chain_set_int (chain, "bitrate", encoding->kbps);
  sb_chain_add_caps (
      chain, gst_caps_new_simple ("audio/mpeg", "rate", G_TYPE_INT, encoding->format.rate, NULL));
  sb_chain_add (chain, "xingmux", NULL);
  sb_chain_add_probe (chain, GST_PAD_PROBE_TYPE_BUFFER, sb_amend_mp3, amendment);
  amendment->delay = LAME_DELAY_FRAMES;
}

static void
add_aac (SbChain *chain, const SbEncoding *encoding, SbAmendment *amendment)
{
  sb_chain_add (chain, "avenc_aac", "aac-coder", "fast", NULL);
  sb_chain_set_int (chain, "bitrate", encoding->kbps * 1000);
  amendment->delay = AAC_DELAY_FRAMES;
  if (!g_str_equal (encoding->name, "aac"))
    return;

  sb_chain_add (chain, "aacparse", NULL);
  sb_chain_add_caps (
      chain, gst_caps_new_simple ("audio/mpeg", "stream-format", G_TYPE_STRING, "adts", NULL));
}

/* Vorbis refuses a bit rate that does not suit the sample rate, and takes any quality. */
static void
add_vorbis (SbChain *chain, const SbEncoding *encoding, SbAmendment *amendment)
{
  double quality = (2.0 * encoding->kbps / encoding->format.channels - 64) / 160 * 0.7;

  sb_chain_add (chain, "vorbisenc", NULL);
  if (chain->error == NULL)
    g_object_set (chain->last, "quality", CLAMP (quality, -0.1, 1), NULL);
}

static void
add_opus (SbChain *chain, const SbEncoding *encoding, SbAmendment *amendment)
{
  sb_chain_add (chain, "opusenc", "bitrate-type", "vbr", NULL);
  sb_chain_set_int (chain, "bitrate", MIN (encoding->kbps, 256 * encoding->format.channels) * 1000);
}

static const SbSoundCodec pcm = { "WAV", add_pcm, 8 };
static const SbSoundCodec flac = { "FLAC", add_flac, 8 };
static const SbSoundCodec vorbis = { "Vorbis", add_vorbis, 8, 80 };
static const SbSoundCodec opus = { "Opus", add_opus, 8, 64, { 8000, 12000, 16000, 24000, 48000 } };
static const SbSoundCodec mp3 = {
  "MP3", add_mp3, 2, 96, { 8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000 }
};
static const SbSoundCodec aac = { "AAC",
                                  add_aac,
                                  6,
                                  96,
                                  { 8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000,
                                    64000, 88200, 96000 } };

static const struct
{
  const char *name;
  const SbSoundCodec *codec;
  const char *muxer;
} formats[] = {
  { "wav", &pcm, "wavenc" },   { "flac", &flac }, { "mp3", &mp3, "id3mux" },
  { "m4a", &aac, "mp4mux" },   { "aac", &aac },   { "ogg", &vorbis, "oggmux" },
  { "opus", &opus, "oggmux" },
};

static gsize
find_format (const char *name)
{
  gsize i = 0;

  while (!g_str_equal (formats[i].name, name))
    i++;
  return i;
}

static const char *
get_own_format (const SbMedia *media)
{
  static const char *const by_codec[][2] = {
    { "mp3", "mp3" },    { "flac", "flac" }, { "alac", "flac" },
    { "vorbis", "ogg" }, { "opus", "opus" },
  };
  const char *codec = media->sound->codec != NULL ? media->sound->codec->name : "";

  for (gsize i = 0; i < G_N_ELEMENTS (by_codec); i++)
    if (g_str_equal (codec, by_codec[i][0]))
      return by_codec[i][1];

  if (g_str_equal (media->container.format, "aac"))
    return "aac";
  return g_strrstr (codec, "pcm") != NULL ? "wav" : "m4a";
}

static gboolean
is_deep (const SbTrack *track)
{
  const GstStructure *caps = gst_caps_get_structure (track->caps, 0);
  const char *format = gst_structure_get_string (caps, "format");
  const GValue *headers = gst_structure_get_value (caps, "streamheader");
  guint8 bits[2] = { 0 };

  if (gst_structure_has_name (caps, "audio/x-raw") && format != NULL)
    return gst_audio_format_get_info (gst_audio_format_from_string (format))->depth > 16;

  /* FLAC's STREAMINFO has the bits of a sample, less one, across these two bytes. */
  if (gst_structure_has_name (caps, "audio/x-flac") && headers != NULL)
    gst_buffer_extract (gst_value_get_buffer (gst_value_array_get_value (headers, 0)), 29, bits, 2);
  return (bits[0] & 1) != 0 || sb_track_get_int (track, "samplesize") > 16;
}

static gboolean
choose_rate (SbEncoding *encoding, int given, GError **error)
{
  const int *rates = encoding->codec->rates;
  int wanted = given > 0 ? given : encoding->format.rate;
  g_autoptr (GString) list = g_string_new (NULL);

  encoding->format.rate = wanted;
  for (gsize i = 0; rates[i] != 0; i++)
    {
      g_string_append_printf (list, "%s%d", i > 0 ? ", " : "", rates[i]);
      if (i == 0 || rates[i - 1] < wanted)
        encoding->format.rate = rates[i];
    }

  return given == 0 || encoding->format.rate == given ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "For %s, sampleRate must be one of: %s.",
                  encoding->codec->title, list->str);
}

/* LAME goes no higher than 64 at the lowest sample rates. */
static gboolean
fit_mp3_bitrate (SbEncoding *encoding, gboolean is_given, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);
  int wanted = encoding->kbps;

  for (const int *kbps = sb_mp3_get_bitrates (encoding->format.rate);
       *kbps != 0 && (*kbps <= 64 || encoding->format.rate >= 16000); kbps++)
    {
      if (list->len == 0 || *kbps <= wanted)
        encoding->kbps = *kbps;
      g_string_append_printf (list, "%s%d", list->len > 0 ? ", " : "", *kbps);
    }

  return !is_given || encoding->kbps == wanted ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "For MP3 at %d Hz, bitrate must be one of: %s.", encoding->format.rate,
                  list->str);
}

/* 128, 128000 and "128k" are the same. */
static gboolean
choose_bitrate (SbEncoding *encoding, SbJson given, GError **error)
{
  g_autofree char *text = sb_json_to_string (given);
  char *unit = NULL;
  double rate = text != NULL ? g_ascii_strtod (text, &unit) : sb_json_to_double (given, 0);

  encoding->kbps = MIN (encoding->codec->usual_kbps * encoding->format.channels, MAX_KBPS);
  if (given.text == NULL)
    return TRUE;
  if (encoding->kbps == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s is lossless. Leave out bitrate.",
                    encoding->codec->title);

  rate /= rate >= 1000 ? 1000 : 1;
  if (!(rate >= 8 && rate <= MAX_KBPS) ||
      (unit != NULL && !g_regex_match_simple ("^ ?(k(bps)?)?$", unit, G_REGEX_CASELESS, 0)))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "bitrate must be from 8 to %d kbit/s, as 128 or \"128k\".", MAX_KBPS);

  encoding->kbps = lround (rate);
  return TRUE;
}

gboolean
sb_encoding_choose (SbEncoding *encoding, const char *name, SbMedia *const *sources,
                    guint n_sources, SbJson options, GError **error)
{
  gsize format = find_format (name != NULL ? name : get_own_format (sources[0]));
  int channels = sb_option_number (options, "channels", 0);

  *encoding = (SbEncoding){ formats[format].name, formats[format].codec };
  for (guint i = 0; i < n_sources; i++)
    {
      sb_sound_format_cover (&encoding->format, sources[i]);
      encoding->is_deep |= sources[i]->sound != NULL && is_deep (sources[i]->sound);
    }

  if (channels > encoding->codec->max_channels)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "For %s, channels must be at most %d.",
                    encoding->codec->title, encoding->codec->max_channels);

  encoding->format.channels =
      channels > 0 ? channels : MIN (encoding->format.channels, encoding->codec->max_channels);
  return choose_rate (encoding, sb_option_number (options, "sampleRate", 0), error) &&
         choose_bitrate (encoding, sb_json_get (options, "bitrate"), error) &&
         (encoding->codec != &mp3 ||
          fit_mp3_bitrate (encoding, sb_json_get (options, "bitrate").text != NULL, error));
}

GstPad *
sb_writer_add_sound (SbWriter *writer, const SbEncoding *encoding, int max_buffers, GError **error)
{
  g_autoptr (GstCaps) caps = sb_sound_format_to_caps (encoding->format);
  SbChain chain = sb_writer_begin_track (writer, max_buffers);

  /* Without dither, samples that were not changed come out as they went in. */
  sb_chain_add (&chain, "audioconvert", "dithering", "none", NULL);
  encoding->codec->add (&chain, encoding, &writer->amendment);
  writer->amendment.rate = encoding->format.rate;
  return sb_writer_end_track (writer, &chain, caps, error);
}

gboolean
sb_writer_push_sound (SbWriter *writer, GstPad *feed, SbSoundFormat format, const float *samples,
                      gsize n_frames, GError **error)
{
  GstBuffer *buffer = sb_sound_to_buffer (format, samples, n_frames, writer->amendment.n_frames);

  writer->amendment.n_frames += (gint64) n_frames;
  return sb_writer_push (writer, feed, buffer, error);
}

typedef struct
{
  SbWriter *writer;
  GstPad *feed;
  SbSoundFormat format;
} Saving;

static gboolean
save_block (const float *samples, gsize n_frames, gpointer user_data, GError **error)
{
  Saving *saving = user_data;

  return sb_writer_push_sound (saving->writer, saving->feed, saving->format, samples, n_frames,
                               error);
}

static gboolean
check_size (const SbSound *sound, const SbEncoding *encoding, GError **error)
{
  double n_samples = sound->duration * sound->format.rate * sound->format.channels;

  return encoding->codec != &pcm || n_samples * (encoding->is_deep ? 3 : 2) < MAX_WAV_BYTES ||
         sb_fail (error, SB_ERROR_TOO_LARGE, "A WAV file holds at most 4 GB. Write FLAC.");
}

double
sb_sound_save_as (SbSound *sound, const SbEncoding *encoding, const SbMedia *source,
                  const char *name, SbPass pass, GError **error)
{
  g_autoptr (SbSound) owned = sound;
  g_autoptr (SbWriter) writer = NULL;
  Saving saving = { .format = encoding->format };
  gint64 n_frames;

  if (!check_size (sound, encoding, error) ||
      (writer = sb_writer_new (pass.job, name, formats[find_format (encoding->name)].muxer,
                               error)) == NULL ||
      (saving.feed = sb_writer_add_sound (writer, encoding, 8, error)) == NULL)
    return -1;

  saving.writer = writer;
  sb_writer_start (writer, sb_media_copy_tags (source));
  n_frames = sb_sound_drain (g_steal_pointer (&owned), pass, save_block, &saving, error);
  if (n_frames == 0)
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s has no sound in that range.",
             source->container.path);

  return n_frames > 0 && sb_writer_finish (writer, error)
             ? (double) n_frames / encoding->format.rate
             : -1;
}

gboolean
sb_sound_save (SbSound *sound, const SbEncoding *encoding, const SbMedia *source, SbPass pass,
               GError **error)
{
  g_autofree char *name = sb_name_after (source->container.path, encoding->name);
  double duration = sb_sound_save_as (sound, encoding, source, name, pass, error);

  sb_json_add_seconds (pass.job->data, "duration", duration);
  sb_json_add_string (pass.job->data, "format", encoding->name);
  sb_json_add_int (pass.job->data, "sampleRate", encoding->format.rate);
  sb_json_add_int (pass.job->data, "channels", encoding->format.channels);
  sb_media_tell_of_tracks (source, pass.job, TRUE);
  return duration >= 0;
}
