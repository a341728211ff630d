/* SPDX-License-Identifier: MIT */

#pragma once

#include <gst/gst.h>

#include "sunaba-plugin.h"

/* An element that writes to @output, which it borrows. A muxer can go back to its header. */
GstElement *sb_output_sink_new (sunaba_output *output);
