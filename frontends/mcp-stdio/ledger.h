/* SPDX-License-Identifier: MIT */

/* What an MCP client's session needs in order to outlive a daemon: the requests
 * that are open, and those that set the session up. */

#pragma once

#include <glib.h>

typedef struct SbLedger SbLedger;

/* It appends whole lines to the two queues, which it borrows. */
SbLedger *sb_ledger_new (GString *to_daemon, GString *to_client);
void sb_ledger_free (SbLedger *ledger);

/* Each takes one line, without its line break, and passes it on. */
void sb_ledger_from_client (SbLedger *ledger, const char *line, gsize length);
void sb_ledger_from_daemon (SbLedger *ledger, const char *line, gsize length);

/* The daemon is gone, without having read the last @unread_bytes that were queued
 * for it, and the queue has been emptied. Queues those requests once more, and
 * answers the other open ones with an error that gives @reason. */
void sb_ledger_on_daemon_gone (SbLedger *ledger, gsize unread_bytes, const GError *reason);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbLedger, sb_ledger_free)
