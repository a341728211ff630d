/* SPDX-License-Identifier: MIT */

/* What an account's requests are signed with. The accounts plugin gives it, and it is kept for one
 * run's next requests, for a moment: a removed account or a locked keyring soon takes effect. */

#pragma once

#include <gio/gio.h>

#include "base/mask.h"
#include "network/message.h"

typedef struct
{
  char *header; /* one of these two is set */
  char *parameter;
  char *value;
  gboolean is_renewable;
  SbMask *mask;
} SbCredential;

/* Returns: (transfer full) (nullable): the one that is kept. */
SbCredential *sb_credential_find (const char *task_id, const char *account);

/* @hosts are the account's as the run knows them, and must live until @callback. @rejected, which
 * may be NULL, is one that a host has answered with 401. */
void sb_credential_fetch (const char *task_id, const char *account, SbJson hosts,
                          const SbCredential *rejected, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer user_data);
SbCredential *sb_credential_fetch_finish (GAsyncResult *result, GError **error);
void sb_credential_unref (SbCredential *credential);

/* Has it replaced for the next request, and waits for nothing. */
void sb_credential_reject (const char *task_id, const char *account, const SbCredential *rejected);

/* Puts it in the place of whatever the tool put there. */
void sb_credential_sign (const SbCredential *credential, SbTarget *target, SbHttpMessage *message);

void sb_credentials_drop_all (void);
