/* SPDX-License-Identifier: MIT */

/* A capability's section of the guide, which is also its reference page. */

#pragma once

#include "base/json.h"

/* Markdown. @manifest is a completed one; @guide is the plugin's own text, or NULL. */
char *sb_reference_write (SbJson manifest, const char *conventions, const char *guide);
