/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/message.h"

/* Answers a call of network.request. */
void sb_request_start (sunaba_call *call, SbJson params);
