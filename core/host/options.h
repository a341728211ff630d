/* SPDX-License-Identifier: MIT */

/* The syntax of options that all capabilities share. */

#pragma once

#include "base/json.h"

/* Returns @options as the plugin gets them: times in seconds, pages as ranges, and the output's
 * format by its name. @schema describes them; where it is absent, nothing changes. */
char *sb_options_read (SbJson schema, SbJson options, GError **error);
