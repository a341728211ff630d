/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/source.h"

/* Sets the format, and what a foreign one is. Fails for a container that is damaged. */
gboolean sb_source_identify (SbSource *source, GError **error);
