/* SPDX-License-Identifier: MIT */

/* A server as the user describes it, on the command line or in an assistant's configuration. */

#pragma once

#include "cli/cli.h"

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
} SbDraft;

SbDraft *sb_draft_new (const char *name);
void sb_draft_free (SbDraft *draft);

/* Whether mcp-client.add would take it. */
gboolean sb_draft_check (SbCli *cli, const SbDraft *draft, GError **error);

/* These tell the user what came of it. They return the method's result. */
char *sb_draft_add (SbCli *cli, const SbDraft *draft, GError **error);
char *sb_draft_renew (SbCli *cli, const SbDraft *draft, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbDraft, sb_draft_free)
