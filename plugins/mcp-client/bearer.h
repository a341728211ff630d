/* SPDX-License-Identifier: MIT */

/* The token of a server that the user has signed in to. The accounts plugin gives and refreshes it.
 * It is kept here for as long as it is good, so that a call costs no work in the vault. */

#pragma once

#include "mcp-client/definition.h"

typedef struct SbBearer SbBearer;

/* @error is NULL if there is a token now. */
typedef void (*SbBearerFunc) (const GError *error, gpointer user_data);

/* Borrows @definition, and adds each token to its mask. */
SbBearer *sb_bearer_new (SbDefinition *definition, SbBearerFunc func, gpointer user_data);
void sb_bearer_free (SbBearer *bearer);

/* The value for the Authorization header, or NULL if one must be fetched. */
const char *sb_bearer_get (SbBearer *bearer);

/* Does nothing if that is under way. */
void sb_bearer_fetch (SbBearer *bearer);

/* The server has answered @value with 401. Returns whether another can be had. */
gboolean sb_bearer_reject (SbBearer *bearer, const char *value);
