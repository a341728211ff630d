/* SPDX-License-Identifier: MIT */

#pragma once

#include "worker/engine.h"

/* The tables of the other files, and all tables. The JavaScript that calls a
 * function describes it. */
extern const SbNative sb_bytes_natives[];
extern const SbNative sb_compression_natives[];
extern const SbNative sb_crypto_natives[];
extern const SbNative sb_segment_natives[];
extern const SbNative sb_sqlite_callback_natives[];
extern const SbNative sb_sqlite_connection_natives[];
extern const SbNative sb_sqlite_statement_natives[];
extern const SbNative sb_sqlite_transfer_natives[];
extern const SbNative *const sb_natives[];
