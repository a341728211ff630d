/* SPDX-License-Identifier: MIT */

/* Cookies whose values are not UTF-8, as from a site in Shift_JIS or Latin-1. Chromium's list of
 * cookies drops bytes of them. Only the headers of a response show them all. */

#pragma once

#include "base/json.h"

/* Takes any message of Chromium's. */
void sb_raw_cookies_note (const char *message);

/* Returns @cookies, where each of that kind has "raw": the bytes of its NAME=VALUE, in Base64. */
char *sb_raw_cookies_complete (SbJson cookies);
