/* SPDX-License-Identifier: MIT */

/* What the methods do between reading and writing. */

#pragma once

#include "common/picture/picture.h"

/* Changes a picture. @options are those of a method, or of one step of a pipeline. */
typedef gboolean SbStep (SbPicture *picture, SbJob *job, SbJson options, GError **error);

SbStep sb_step_resize, sb_step_crop, sb_step_rotate, sb_step_flip; /* geometry.c */
SbStep sb_step_composite, sb_step_watermark;                       /* overlay.c */
SbStep sb_step_adjust;                                             /* adjust.c */
SbStep sb_step_trim;                                               /* trim.c */

/* Lays the images that @options names out in a grid, which replaces @picture, their first. */
SbStep sb_step_join;

/* inspect.c */
gboolean sb_run_info (SbJob *job, GError **error);
gboolean sb_run_stats (SbJob *job, GError **error);

/* In preview.c. Takes the options of resize, and gives width, height and, in Base64, rgba. */
gboolean sb_run_preview (SbJob *job, GError **error);

/* In encode.c. Writes the call's output, and describes it in the result. */
gboolean sb_picture_save (SbPicture *picture, SbJob *job, const SbFormat *format, GError **error);
