/* SPDX-License-Identifier: MIT */

/* Changes the speed of a sound and keeps its pitch. */

#include <gst/base/gstadapter.h>
#include <math.h>
#include <string.h>

#include "common/media/feed.h"
#include "common/media/sound.h"

typedef struct
{
  SbSound sound;
  SbSound *input;
  double rate;
  SbFilter *filter;
  GstAdapter *ready;
  gint64 n_pushed;
  gint64 n_real; /* of those; the rest is silence that drives out what scaletempo holds back */
  gint64 n_given;
} Stretch;

static gboolean
start (Stretch *stretch, GError **error)
{
  g_autoptr (GstCaps) caps = sb_sound_format_to_caps (stretch->sound.format);
  SbChain chain = { gst_pipeline_new (NULL) };

  sb_chain_add (&chain, "scaletempo", NULL);
  stretch->filter = sb_filter_new (&chain, caps, stretch->rate, error);
  return stretch->filter != NULL;
}

static gboolean
push_block (Stretch *stretch, GError **error)
{
  SbBlock block = { 0 };
  gssize n = sb_sound_read (stretch->input, block, SB_SOUND_BLOCK_FRAMES, error);

  if (n < 0 || (stretch->filter == NULL && !start (stretch, error)) ||
      !sb_filter_push (stretch->filter,
                       sb_sound_to_buffer (stretch->sound.format, block, SB_SOUND_BLOCK_FRAMES,
                                           stretch->n_pushed),
                       error))
    return FALSE;

  stretch->n_real += n;
  stretch->n_pushed += SB_SOUND_BLOCK_FRAMES;
  while (!g_queue_is_empty (&stretch->filter->results))
    gst_adapter_push (stretch->ready, g_queue_pop_head (&stretch->filter->results));
  return TRUE;
}

static gssize
read_stretched (SbSound *sound, float *samples, gsize n_frames, GError **error)
{
  Stretch *stretch = (Stretch *) sound;
  gsize frame_bytes = sound->format.channels * sizeof (float);

  for (;;)
    {
      gint64 n_due = llround ((double) stretch->n_real / stretch->rate) - stretch->n_given;
      gsize n_ready = gst_adapter_available (stretch->ready) / frame_bytes;
      gssize n = MIN ((gint64) MIN (n_frames, n_ready), n_due);

      if (n > 0)
        {
          gst_adapter_copy (stretch->ready, samples, 0, n * frame_bytes);
          gst_adapter_flush (stretch->ready, n * frame_bytes);
          stretch->n_given += n;
          return n;
        }

      if (n_due == 0 && stretch->n_pushed > stretch->n_real)
        return 0;
      if (!push_block (stretch, error))
        return -1;
    }
}

static void
clear_stretch (SbSound *sound)
{
  Stretch *stretch = (Stretch *) sound;

  g_clear_pointer (&stretch->filter, sb_filter_free);
  g_object_unref (stretch->ready);
  sb_sound_unref (stretch->input);
}

SbSound *
sb_sound_stretch (SbSound *sound, double rate)
{
  Stretch stretch = { { sound->format, sound->duration / rate, read_stretched, clear_stretch },
                      sound,
                      rate };

  if (rate == 1)
    return sound;

  stretch.ready = gst_adapter_new ();
  return g_rc_box_dup (sizeof stretch, &stretch.sound);
}
