/* SPDX-License-Identifier: MIT */

/* Whether a run would find the network that it needs. */

#pragma once

#include "base/json.h"

/* Whether one of @domains, a tool's hosts, is out on the internet while the machine has
 * no route there. Once this has had to look, @changed runs whenever the routes change. */
gboolean sb_connectivity_is_missing (SbJson domains, void (*changed) (void));

/* Behind a proxy, a machine may be online with no such route. */
gboolean sb_connectivity_is_uncertain (void);

void sb_connectivity_stop (void);
