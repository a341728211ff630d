/* SPDX-License-Identifier: MIT */

/* Script workers that are started before they are needed. None ever comes back. */

#pragma once

#include "sandbox/worker.h"

typedef struct SbPool SbPool;

/* Takes @launcher. */
SbPool *sb_pool_new (SbLauncher *launcher);
void sb_pool_free (SbPool *pool);

/* Returns: (transfer full): a worker that has run nothing. It may still be
 * starting. Set its handlers before returning to the main loop. */
SbWorker *sb_pool_take (SbPool *pool, GError **error);
