/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* Clients write the id before the parameters or after them, so it is this near to one end. */
#define SB_EDGE_BYTES 256

/* Returns: (nullable): the id, as JSON, of a message that cannot be parsed. */
char *sb_recover_id (const char *text, gsize length);
