/* SPDX-License-Identifier: MIT */

/* libvips, with g_autoptr(). Version 8.14 declares no cleanup functions; ours go by
 * other names, so that they cannot clash with those of a later one. */

#pragma once

#include <vips/vips.h>

typedef VipsImage SbImage;
typedef VipsRegion SbRegion;
typedef VipsSource SbStream;
typedef VipsTarget SbTarget;
typedef VipsArrayDouble SbInk;

static inline void
sb_ink_unref (SbInk *ink)
{
  vips_area_unref (VIPS_AREA (ink));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbImage, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbRegion, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbStream, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbTarget, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbInk, sb_ink_unref)
