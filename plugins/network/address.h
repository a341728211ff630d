/* SPDX-License-Identifier: MIT */

#pragma once

#include <gio/gio.h>

/* Whether @address is somewhere on the internet, as opposed to this machine,
 * its local networks, or a range with a special meaning. */
gboolean sb_address_is_public (GInetAddress *address);
