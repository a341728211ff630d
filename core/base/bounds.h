/* SPDX-License-Identifier: MIT */

/* The fixed limits. docs/tools.md lists them for users. */

#pragma once

#include <glib.h>

#define SB_KIB ((gsize) 1024)
#define SB_MIB (1024 * SB_KIB)

#define SB_MAX_SOURCE_BYTES (4 * SB_MIB)
#define SB_MAX_METADATA_BYTES (256 * SB_KIB)
#define SB_MAX_PAYLOAD_BYTES (64 * SB_MIB)
#define SB_MAX_SESSION_BYTES (2 * SB_MIB)
#define SB_MAX_JSON_DEPTH 256
#define SB_MAX_FRAME_DATA_BYTES SB_MIB

/* A frame is a payload in an envelope. Beside the arguments it may hold a
 * source, which escaping can make six times as long, and console output. */
#define SB_MAX_FRAME_BYTES (SB_MAX_PAYLOAD_BYTES + 8 * SB_MAX_SOURCE_BYTES)
#define SB_MAX_FRAME_DEPTH (SB_MAX_JSON_DEPTH + 16)
