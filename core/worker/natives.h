/* SPDX-License-Identifier: MIT */

#pragma once

#include "worker/engine.h"

/* js/runtime/native.js describes each of them. */
extern const SbNative sb_natives[];
