/* SPDX-License-Identifier: MIT */

#include "screen.h"

#include <math.h>

#include "common/media/reader.h"

/* Nearer than this, decoding on is likely to cost less than going back to a keyframe. */
#define FAR_S 10

struct SbScreen
{
  const SbTrack *track;
  SbReader *reader;
  GstSample *shown;
  GstSample *next; /* NULL before the first pull and at the end */
  double next_time;
};

SbScreen *
sb_screen_new (const SbTrack *track, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("video/x-raw");
  SbScreen screen = { track, sb_reader_new (track, caps, error) };

  return screen.reader != NULL ? g_memdup2 (&screen, sizeof screen) : NULL;
}

void
sb_screen_free (SbScreen *screen)
{
  g_clear_pointer (&screen->shown, gst_sample_unref);
  g_clear_pointer (&screen->next, gst_sample_unref);
  sb_reader_free (screen->reader);
  g_free (screen);
}

static gboolean
pull (SbScreen *screen, GError **error)
{
  const SbTrack *track = screen->track;

  g_clear_pointer (&screen->next, gst_sample_unref);
  if (!sb_reader_pull (screen->reader, &screen->next, error))
    return FALSE;
  if (screen->next != NULL)
    screen->next_time = fmax (screen->next_time, sb_sample_get_time (screen->next, track));

  return screen->next != NULL || (screen->shown != NULL && screen->next_time > track->last - 1) ||
         sb_container_fail (&track->media->container, "some of its frames cannot be decoded",
                            error);
}

/* An index goes by the time of decoding, so the keyframe that it finds may be shown too late. */
static gboolean
skip (SbScreen *screen, double time, GError **error)
{
  /* Seeking in the first second would only decode the first frame twice. */
  double target = time < 1 ? 0 : MIN (time, screen->track->last);

  for (int back_s = 0; back_s <= 1; back_s++)
    {
      screen->next_time = -INFINITY;
      if (!sb_reader_skip (screen->reader, target - back_s, error) || !pull (screen, error))
        return FALSE;
      if (screen->next_time <= MAX (time, screen->track->start + 0.001))
        break;
    }

  return TRUE;
}

GstSample *
sb_screen_show (SbScreen *screen, double time, GError **error)
{
  sb_reader_aim (screen->reader, time);
  if ((screen->shown == NULL || (screen->next != NULL && time > screen->next_time + FAR_S)) &&
      !skip (screen, time, error))
    return NULL;

  while (screen->next != NULL && (screen->shown == NULL || screen->next_time <= time))
    {
      g_clear_pointer (&screen->shown, gst_sample_unref);
      screen->shown = g_steal_pointer (&screen->next);
      if (!pull (screen, error))
        return NULL;
    }

  return screen->shown;
}
