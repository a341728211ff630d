/* SPDX-License-Identifier: MIT */

/* Writes HEIC with libheif. libvips cannot choose x265's preset, and the default one takes
 * half a minute for a photo. This is a module of its own, so that other calls do not wait
 * for the codecs to load. */

#pragma once

#include "common/picture/libvips.h"

#define SB_HEIC_MODULE "heic.so"

/* Returns -1 as libvips does. */
typedef int SbHeicSave (VipsImage *image, VipsTarget *target, int quality, GBytes *exif);

__attribute__ ((visibility ("default"))) SbHeicSave sb_heic_save;
