/* SPDX-License-Identifier: MIT */

#include "common/recover-id.h"

#define ID_PATTERN "\"id\"\\s*:\\s*(-?(?:0|[1-9][0-9]*)|\"[ !#-[\\]-~]*\")\\s*"
#define PLAIN_MEMBER "\"(?:jsonrpc|method)\"\\s*:\\s*\"[^\"]*\"\\s*"

static char *
match_id (const char *pattern, const char *text, gsize length)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match_full (regex, text, (gssize) length, 0, 0, &match, NULL)
             ? g_match_info_fetch (match, 1)
             : NULL;
}

char *
sb_recover_id (const char *text, gsize length)
{
  gsize edge = MIN (length, SB_EDGE_BYTES);
  char *id = match_id ("^\\s*\\{\\s*(?:" PLAIN_MEMBER ",\\s*)*" ID_PATTERN ",", text, edge);

  if (id == NULL)
    id = match_id ("[}\"]\\s*,\\s*" ID_PATTERN "(?:,\\s*" PLAIN_MEMBER ")*\\}\\s*$",
                   text + length - edge, edge);

  return id;
}
