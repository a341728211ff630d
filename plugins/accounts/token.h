/* SPDX-License-Identifier: MIT */

/* The token endpoint of RFC 6749. An OAuth account's secret is JSON:
 *
 *   accessToken, refreshToken?, clientSecret?
 *   expiresMs?, refreshMs?   when it ends, and when to refresh it, since 1970
 *   formerToken?             the access token before this one, which may still be good
 *   server?                  for an MCP server, what the mcp-client plugin keeps */

#pragma once

#include <gio/gio.h>

#include "base/json.h"

/* Either @secret, the new one, or @error is set. @is_final: the server has ended the login. */
typedef void (*SbTokenFunc) (SbJson secret, const GError *error, gboolean is_final,
                             gpointer user_data);

/* Appends to a query, or to a form. A NULL @value adds nothing. */
void sb_form_add (GString *form, const char *name, const char *value);

/* Takes @form, which holds the grant. @oauth is that of the account's details. What the answer
 * lacks is kept from @secret. */
void sb_token_request (SbJson oauth, SbJson secret, GString *form, GCancellable *cancellable,
                       SbTokenFunc func, gpointer user_data);

/* The address that the user gave, which alone may be private. */
char *sb_oauth_get_own_url (SbJson oauth);

/* An authorization server's own words, fit for a message. Either may be NULL. */
char *sb_oauth_describe_error (const char *code, const char *description);
