/* SPDX-License-Identifier: MIT */

/* Signs the user in: the authorization code flow of RFC 6749, with the PKCE of RFC 7636. */

#pragma once

#include "common/host.h"

/* Gives the parameters of the vault's method that stores the outcome. @oauth now has its addresses.
 */
typedef char *(*SbLoginFunc) (SbJson params, SbJson oauth, SbJson secret);

/* Emits "open" on @call, with the url for the user's browser. Calls @method with what @func makes
 * of @params, those of @call, and then ends @call. @client_secret may be absent. */
void sb_login (sunaba_call *call, SbJson params, SbJson oauth, SbJson client_secret,
               const char *method, SbLoginFunc func);
