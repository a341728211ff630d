/* SPDX-License-Identifier: MIT */

/* The stored session, as common/browser-session.h has it. Runs at once may share one. Each stores
 * only what it has changed, so that it cannot undo what another has stored meanwhile. */

#pragma once

#include "common/host.h"

/* With @hosts, which must stay valid, only the items for them are stored. */
void sb_jar_init (GStrv hosts);

/* @session is the text of the stored one, or NULL. */
void sb_jar_note_stored (const char *session);

/* @failure is NULL on success. */
typedef void (*SbStoredFunc) (const sunaba_error *failure);

/* @items are all that the browser has now; the first time, those that it was given. @func runs
 * once, maybe before this returns, and only then may this be called again. */
void sb_jar_update (SbJson items, SbStoredFunc func);

/* The SHA-256 of the stored session, as far as that is known. NULL for none. */
const char *sb_jar_get_digest (void);

/* If storage was dropped to make the session fit, adds words for that to an open array. */
void sb_jar_write_left_out (GString *out);
