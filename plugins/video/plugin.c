/* SPDX-License-Identifier: MIT */

#include "common/picture/effort.h"
#include "common/picture/formats.h"
#include "methods.h"

static const struct
{
  const char *name;
  SbVideoMethod *run;
} methods[] = {
  { "concat", sb_video_convert },
  { "convert", sb_video_convert },
  { "crop", sb_video_crop },
  { "effects", sb_video_effects },
  { "frames", sb_video_frames },
  { "info", sb_video_info },
  { "mute", sb_video_mute },
  { "overlay", sb_video_overlay },
  { "replaceAudio", sb_video_replace_audio },
  { "resize", sb_video_resize },
  { "rotate", sb_video_rotate },
  { "speed", sb_video_speed },
  { "subtitles", sb_video_subtitles },
  { "thumbnail", sb_video_thumbnail },
  { "toGif", sb_video_to_gif },
  { "trim", sb_video_trim },
};

static gboolean
run_on_film (SbJob *job, GError **error)
{
  GPtrArray *inputs = sb_media_open_inputs (job, SB_MEDIA_VIDEO, error);
  g_autoptr (SbFilm) film = inputs != NULL ? sb_film_new (job, inputs) : NULL;
  gsize i = 0;

  while (!g_str_equal (methods[i].name, job->method))
    i++;
  return film != NULL && methods[i].run (film, error);
}

static const SbMethod job_methods[] = {
  { "extractAudio", sb_run_extract_audio },
  { "fromImages", sb_run_from_images },
  { NULL, run_on_film },
};

static gboolean
start_libraries (GError **error)
{
  return sb_elements_init (error) && sb_formats_init (error);
}

static bool
init (const sunaba_host *host, sunaba_context *context)
{
  return sb_capability_init (host, context, start_libraries);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  vips_error_clear ();
  sb_effort_reset ();
  sb_capability_invoke (job_methods, call, method, params);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 1,
  .init = init,
  .invoke = invoke,
};
