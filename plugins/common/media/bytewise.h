/* SPDX-License-Identifier: MIT */

/* The build includes this first in each file here. On x86, GST_READ_UINT32_BE() and its like cast
 * a pointer that need not be aligned, which C leaves undefined. This has them go byte by byte, as
 * they do on ARM. */

#pragma once

#include <gst/gstconfig.h>

#undef GST_HAVE_UNALIGNED_ACCESS
#define GST_HAVE_UNALIGNED_ACCESS 0
