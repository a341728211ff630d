/* SPDX-License-Identifier: MIT */

/* Tells the services of something that concerns them all. Each that has a method with the role
 * hears:
 *
 *   start          as the daemon starts, and after a key of such a plugin is set. It loads
 *                  the plugin, unless the method's "whenSet" names a key that is not set. While
 *                  the configuration has a mistake, only methods without "whenSet" hear it, and it
 *                  comes again once that is mended
 *   stop           as the daemon ends. The plugin ends the calls that it has made
 *   tools-changed  {name, removed, shelf?}. With a shelf, the plugin puts aside what it has for a
 *                  removed tool under that name, and otherwise brings that back. See uninstall.h
 *   shelf-deleted  {shelf} */

#pragma once

#include "daemon/loader/plugins.h"

/* @results is an object with the members of all results. @error is the first, or NULL. */
typedef void (*SbBroadcastFunc) (SbJson results, const GError *error, gpointer user_data);

/* @func may be NULL, and may run before this returns. */
void sb_broadcast (SbPlugins *plugins, const char *role, SbJson params, SbBroadcastFunc func,
                   gpointer user_data);
