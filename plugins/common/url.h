/* SPDX-License-Identifier: MIT */

/* Where a key or a login may be sent. */

#pragma once

#include <glib.h>

/* Returns NULL unless @url is http or https, with a host, and without a user or a fragment. */
GUri *sb_url_parse (const char *url);

/* The host and the port of such a URL, as a pattern. */
char *sb_url_to_pattern (const char *url);

/* Its scheme, host and port. */
char *sb_url_get_origin (const char *url);

/* Whether a login may pass through @url: it is https, or stays on the user's machine or network.
 * @what names it in the error. */
gboolean sb_check_login_url (const char *what, const char *url, GError **error);

/* Whether @text is spelled as the name of a header is. */
gboolean sb_is_header_name (const char *text);

/* Whether the header @name can carry a key. */
gboolean sb_check_key_header (const char *name, GError **error);
