/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* GdkPixbuf's loaders make do with half a file. @type is one of theirs. */
gboolean sb_image_has_end (GBytes *bytes, const char *type);
