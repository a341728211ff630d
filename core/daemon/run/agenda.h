/* SPDX-License-Identifier: MIT */

/* The one list of what waits for the user. Each item has an id, a kind and since, and may have the
 * taskId of the run that was held up. name is the tool's, and is absent for a one-off script,
 * unless this says otherwise:
 *
 *   approval   the members of base/words/approval.h, without the sources. name is what to approve
 *   question   those of base/words/question.h. isPrompted if a client has put it to the user.
 *              One that the daemon's end has cut off has isCutOff, and no token
 *   settings   missingSettings
 *   account    name is that of an account that does not exist, or with isServer, of a server.
 *              tool is the one that wanted it
 *   login      the same for one whose login has lapsed
 *   rehearsal  counts, as in its receipt */

#pragma once

#include "daemon/run/run.h"

/* Adds the items to an open array: questions first, rehearsals last, and otherwise the newest
 * first. It forgets the notes whose cause has gone.
 * @expiry_ms is when the first item will go by itself, or 0. */
gboolean sb_agenda_write (SbRunner *runner, GString *out, gint64 *expiry_ms, GError **error);

/* Takes an item off the list, until a run is held up by the same again. */
gboolean sb_agenda_dismiss (SbRunner *runner, const char *id, GError **error);
