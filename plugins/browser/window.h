/* SPDX-License-Identifier: MIT */

/* browser.sign-in: a Chromium that the user sees and drives. No script is attached to it. */

#pragma once

#include "common/host.h"

/* Ends @call with the items of the session, once the last window is closed. */
gboolean sb_window_open (sunaba_call *call, guint16 socks_port, GError **error);
