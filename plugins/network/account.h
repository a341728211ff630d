/* SPDX-License-Identifier: MIT */

/* Whether a run may do what it is about to at one of its accounts' hosts. The core decides, and
 * asks the user if need be. */

#pragma once

#include <gio/gio.h>

#include "common/host.h"
#include "network/message.h"

/* Whether a server may take @message for more than a read. */
gboolean sb_account_is_write (const SbHttpMessage *message, const SbTarget *target);

/* The "hosts" of @account, or what its user "approves". Unless that is "all", a read needs no
 * sb_account_admit(). */
SbJson sb_account_get_term (SbJson permissions, const char *account, const char *key);

/* A NULL @message stands for a socket. That counts as a write: on it, the tool could send what it
 * has read to the same host, with a login of somebody else's. */
void sb_account_admit (sunaba_call *call, const char *account, const SbTarget *target,
                       const SbHttpMessage *message, GAsyncReadyCallback callback,
                       gpointer user_data);
gboolean sb_account_admit_finish (GAsyncResult *result, GError **error);

/* Puts what only the user can mend into the receipt, since SDKs report it as a connection error. */
void sb_account_note_failure (sunaba_call *call, const GError *error);
