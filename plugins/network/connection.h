/* SPDX-License-Identifier: MIT */

/* network.connect: a TCP connection for a plugin that speaks HTTP and TLS itself. */

#pragma once

#include "common/host.h"

void sb_connection_start (sunaba_call *call, SbJson params);
