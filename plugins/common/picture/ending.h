/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/picture/formats.h"

/* Whether the file stops before its structure does. This decodes nothing, and so it sees no damage
 * in between. */
gboolean sb_is_truncated (VipsSource *source, const SbFormat *format);
