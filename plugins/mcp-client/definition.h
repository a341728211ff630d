/* SPDX-License-Identifier: MIT */

/* What the user says a server is. The vault keeps it as the member "server" of an account's secret:
 *
 *   {program, args, env, secrets, folder, umask}   for stdio. secrets names some of env
 *   {url, headers}                                 for HTTP
 */

#pragma once

#include "base/mask.h"

/* Counted. */
typedef struct
{
  char *name;
  char *text;
  char *url;          /* NULL for stdio */
  gboolean has_login; /* which the accounts plugin keeps */
  SbMask *mask;       /* its secrets, and the tokens that it has been sent */
} SbDefinition;

/* Checks what the schema of mcp-client.add does not. */
gboolean sb_definition_check (SbJson server, GError **error);

SbDefinition *sb_definition_new (const char *name, SbJson server, gboolean has_login);
SbDefinition *sb_definition_ref (SbDefinition *definition);
void sb_definition_unref (SbDefinition *definition);

SbJson sb_definition_get (const SbDefinition *definition, const char *key);

/* What may be stored unencrypted, and listed. */
char *sb_definition_write_details (const SbDefinition *definition);
char *sb_definition_write_hosts (const SbDefinition *definition);

/* A copy of the server's own words, without its secrets. They may be any bytes. */
char *sb_definition_mask (const SbDefinition *definition, const char *text, gsize length);

/* The same, cut to a length that suits a message. */
char *sb_definition_quote (const SbDefinition *definition, const char *text, gsize length);

/* Whether a variable, an option or a field of this name holds a secret. */
gboolean sb_is_name_of_secret (const char *name);

/* Its name in the vault. */
char *sb_get_account_name (const char *server);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbDefinition, sb_definition_unref)
