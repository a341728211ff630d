/* SPDX-License-Identifier: MIT */

#pragma once

#include "save.h"

/* Gets the call's inputs as a film. */
typedef gboolean SbVideoMethod (SbFilm *film, GError **error);

SbVideoMethod sb_video_info, sb_video_convert, sb_video_trim, sb_video_resize, sb_video_crop,
    sb_video_rotate, sb_video_speed, sb_video_effects, sb_video_overlay, sb_video_subtitles,
    sb_video_replace_audio, sb_video_mute, sb_video_thumbnail, sb_video_frames, sb_video_to_gif;

gboolean sb_run_from_images (SbJob *job, GError **error);
gboolean sb_run_extract_audio (SbJob *job, GError **error);
