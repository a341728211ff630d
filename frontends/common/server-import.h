/* SPDX-License-Identifier: MIT */

/* The servers in an assistant's configuration, but for Sunaba itself. */

#pragma once

#include "common/assistants.h"
#include "common/server-entry.h"

typedef struct
{
  char *key;  /* in the configuration */
  char *name; /* in Sunaba */
  SbJson entry;
  gboolean is_disabled;
  gboolean is_added;
  gboolean is_chosen; /* for the caller to set */
} SbCandidate;

typedef struct
{
  const SbAssistant *assistant;
  char *file;         /* as JSON */
  GArray *candidates; /* of SbCandidate */
} SbImport;

/* @added is the array of mcp-client.list. Fails with SB_ERROR_NOT_FOUND if there is no file. */
SbImport *sb_import_new (const SbAssistant *assistant, SbJson added, GError **error);
void sb_import_free (SbImport *import);

/* By either of its names. NULL if there is none. */
SbCandidate *sb_import_find (SbImport *import, const char *name);

SbDraft *sb_import_read (const SbImport *import, const SbCandidate *candidate, SbInputFunc ask,
                         gpointer user_data, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbImport, sb_import_free)
