/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/media/container.h"

/* An element that reads @container, which it borrows. It leaves the descriptor's position
 * alone, so several pipelines can read one input at once. */
GstElement *sb_file_source_new (const SbContainer *container);
