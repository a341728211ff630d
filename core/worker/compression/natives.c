/* SPDX-License-Identifier: MIT */

#include "worker/natives.h"

const SbNative sb_compression_natives[] = {
  { NULL, NULL, NULL },
};
