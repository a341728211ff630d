/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/json.h"

/* The texts for the @params of notify.show. Sunaba's own are in the user's language. */
void sb_word_notification (SbJson params, char **summary, char **body);
