/* SPDX-License-Identifier: MIT */

/* One rising figure for a call that passes over its pixels an unknown number of times. */

#pragma once

#include "common/picture/libvips.h"
#include "sunaba-plugin.h"

/* A plugin that never calls this reports its progress in another way. */
void sb_progress_start (sunaba_call *call);

/* Returns a copy of @image whose computation counts for @share of what is left to do. */
VipsImage *sb_progress_follow (VipsImage *image, double share);
