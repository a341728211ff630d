/* SPDX-License-Identifier: MIT */

#include "common/picture/progress.h"

#include "common/host.h"

/* A process has one call at a time, and a call one pass. */
static struct
{
  sunaba_call *call;
  double from_percent;
  double to_percent;
  int told_percent;
} pass;

void
sb_progress_start (sunaba_call *call)
{
  pass.call = call;
  pass.to_percent = 0;
  pass.told_percent = 0;
}

static void
on_eval (VipsImage *image, VipsProgress *progress, gpointer user_data)
{
  int percent = pass.from_percent + (pass.to_percent - pass.from_percent) * progress->percent / 100;

  if (pass.call == NULL || percent <= pass.told_percent)
    return;

  pass.told_percent = percent;
  sb_host->progress (pass.call, percent, 100);
}

VipsImage *
sb_progress_follow (VipsImage *image, double share)
{
  VipsImage *copy = NULL;

  if (vips_copy (image, &copy, NULL) != 0)
    return NULL;

  pass.from_percent = pass.to_percent;
  pass.to_percent += (100 - pass.to_percent) * share;
  vips_image_set_progress (copy, TRUE);
  g_signal_connect (copy, "eval", G_CALLBACK (on_eval), NULL);
  return copy;
}
