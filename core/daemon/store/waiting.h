/* SPDX-License-Identifier: MIT */

/* Notes of what waits for the user, apart from approvals. A note says only that something once
 * held up a run: api/waiting.c finds out whether it still does.
 *
 * A note is made as a run fails or stands still, so one that cannot be stored is only logged. */

#pragma once

#include "daemon/bus/bus.h"
#include "daemon/store/store.h"

#define SB_WAITS_APPROVAL "approval"
#define SB_WAITS_QUESTION "question"
#define SB_WAITS_SETTINGS "settings"
#define SB_WAITS_ACCOUNT "account"
#define SB_WAITS_LOGIN "login"
#define SB_WAITS_REHEARSAL "rehearsal"

/* Borrows its strings. The last three may be NULL. */
typedef struct
{
  const char *kind;
  const char *key; /* a note replaces the one of the same kind and key */
  const char *tool;
  const char *task;   /* the outermost */
  const char *detail; /* an account's name, or JSON, as the kind has it */
} SbNote;

void sb_waiting_note (SbStore *store, SbBus *bus, const SbNote *note);

/* Notes @account, or a server, if it does not exist or its login has lapsed. */
void sb_waiting_note_account (SbStore *store, SbBus *bus, const char *account, const char *tool,
                              const char *task);

gboolean sb_waiting_forget (SbStore *store, const char *kind, const char *key, GError **error);

/* Sets @kind to SB_WAITS_ACCOUNT or SB_WAITS_LOGIN, or to NULL if @account can be used. */
gboolean sb_waiting_find_trouble (SbStore *store, const char *account, const char **kind,
                                  GError **error);
