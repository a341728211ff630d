/* SPDX-License-Identifier: MIT */

#include "methods.h"

static const struct
{
  const char *name;
  SbAudioMethod *run;
} methods[] = {
  { "concat", sb_audio_concat }, { "convert", sb_audio_concat },
  { "fade", sb_audio_fade },     { "info", sb_audio_info },
  { "mix", sb_audio_mix },       { "normalize", sb_audio_normalize },
  { "speed", sb_audio_speed },   { "split", sb_audio_split },
  { "trim", sb_audio_trim },     { "voiceToText", sb_audio_voice_to_text },
  { "volume", sb_audio_volume }, { "waveform", sb_audio_waveform },
};

static gboolean
run (SbJob *job, GError **error)
{
  g_autoptr (GPtrArray) inputs = sb_media_open_inputs (job, SB_MEDIA_SOUND, error);
  const char *format =
      g_str_equal (job->method, "waveform") ? "wav" : sb_host->get_string (job->call, "format");
  SbAudioJob audio = { job };
  gsize i = 0;

  if (inputs == NULL)
    return FALSE;

  while (!g_str_equal (methods[i].name, job->method))
    i++;
  audio.inputs = (SbMedia **) inputs->pdata;
  audio.n_inputs = inputs->len;
  return sb_encoding_choose (&audio.encoding, format, audio.inputs, audio.n_inputs, job->options,
                             error) &&
         methods[i].run (&audio, error);
}

static const SbMethod any_method[] = { { NULL, run } };

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  sb_capability_invoke (any_method, call, method, params);
}

static bool
init (const sunaba_host *host, sunaba_context *context)
{
  return sb_capability_init (host, context, sb_elements_init);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 1,
  .init = init,
  .invoke = invoke,
};
