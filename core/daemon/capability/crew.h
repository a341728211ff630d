/* SPDX-License-Identifier: MIT */

/* The capability sandboxes of one run, and the calls that wait for them.
 *
 * A sandbox takes one call at a time. So a crash fails one call, cancelling is
 * killing, and a plugin need not be thread-safe. Calls in parallel get several. */

#pragma once

#include "daemon/capability/job.h"

typedef struct SbCrew SbCrew;

SbCrew *sb_crew_new (void);

/* Fails the jobs that are left, and destroys the sandboxes. */
void sb_crew_free (SbCrew *crew);

/* The bytes that the run and its plugins pass to each other. */
SbParcels *sb_crew_get_parcels (SbCrew *crew);

void sb_crew_add (SbCrew *crew, SbJob *job);

/* A job that has a sandbox gives it up here; unless @is_reusable, it is destroyed. */
void sb_crew_release (SbCrew *crew, SbJob *job, gboolean is_reusable);

/* For a job that has ended. */
void sb_crew_remove (SbCrew *crew, SbJob *job);
