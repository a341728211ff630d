/* SPDX-License-Identifier: MIT */

/* Chromium's only way out: a SOCKS 5 server that asks the network plugin for each connection. */

#pragma once

#include "common/host.h"

/* Returns the port, on the sandbox's own loopback, or 0. */
guint16 sb_socks_listen (GError **error);

/* browser.hold and browser.release. In between, new connections wait to be accepted. */
void sb_socks_hold (sunaba_call *call, gboolean holds);

/* browser.explain. SOCKS cannot tell Chromium why a connection failed. */
void sb_socks_explain (sunaba_call *call);
