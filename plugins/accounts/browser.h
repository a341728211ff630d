/* SPDX-License-Identifier: MIT */

/* An account that is a browser's login. The browser plugin shows the window, and its session is
 * the account's secret: {id, session}. */

#pragma once

#include "common/host.h"

/* @url is a string. */
gboolean sb_browser_check_url (SbJson url, GError **error);

/* accounts.open-browser */
void sb_browser_open (sunaba_call *call, SbJson params);

/* The secret with those items of @login, a result of accounts.open-browser, that are for @hosts. */
char *sb_browser_make_secret (SbJson login, SbJson hosts, GError **error);
