/* SPDX-License-Identifier: MIT */

/* A server as the user describes it, on the command line, in the window or in an assistant's
 * configuration. */

#pragma once

#include "base/json-writer.h"

typedef struct
{
  char *name;
  GPtrArray *command; /* with its arguments. Empty for a remote server */
  char *folder;       /* NULL for the current one */
  GHashTable *env;
  GPtrArray *secrets; /* the names of some of env */
  char *url;
  GHashTable *headers;
  GString *oauth; /* an object that is still open, or NULL unless the user must sign in */
  gboolean allows_writes;
} SbDraft;

SbDraft *sb_draft_new (const char *name);
void sb_draft_free (SbDraft *draft);

/* The parameters of mcp-client.add. Fails if the program or its folder cannot be found. */
char *sb_draft_write_addition (const SbDraft *draft, gboolean check_only, GError **error);

/* Those of mcp-client.renew. */
char *sb_draft_write_renewal (const SbDraft *draft);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbDraft, sb_draft_free)
