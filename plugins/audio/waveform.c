/* SPDX-License-Identifier: MIT */

#include <cairo.h>
#include <math.h>

#include "common/color.h"
#include "methods.h"

typedef struct
{
  float low, high;
} Column;

typedef struct
{
  int channels;
  double columns_a_frame;
  gint64 position;
  int width;
  Column *columns;
} Wave;

static gboolean
add_block (const float *samples, gsize n_frames, gpointer user_data, GError **error)
{
  Wave *wave = user_data;

  for (gsize frame = 0; frame < n_frames; frame++)
    {
      int x = (double) wave->position++ * wave->columns_a_frame;
      Column *column = &wave->columns[MIN (x, wave->width - 1)];

      for (int channel = 0; channel < wave->channels; channel++, samples++)
        *column = (Column){ MIN (column->low, *samples), MAX (column->high, *samples) };
    }

  return TRUE;
}

static void
set_color (cairo_t *cairo, const SbColor *color)
{
  const double *rgba = color->rgba;

  cairo_set_source_rgba (cairo, rgba[0] / 255, rgba[1] / 255, rgba[2] / 255, rgba[3] / 255);
}

static void
draw (cairo_surface_t *surface, const Wave *wave, const SbColor *ink, const SbColor *ground)
{
  double middle = cairo_image_surface_get_height (surface) / 2.0;
  cairo_t *cairo = cairo_create (surface);

  set_color (cairo, ground);
  cairo_paint (cairo);
  for (int x = 0; x < wave->width; x++)
    {
      double top = floor (middle * (1 - MIN (wave->columns[x].high, 1)));
      double bottom = ceil (middle * (1 - MAX (wave->columns[x].low, -1)));

      cairo_rectangle (cairo, x, top, 1, MAX (bottom - top, 1));
    }

  set_color (cairo, ink);
  cairo_fill (cairo);
  cairo_destroy (cairo);
}

static cairo_status_t
write_png (void *output, const unsigned char *bytes, unsigned int length)
{
  sb_host->write_output (output, bytes, length, -1);
  return CAIRO_STATUS_SUCCESS;
}

gboolean
sb_audio_waveform (SbAudioJob *audio, GError **error)
{
  SbJob *job = audio->job;
  int width = sb_option_number (job->options, "width", 1);
  int height = sb_option_number (job->options, "height", 1);
  SbSoundFormat format = audio->encoding.format;
  g_autofree Column *columns = g_new0 (Column, width);
  g_autofree char *name = sb_name_after (audio->inputs[0]->container.path, "png");
  Wave wave = { format.channels, width / MAX (audio->inputs[0]->duration * format.rate, 1), 0,
                width, columns };
  cairo_surface_t *surface;
  cairo_status_t status;
  SbColor ink, ground;

  if (!sb_option_color (job->options, "color", &ink, error) ||
      !sb_option_color (job->options, "background", &ground, error) ||
      sb_sound_drain (sb_audio_decode (audio, 0), (SbPass){ job, 0, 100 }, add_block, &wave,
                      error) < 0)
    return FALSE;

  surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  draw (surface, &wave, &ink, &ground);
  status = cairo_surface_write_to_png_stream (surface, write_png,
                                              sb_host->create_output (job->call, name));
  cairo_surface_destroy (surface);

  sb_json_add_int (job->data, "width", width);
  sb_json_add_int (job->data, "height", height);
  return status == CAIRO_STATUS_SUCCESS ||
         sb_fail (error, SB_ERROR_INTERNAL, "Cannot draw: %s.", cairo_status_to_string (status));
}
