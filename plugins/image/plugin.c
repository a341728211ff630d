/* SPDX-License-Identifier: MIT */

/* Every method that writes an image opens one, runs steps on it, and saves it. */

#include "common/picture/effort.h"
#include "common/picture/progress.h"
#include "remarks.h"
#include "steps.h"

static SbStep run_pipeline;

static const struct
{
  const char *name;
  SbStep *run;
} steps[] = {
  { "adjust", sb_step_adjust }, { "composite", sb_step_composite },
  { "crop", sb_step_crop },     { "flip", sb_step_flip },
  { "join", sb_step_join },     { "pipeline", run_pipeline },
  { "resize", sb_step_resize }, { "rotate", sb_step_rotate },
  { "trim", sb_step_trim },     { "watermark", sb_step_watermark },
};

/* "convert" has no step: it only reads and writes. */
static gboolean
run_step (const char *name, SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    if (g_str_equal (steps[i].name, name))
      return steps[i].run (picture, job, options, error);
  return TRUE;
}

static gboolean
run_pipeline (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  SbJsonIter iter = sb_json_iter (sb_json_get (options, "steps"));
  SbJson step, key, step_options;

  for (guint i = 0; sb_json_next (&iter, NULL, &step); i++)
    {
      SbJsonIter members = sb_json_iter (step);
      g_autofree char *name = NULL;

      if (sb_json_count (step) != 1 || !sb_json_next (&members, &key, &step_options))
        return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                        "steps[%u] must name one method, as { resize: { width: 800 } } does.", i);

      name = sb_json_to_string (key);
      if (!run_step (name, picture, job, step_options, error))
        {
          g_prefix_error (error, "steps[%u]: ", i);
          return FALSE;
        }
    }

  return TRUE;
}

/* Whoever asks for a PNG of another animation expects a still. */
static gboolean
keeps_frames (const SbPicture *picture, const SbFormat *format)
{
  return format->has_frames ||
         (format == picture->format && format->id == SB_FORMAT_PNG && picture->n_stored_frames > 1);
}

static gboolean
run_edit (SbJob *job, GError **error)
{
  const char *path = sb_host->get_string (job->call, "input");
  const SbFormat *format = sb_format_by_name (sb_host->get_string (job->call, "format"));
  g_autoptr (SbPicture) picture = sb_picture_open (
      job, path != NULL ? path : sb_host->get_string (job->call, "inputs/0"), FALSE, error);

  if (picture == NULL)
    return FALSE;

  if (format == NULL)
    format = picture->format->extension != NULL ? picture->format : sb_format_by_name ("png");
  if (keeps_frames (picture, format) && !sb_picture_want_frames (picture, error))
    return FALSE;

  sb_remark_on_input (picture, format, job->options);
  return run_step (job->method, picture, job, job->options, error) &&
         sb_picture_save (picture, job, format, error);
}

static const SbMethod methods[] = {
  { "info", sb_run_info },
  { "preview", sb_run_preview },
  { "stats", sb_run_stats },
  { NULL, run_edit },
};

static bool
init (const sunaba_host *host, sunaba_context *context)
{
  return sb_capability_init (host, context, sb_formats_init);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  vips_error_clear ();
  sb_effort_reset ();
  sb_progress_start (call);
  sb_capability_invoke (methods, call, method, params);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 1,
  .init = init,
  .invoke = invoke,
};
