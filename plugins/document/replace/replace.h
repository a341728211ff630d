/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/capability.h"

gboolean sb_method_replace_text (SbJob *job, GError **error);
