/* SPDX-License-Identifier: MIT */

/* Reads TOML, with toml++. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns NULL on failure, and sets @problem. */
char *sb_toml_to_json (const char *text, char **problem);

G_END_DECLS
