/* SPDX-License-Identifier: MIT */

/* What can be told of a tool's encrypted values without the key. See trust/vault.h. */

#pragma once

#include "daemon/store/store.h"

#define SB_SPACE_SETTINGS "settings"
#define SB_SPACE_SECRETS "secrets"
#define SB_SPACE_SESSION "session" /* one entry, {session}, for persistSession */

GStrv sb_sealed_list_keys (SbStore *store, const char *tool, const char *space, GError **error);

/* Makes secrets of the stored settings that @metadata now marks. None ever stops being one. */
gboolean sb_sealed_mark_secrets (SbStore *store, const char *tool, SbJson metadata, GError **error);

/* The required settings that have no value. @tool may be NULL. */
GStrv sb_sealed_list_missing (SbStore *store, const char *tool, SbJson schema, GError **error);
