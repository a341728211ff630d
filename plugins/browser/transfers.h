/* SPDX-License-Identifier: MIT */

/* Chromium reads uploads and writes downloads itself, in its own /tmp. The
 * script carries them to and from the tool's files, under the tool's permissions. */

#pragma once

#include "common/host.h"

void sb_upload_append (sunaba_call *call, const sunaba_message *params);
void sb_download_take (sunaba_call *call);
