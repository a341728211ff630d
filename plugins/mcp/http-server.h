/* SPDX-License-Identifier: MIT */

/* The HTTP port: who may speak to it. */

#pragma once

#include <glib.h>

/* Opens, moves or closes the port, as the configuration now says. */
gboolean sb_http_update (GError **error);

/* The connections stay until the main loop is next idle, so that their last replies are written. */
void sb_http_stop (void);

/* Return: (nullable): while the port is open. */
char *sb_http_get_url (void);
const char *sb_http_get_token_path (void);
