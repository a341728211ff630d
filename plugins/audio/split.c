/* SPDX-License-Identifier: MIT */

/* Cuts a sound into parts that add up to the whole. */

#include <math.h>

#include "methods.h"

#define MAX_PARTS 10000
#define SEARCH_PERCENT 20

/* Loudness is judged over this long. */
#define WINDOW_S 0.01

/* A last part that is shorter is only an encoder's padding. */
#define MIN_LAST_PART_S 0.05

typedef struct
{
  int channels;
  gint64 window_frames;
  double max_energy; /* of a quiet window */
  gint64 min_pause_frames;
  GArray *cuts;

  gint64 position;
  double energy;
  gint64 last_loud; /* where the last loud window ended, or 0 */
} Search;

static gboolean
find_pauses (const float *samples, gsize n_frames, gpointer user_data, GError **error)
{
  Search *search = user_data;

  for (gsize frame = 0; frame < n_frames; frame++)
    {
      gint64 pause;

      for (int channel = 0; channel < search->channels; channel++, samples++)
        search->energy += *samples * *samples;
      if (++search->position % search->window_frames != 0)
        continue;

      pause = search->position - search->window_frames - search->last_loud;
      if (search->energy > search->max_energy)
        {
          if (search->last_loud > 0 && pause >= search->min_pause_frames)
            g_array_append_vals (search->cuts, &(gint64){ search->last_loud + pause / 2 }, 1);
          search->last_loud = search->position;
        }
      search->energy = 0;
    }

  return TRUE;
}

/* Adds the frames at which parts end. */
static gboolean
find_cuts (SbAudioJob *audio, GArray *cuts, GError **error)
{
  SbJson options = audio->job->options;
  SbSoundFormat format = audio->encoding.format;
  double length = sb_option_number (options, "length", NAN);
  double level = sb_decibels_to_gain (sb_option_number (options, "threshold", 0));
  Search search = { format.channels, llround (WINDOW_S * format.rate), .cuts = cuts };
  gboolean by_silence = sb_option_is_true (options, "silence");
  gint64 n_frames;

  if (by_silence != !!isnan (length))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "split needs either length, in seconds, or silence: true.");

  if (length < WINDOW_S)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "length must be at least %g s.", WINDOW_S);

  search.max_energy = level * level * (double) search.window_frames * format.channels;
  search.min_pause_frames = llround (sb_option_number (options, "minSilence", 0) * format.rate);
  n_frames = sb_sound_drain (sb_audio_decode (audio, 0), (SbPass){ audio->job, 0, SEARCH_PERCENT },
                             by_silence ? find_pauses : NULL, &search, error);
  if (n_frames < 0)
    return FALSE;

  while (!by_silence && cuts->len < MAX_PARTS &&
         (cuts->len + 1) * length + MIN_LAST_PART_S < (double) n_frames / format.rate)
    g_array_append_vals (cuts, &(gint64){ llround ((cuts->len + 1) * length * format.rate) }, 1);

  return g_array_append_val (cuts, n_frames)->len <= MAX_PARTS ||
         sb_fail (error, SB_ERROR_TOO_LARGE, "That would be over %d parts. Give a longer %s.",
                  MAX_PARTS, by_silence ? "minSilence" : "length");
}

static gboolean
save_parts (SbAudioJob *audio, const gint64 *ends, guint n_parts, GError **error)
{
  g_autoptr (SbSound) whole = sb_audio_decode (audio, 0);
  g_autofree char *stem = sb_name_stem (audio->inputs[0]->container.path);
  double percent_a_frame = (100.0 - SEARCH_PERCENT) / (double) MAX (ends[n_parts - 1], 1);
  GString *data = audio->job->data;

  sb_json_open (data, "parts", '[');
  for (guint i = 0; i < n_parts; i++)
    {
      gint64 start = i > 0 ? ends[i - 1] : 0;
      g_autofree char *name = sb_name_numbered (stem, i + 1, n_parts, audio->encoding.name);
      SbPass pass = { audio->job, SEARCH_PERCENT + percent_a_frame * (double) start,
                      SEARCH_PERCENT + percent_a_frame * (double) ends[i] };

      if (sb_sound_save_as (sb_sound_cut (sb_sound_ref (whole), ends[i] - start), &audio->encoding,
                            audio->inputs[0], name, pass, error) < 0)
        return FALSE;

      sb_json_open (data, NULL, '{');
      sb_json_add_seconds (data, "start", (double) start / whole->format.rate);
      sb_json_add_seconds (data, "end", (double) ends[i] / whole->format.rate);
      sb_json_close (data, '}');
    }

  sb_json_close (data, ']');
  sb_media_tell_of_tracks (audio->inputs[0], audio->job, TRUE);
  return TRUE;
}

gboolean
sb_audio_split (SbAudioJob *audio, GError **error)
{
  g_autoptr (GArray) cuts = g_array_new (FALSE, FALSE, sizeof (gint64));

  return find_cuts (audio, cuts, error) &&
         save_parts (audio, (gint64 *) cuts->data, cuts->len, error);
}
