/* SPDX-License-Identifier: MIT */

/* What the user says an account is. The core stores it as hosts, and as details:
 *
 *   kind     "bearer", "header", "query", "basic", "oauth" or "browser"
 *   header, query or user
 *   browser  the address at which the user signs in
 *   oauth    {clientId, scope?, redirectPort?}, with {authorizeUrl, tokenUrl}, an issuer, or both
 *
 * The oauth of an MCP server also has its resource, and what discovery.c has learnt of the issuer.
 */

#pragma once

#include "base/json.h"

/* Both check the parameters of accounts.add, and give JSON. */
char *sb_definition_read_hosts (SbJson params, GError **error);
char *sb_definition_read_details (SbJson params, GError **error);

/* Gives the secret to store, {key}, for an account that is not OAuth. */
char *sb_definition_read_key (SbJson details, SbJson key, GError **error);
