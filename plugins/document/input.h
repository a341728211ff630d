/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/source.h"

/* Opens the option `input`, or the `attachment` of that mail. It must be readable. */
SbSource *sb_source_open_input (SbJob *job, GError **error);
