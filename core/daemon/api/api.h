/* SPDX-License-Identifier: MIT */

/* The core's own bus methods. manifest.json describes them. Each file here has a table of some,
 * and is handed the one part that they work on. */

#pragma once

#include "daemon/run/run.h"

typedef enum
{
  /* (part, call, params, out, error) answers at once: it adds members to @out, an open object. */
  SB_QUICK,

  /* The same, on the fiber. */
  SB_ON_FIBER,

  /* (part, call, params, error) ends @call itself, now or later, unless it fails. */
  SB_SLOW,
} SbMethodKind;

/* A table ends with a NULL name. A method that fails with SB_WAITING is started again later. */
typedef struct
{
  const char *name;
  SbMethodKind kind;
  GCallback func;
} SbMethod;

/* Puts the manifest's methods on the bus in their order, and its keys in the configuration. */
void sb_api_declare (SbBus *bus, SbConfig *config);

/* Returns: (transfer full): what the methods need while they are on the bus. */
gpointer sb_api_implement (SbBus *bus, const SbMethod *table, gpointer part);

/* For an SbTree. */
extern const SbMethod sb_api_files[], sb_api_locks[], sb_api_tree[], sb_api_blobs[],
    sb_api_returned[];

/* For an SbPlugins. */
extern const SbMethod sb_api_config[], sb_api_plugins[], sb_api_roles[], sb_api_window[];

/* For an SbVault, and for an SbTrust. */
extern const SbMethod sb_api_state[], sb_api_cookies[];
extern const SbMethod sb_api_approval[], sb_api_accounts[], sb_api_uses[];

/* For an SbRunner. */
extern const SbMethod sb_api_history[];
extern const SbMethod sb_api_runs[], sb_api_questions[], sb_api_tools[], sb_api_listing[],
    sb_api_calls[], sb_api_settings[], sb_api_standing[], sb_api_undo[], sb_api_survey[],
    sb_api_apply[], sb_api_unattended[];
