/* SPDX-License-Identifier: MIT */

/* For persistSession, Chromium's protocol passes through here on its way to the script.
 *
 * The cookies are watched from outside the script, which may spin or be killed at any time. No
 * message goes on to it before the cookies of that moment are stored, and the script has been sent
 * the event Sunaba.cookies {cookies, failure}, if they have changed. */

#pragma once

#include "common/host.h"

/* Takes the script's two sockets, and puts those for Chromium in their place. */
gboolean sb_relay_insert (int *commands, int *replies, GError **error);

/* Takes the present cookies for the stored ones, and from then on stores each change. */
void sb_relay_keep_cookies (sunaba_call *call);
