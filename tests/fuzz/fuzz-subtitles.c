/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "fuzz.h"
#include "video/srt.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_utf8_make_valid (size > 0 ? (const char *) data : "", (gssize) size);
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) cues = sb_srt_parse (text, "fuzz.srt", &error);
  double last_start = 0;

  g_assert_true (cues != NULL ? cues->len > 0 : g_utf8_validate (error->message, -1, NULL));
  for (guint i = 0; cues != NULL && i < cues->len; i++)
    {
      const SbCue *cue = &g_array_index (cues, SbCue, i);

      g_assert_true (cue->start >= last_start && isfinite (cue->end));
      g_assert_true (g_utf8_validate (cue->text, -1, NULL));
      last_start = cue->start;
    }

  return 0;
}
