/* SPDX-License-Identifier: MIT */

/* One of the user's MCP servers is kept as an account, under a name that no tool can put into
 * metadata.accounts. */

#pragma once

#include <glib.h>

#define SB_SERVER_PREFIX "server:"

gboolean sb_account_is_server (const char *name);

/* "account" or "server", which is also the command that manages it. */
const char *sb_account_get_kind (const char *name);

/* The name that the user gave it. */
const char *sb_account_get_plain_name (const char *name);

/* The account of the server in a name such as "tracker/search". NULL for an installed tool's name.
 */
char *sb_account_of_tool (const char *tool);

/* For a sentence, in which a server reads as "the server NAME". @names may be several, with commas
 * between them. */
char *sb_accounts_put_in_words (const char *names);
