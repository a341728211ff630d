/* SPDX-License-Identifier: MIT */

/* For persistSession or a login, Chromium's protocol passes through here on its way to the script.
 *
 * The session is watched from outside the script, which may spin or be killed at any time. No
 * message goes on to it before the cookies of that moment are stored. When anything has changed,
 * the script first gets the event Sunaba.session {items, leftOut, stored, failure}: what the
 * browser has, what of that is not kept, and the digest of the stored session. */

#pragma once

#include "common/host.h"

/* Takes the script's two sockets, and puts those for Chromium in their place. @call is that of
 * browser.start, and @session the stored one, which may be absent. */
gboolean sb_relay_insert (sunaba_call *call, SbJson session, int *commands, int *replies,
                          GError **error);

/* Takes what the browser has now for the stored session, and from then on stores each change. */
void sb_relay_keep (sunaba_call *call);

/* browser.flush */
void sb_relay_flush (sunaba_call *call);
