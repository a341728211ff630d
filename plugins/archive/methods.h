/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/capability.h"

#define SB_MAX_ENTRIES 1000000
#define SB_MAX_ENTRIES_TEXT "1,000,000"

gboolean sb_archive_compress (SbJob *job, GError **error);
gboolean sb_archive_extract (SbJob *job, GError **error);
gboolean sb_archive_list (SbJob *job, GError **error);
