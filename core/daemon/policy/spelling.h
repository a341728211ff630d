/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* Whether someone who wrote @written most likely meant the identifier @known. */
gboolean sb_is_near_miss (const char *written, const char *known);
