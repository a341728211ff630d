/* SPDX-License-Identifier: MIT */

#include "mcp-client/http-failure.h"

#include "base/reason.h"
#include "mcp-client/headers.h"

static GError *
describe_unauthorized (const SbDefinition *definition)
{
  const char *problem = definition->has_login ? "no longer accepts the user's login"
                        : sb_json_count (sb_definition_get (definition, "headers")) > 0
                            ? "does not accept the user's key"
                            : "needs a login";

  return sb_error_new_for (
      SB_REASON ("server-needs-login", definition->name), SB_ERROR_SETTINGS_REQUIRED,
      "The server %s %s. Only the user can give one, with: sunaba server renew %s",
      definition->name, problem, definition->name);
}

/* The user may paste the command, so a scope that would mean something to a shell is left out. */
static GError *
describe_missing_scope (const SbDefinition *definition, const char *challenge)
{
  g_autofree char *scope = sb_challenge_get (challenge, "scope");
  g_autofree char *option =
      scope != NULL && g_regex_match_simple ("^[ !#-&(-[\\]-~]{1,1000}\\z", scope, 0, 0)
          ? g_strdup_printf (" --scope '%s'", scope)
          : g_strdup ("");

  return sb_error_new_for (
      SB_REASON ("server-needs-login", definition->name), SB_ERROR_SETTINGS_REQUIRED,
      "The server %s needs more than the user's login allows. Only the user can grant it, with: sunaba server renew %s%s",
      definition->name, definition->name, option);
}

static const char *
advise (guint status)
{
  if (status == 404 || status == 405 || status / 100 == 3)
    return "The user should check its address. It must speak Streamable HTTP, not the older HTTP+SSE.";

  return status == 429 || status >= 500 ? "Try again later." : "The same request would fail again.";
}

GError *
sb_http_describe_failure (const SbDefinition *definition, const SbAnswer *answer,
                          const GString *body)
{
  g_autofree char *reason = sb_challenge_get (answer->challenge, "error");
  g_autofree char *words = NULL;

  if (answer->status == 401)
    return describe_unauthorized (definition);
  if (answer->status == 403 && g_strcmp0 (reason, "insufficient_scope") == 0)
    return describe_missing_scope (definition, answer->challenge);

  /* A page of HTML says nothing that the status does not. */
  words = sb_definition_quote (definition, body->str, body->str[0] != '<' ? body->len : 0);
  return sb_error_new_for (SB_REASON ("server-refused", definition->name),
                           answer->status == 413 ? SB_ERROR_TOO_LARGE : SB_ERROR_TOOL_ERROR,
                           "The server %s answered with HTTP %u. %s%s%s", definition->name,
                           answer->status, advise (answer->status),
                           *words != '\0' ? "\nIt said: " : "", words);
}
