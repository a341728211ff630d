/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* The MCP result that stands for @error, as JSON. */
GString *sb_error_to_result (const GError *error);
