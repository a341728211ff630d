/* SPDX-License-Identifier: MIT */

/* Script workers that are started before they are needed. No process ever serves a second session.
 *
 * Starting a sandbox takes longer than a short run. So a source that is run faster than the pool
 * can refill gets parents, which fork its workers. A parent has one child at a time, and serves
 * that one source, since its children share an address layout. It is dropped after any run that did
 * not end well, and after a moment without work. */

#pragma once

#include "sandbox/worker.h"

typedef struct SbPool SbPool;

SbPool *sb_pool_new (const char *program, const char *image);
void sb_pool_free (SbPool *pool);

/* Returns: a worker that has run nothing. It may still be starting. Set its handlers before
 * returning to the main loop. @source is the one script that it will run, or NULL if that is not
 * known. */
SbWorker *sb_pool_take (SbPool *pool, GBytes *source, GError **error);

/* Kills @worker's process. */
void sb_pool_release (SbPool *pool, SbWorker *worker, gboolean has_ended_well);
