/* SPDX-License-Identifier: MIT */

#include "worker/natives.h"

const SbNative sb_crypto_natives[] = {
  { NULL, NULL, NULL },
};
