/* SPDX-License-Identifier: MIT */

/* The methods that are one edit of the sound. */

#include <math.h>

#include "methods.h"

gboolean
sb_audio_trim (SbAudioJob *audio, GError **error)
{
  SbSoundFormat format = audio->encoding.format;
  double start, end;
  SbSound *sound;

  if (!sb_media_read_range (audio->inputs[0], audio->job->options, &start, &end, error))
    return FALSE;

  sound = sb_sound_decode (audio->inputs[0], format, start);
  if (isfinite (end))
    sound = sb_sound_cut (sound, llround (end * format.rate) - llround (start * format.rate));
  return sb_audio_save (audio, sound, 0, error);
}

gboolean
sb_audio_concat (SbAudioJob *audio, GError **error)
{
  GPtrArray *parts = g_ptr_array_new ();

  for (guint i = 0; i < audio->n_inputs; i++)
    g_ptr_array_add (parts, sb_audio_decode (audio, i));
  return sb_audio_save (audio, sb_sound_join (parts), 0, error);
}

static gboolean
check_one_each (SbAudioJob *audio, const char *option, GError **error)
{
  double count = sb_host->get_number (audio->job->call, option, audio->n_inputs);

  return count == audio->n_inputs ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s needs one value for each of the %u inputs.", option, audio->n_inputs);
}

static double
get_item (SbAudioJob *audio, const char *option, guint index, double fallback)
{
  g_autofree char *path = g_strdup_printf ("%s/%u", option, index);

  return sb_host->get_number (audio->job->call, path, fallback);
}

gboolean
sb_audio_mix (SbAudioJob *audio, GError **error)
{
  SbSoundFormat format = audio->encoding.format;
  GPtrArray *layers;
  SbSound *mixed;

  if (!check_one_each (audio, "volumes", error) || !check_one_each (audio, "offsets", error))
    return FALSE;

  layers = g_ptr_array_new ();
  for (guint i = 0; i < audio->n_inputs; i++)
    g_ptr_array_add (layers, sb_sound_amplify (sb_sound_decode (audio->inputs[i], format,
                                                                -get_item (audio, "offsets", i, 0)),
                                               get_item (audio, "volumes", i, 1), INFINITY));

  mixed = sb_sound_mix (layers);
  if (sb_option_equals (audio->job->options, "duration", "first"))
    mixed = sb_sound_cut (
        mixed,
        llround ((get_item (audio, "offsets", 0, 0) + audio->inputs[0]->duration) * format.rate));
  return sb_audio_save (audio, sb_sound_amplify (mixed, 1, 1), 0, error);
}

gboolean
sb_audio_volume (SbAudioJob *audio, GError **error)
{
  double factor = sb_option_number (audio->job->options, "factor", NAN);
  double decibels = sb_option_number (audio->job->options, "db", NAN);

  if (isnan (factor) == isnan (decibels))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "volume needs either factor or db.");

  return sb_audio_save (audio,
                        sb_sound_amplify (sb_audio_decode (audio, 0),
                                          isnan (factor) ? sb_decibels_to_gain (decibels) : factor,
                                          1),
                        0, error);
}

gboolean
sb_audio_fade (SbAudioJob *audio, GError **error)
{
  double fade_in = sb_option_number (audio->job->options, "fadeIn", 0);
  double fade_out = sb_option_number (audio->job->options, "fadeOut", 0);
  gint64 n_frames;

  if (fade_in == 0 && fade_out == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "fade needs fadeIn or fadeOut, in seconds.");
  if (!sb_media_check_time (audio->inputs[0], "fadeIn", fade_in, error) ||
      !sb_media_check_time (audio->inputs[0], "fadeOut", fade_out, error))
    return FALSE;

  /* A file's stated duration need not be where its sound ends. */
  n_frames =
      sb_sound_drain (sb_audio_decode (audio, 0), (SbPass){ audio->job, 0, 20 }, NULL, NULL, error);
  return n_frames >= 0 &&
         sb_audio_save (audio,
                        sb_sound_fade (sb_audio_decode (audio, 0), n_frames, fade_in, fade_out), 20,
                        error);
}

gboolean
sb_audio_speed (SbAudioJob *audio, GError **error)
{
  double rate = sb_option_number (audio->job->options, "rate", 1);

  return sb_audio_save (audio, sb_sound_stretch (sb_audio_decode (audio, 0), rate), 0, error);
}
