/* SPDX-License-Identifier: MIT */

#pragma once

#include "model/provider.h"

typedef gboolean SbModelMethod (SbClient *client, GError **error);

SbModelMethod sb_model_generate_text, sb_model_generate_image, sb_model_generate_video,
    sb_model_transcribe, sb_model_embed;

/* If the server of baseUrl only imitates the provider, turns @client to the server's own API. */
void sb_prefer_own_api (SbClient *client);

/* Makes the call a failure that still gives the tool its data and files. */
void sb_job_fail_partly (SbJob *job, const GError *error);
