/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/capability.h"
#include "common/picture/libvips.h"

/* A new output of the call, for libvips to save to. Freeing it closes the output. */
VipsTarget *sb_target_new (SbJob *job, const char *name);
