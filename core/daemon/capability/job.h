/* SPDX-License-Identifier: MIT */

/* One call of a capability's method, from the bus to the plugin and back. */

#pragma once

#include "daemon/capability/host.h"
#include "daemon/capability/parcels.h"

typedef struct SbJob SbJob;

/* An SbMethodFunc. */
void sb_job_start (SbCall *call, SbJson options, gpointer plugin);

/* The rest is for the crew. */

SbPlugin *sb_job_get_plugin (SbJob *job);
gboolean sb_job_gets_cache (SbJob *job);
void sb_job_invoke (SbJob *job, SbHost *host);
void sb_job_on_frame (SbJob *job, const SbFrame *frame);

/* These end the call, and free the job. */
void sb_job_fail (SbJob *job, const GError *error);
void sb_job_abandon (SbJob *job);
