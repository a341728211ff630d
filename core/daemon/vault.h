/* SPDX-License-Identifier: MIT */

/* A tool's encrypted values: the settings that the user enters, and what the
 * tool keeps in tool.secrets. The core stores them; the plugin that has the
 * roles "seal" and "unseal" holds the key. */

#pragma once

#include "daemon/daemon.h"

#define SB_SPACE_SETTINGS "settings"
#define SB_SPACE_SECRETS "secrets"
#define SB_SPACE_SESSION "session" /* one entry, {session}, for persistSession */

/* Jobs are done one at a time, in the order in which they were started. */
typedef struct SbVaultJob SbVaultJob;

/* For a read, @entries is [{space, key, secret, value}]. Runs from the main loop. */
typedef void (*SbVaultFunc) (SbJson entries, const GError *error, gpointer user_data);

SbVaultJob *sb_vault_read (SbDaemon *daemon, const char *tool, SbVaultFunc func,
                           gpointer user_data);

/* An absent @value removes the entry, which needs no key. */
SbVaultJob *sb_vault_write (SbDaemon *daemon, const char *tool, const char *space, const char *key,
                            gboolean is_secret, SbJson value, SbVaultFunc func, gpointer user_data);

/* The job's function will not run. */
void sb_vault_job_forget (SbVaultJob *job);

/* Fails the jobs of a tool that is being uninstalled. */
void sb_vault_cancel_jobs (SbDaemon *daemon, const char *tool);

/* The rest need no key. */

typedef enum
{
  SB_VAULT_EMPTY,
  SB_VAULT_HAS_SETTINGS,
  SB_VAULT_HAS_SECRETS,
} SbVaultContent;

/* What @tool has, or is about to have, apart from the setting @except, which may be NULL. */
gboolean sb_vault_survey (SbDaemon *daemon, const char *tool, const char *except,
                          SbVaultContent *content, GError **error);

GStrv sb_vault_list_keys (SbStore *store, const char *tool, const char *space, GError **error);

/* Whether the schema of a setting has a password anywhere in it, or may have, by a $ref. */
gboolean sb_vault_is_secret (SbJson property);

/* Whether the settingsSchema @schema requires @key, and has no default for it. */
gboolean sb_vault_is_required (SbJson schema, const char *key);

/* Makes secrets of the stored settings that @metadata now marks. None ever stops being one. */
gboolean sb_vault_mark_secrets (SbStore *store, const char *tool, SbJson metadata, GError **error);

/* The required settings that have no value. @tool may be NULL. */
GStrv sb_vault_list_missing (SbStore *store, const char *tool, SbJson metadata, GError **error);

/* Adds "witness", any stored value, if there is one. By it the plugin knows
 * that a key must exist already, and whether it has the right one. */
gboolean sb_vault_add_witness (SbStore *store, GString *params, GError **error);
