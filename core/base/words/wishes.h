/* SPDX-License-Identifier: MIT */

/* What a request for approval comes down to, for someone who reads no code. approval.h has the
 * members of @request. */

#pragma once

#include "base/json.h"

typedef const char *(*SbTranslateFunc) (const char *text);

/* Returns: (transfer full): a sentence for each thing that it asks, the weightiest first, and at
 * least one. @translate may be NULL. */
GStrv sb_approval_list_wishes (SbJson request, SbTranslateFunc translate);

/* The same for what approving allows from then on, which is often more. */
GStrv sb_approval_list_effects (SbJson request, SbTranslateFunc translate);

gboolean sb_approval_is_for_script (SbJson request);

/* A tool as the subject of a sentence. A name that could pass for Sunaba, or for a part of the
 * sentence, is put in quotes and called a tool's. */
char *sb_name_asking_tool (const char *name, SbTranslateFunc translate);
