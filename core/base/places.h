/* SPDX-License-Identifier: MIT */

/* Where the user's data and Sunaba's own parts are. */

#pragma once

#include <glib.h>
#include <sys/un.h>

/* Whether SUNABA_HOME is set. */
gboolean sb_has_own_home (void);

char *sb_config_path (void);

/* @name in the session's runtime folder, also where an MCP client has dropped its variable. */
char *sb_runtime_path (const char *name);

/* @name in the data folder, or with NULL, the folder. */
char *sb_data_path (const char *name);

/* Makes the data folder if needed, and opens it. Returns -1 on failure. */
int sb_open_data_folder (GError **error);

/* The address of the daemon's socket, valid while @data_folder_fd is open.
 *
 * The socket is in the data folder, not in XDG_RUNTIME_DIR, because MCP clients
 * drop that variable and would each get a daemon of their own. */
struct sockaddr_un sb_socket_address (int data_folder_fd);

/* One of the programs that users run. */
char *sb_program_path (const char *name);

/* Where the translations are. */
char *sb_locale_path (void);

/* One of the private parts: the worker, its image or the plugins. */
char *sb_part_path (const char *name);
