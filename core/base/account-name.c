/* SPDX-License-Identifier: MIT */

#include "base/account-name.h"

#include <string.h>

gboolean
sb_account_is_server (const char *name)
{
  return g_str_has_prefix (name, SB_SERVER_PREFIX);
}

const char *
sb_account_get_kind (const char *name)
{
  return sb_account_is_server (name) ? "server" : "account";
}

const char *
sb_account_get_plain_name (const char *name)
{
  return sb_account_is_server (name) ? name + strlen (SB_SERVER_PREFIX) : name;
}

char *
sb_account_of_tool (const char *tool)
{
  const char *slash = strchr (tool, '/');

  return slash != NULL ? g_strdup_printf (SB_SERVER_PREFIX "%.*s", (int) (slash - tool), tool)
                       : NULL;
}

char *
sb_accounts_put_in_words (const char *names)
{
  GString *words = g_string_new (names);
  const char *last = strrchr (words->str, ',');
  gssize at = last != NULL ? last - words->str : 0;

  if (last != NULL)
    g_string_insert (g_string_erase (words, at, 1), at, " and");
  g_string_replace (words, SB_SERVER_PREFIX, "the server ", 0);
  return g_string_free (words, FALSE);
}
