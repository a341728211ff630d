/* SPDX-License-Identifier: MIT */

/* A tool's encrypted values: the settings that the user enters, and what the
 * tool keeps in tool.secrets. The core stores them; the plugin that has the
 * roles "seal" and "unseal" holds the key. */

#pragma once

#include "daemon/bus/bus.h"
#include "daemon/store/sealed.h"

typedef struct
{
  SbStore *store;
  SbBus *bus;
  GQueue jobs;
} SbVault;

/* Jobs are done one at a time, in the order in which they were started. */
typedef struct SbVaultJob SbVaultJob;

/* For a read, @entries is [{space, key, secret, value}]. Runs from the main loop.
 * A job for a rehearsal has its task id, and any other has NULL. */
typedef void (*SbVaultFunc) (SbJson entries, const GError *error, gpointer user_data);

SbVaultJob *sb_vault_read (SbVault *vault, const char *tool, const char *rehearsal,
                           SbVaultFunc func, gpointer user_data);

/* An absent @value removes the entry, which needs no key. */
SbVaultJob *sb_vault_write (SbVault *vault, const char *tool, const char *rehearsal,
                            const char *space, const char *key, gboolean is_secret, SbJson value,
                            SbVaultFunc func, gpointer user_data);

/* For a value that is stored elsewhere, as an account's is. The listener gets {sealed}. */
gboolean sb_vault_seal (SbVault *vault, SbJson value, const sunaba_listener *listener,
                        gpointer user_data, GError **error);

/* @failure is that of the plugin with the key, or NULL. */
gboolean sb_vault_check_answer (const sunaba_error *failure, GError **error);

/* The job's function will not run. */
void sb_vault_job_forget (SbVaultJob *job);

/* Fails the jobs of a tool that is being uninstalled. */
void sb_vault_cancel_jobs (SbVault *vault, const char *tool);

/* The rest need no key. */

typedef enum
{
  SB_VAULT_EMPTY,
  SB_VAULT_HAS_SETTINGS,
  SB_VAULT_HAS_SECRETS,
} SbVaultContent;

/* What @tool has, or is about to have, apart from the setting @except, which may be NULL. */
gboolean sb_vault_survey (SbVault *vault, const char *tool, const char *except,
                          SbVaultContent *content, GError **error);

/* Calls the role "check-key", which tells whether the stored values can be read. */
gboolean sb_vault_check_key (SbVault *vault, const sunaba_listener *listener, gpointer user_data,
                             GError **error);
