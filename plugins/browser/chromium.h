/* SPDX-License-Identifier: MIT */

/* The Chromium process. The sandbox ends with it. */

#pragma once

#include "common/host.h"

/* Hands the sockets of its protocol to @call's caller. */
gboolean sb_chromium_start (sunaba_call *call, guint16 socks_port, GError **error);
