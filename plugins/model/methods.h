/* SPDX-License-Identifier: MIT */

#pragma once

#include "model/provider.h"

typedef gboolean SbModelMethod (SbClient *client, GError **error);

SbModelMethod sb_model_generate_text, sb_model_generate_image, sb_model_generate_video,
    sb_model_transcribe, sb_model_embed;
