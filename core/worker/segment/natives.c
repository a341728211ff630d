/* SPDX-License-Identifier: MIT */

#include "worker/natives.h"

const SbNative sb_segment_natives[] = {
  { NULL, NULL, NULL },
};
