/* SPDX-License-Identifier: MIT */

#include "mcp-client/definition.h"

#include <string.h>

#include "base/account-name.h"
#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/url.h"

#define MAX_QUOTE_CHARS 1000

/* Far enough past the end of a quote that a secret which begins in it is seen whole. */
#define QUOTED_BYTES (64 * SB_KIB)

static gboolean
check_header (const char *name, const char *value, GError **error)
{
  if (!sb_check_key_header (name, error))
    return FALSE;
  if (g_regex_match_simple ("^(accept|content-type|last-event-id|mcp-.*)\\z", name,
                            G_REGEX_CASELESS, 0))
    return sb_fail_for (error, SB_REASON ("header-reserved"), SB_ERROR_INVALID_ARGUMENTS,
                        "The header %s belongs to MCP, and cannot be set.", name);

  return (value != NULL && g_regex_match_simple ("^[ -~]+\\z", value, 0, 0)) ||
         sb_fail_for (
             error, SB_REASON ("key-unsendable"), SB_ERROR_INVALID_ARGUMENTS,
             "The value of the header %s is empty, or has a character that cannot be sent. Copy it again.",
             name);
}

static gboolean
check_variable (const char *name, const char *value, GError **error)
{
  return (*name != '\0' && strchr (name, '=') == NULL && value != NULL) ||
         sb_fail_for (error, SB_REASON ("variable-name"), SB_ERROR_INVALID_ARGUMENTS,
                      "A variable needs a name without \"=\", and text as its value.");
}

static gboolean
check_each (SbJson object, gboolean (*check) (const char *, const char *, GError **),
            GError **error)
{
  SbJson key, member;

  for (SbJsonIter iter = sb_json_iter (object); sb_json_next (&iter, &key, &member);)
    {
      g_autofree char *name = sb_json_to_string (key);
      g_autofree char *value = sb_json_to_string (member);

      if (!check (name, value, error))
        return FALSE;
    }

  return TRUE;
}

gboolean
sb_definition_check (SbJson server, GError **error)
{
  g_autofree char *url = sb_json_get_string (server, "url");
  g_autoptr (GUri) uri = sb_url_parse (url);
  SbJson headers = sb_json_get (server, "headers");

  if ((url == NULL) == (sb_json_get (server, "program").text == NULL))
    return sb_fail_for (error, SB_REASON ("server-undefined"), SB_ERROR_INVALID_ARGUMENTS,
                        "A server needs either a program or a URL.");
  if (url == NULL)
    return check_each (sb_json_get (server, "env"), check_variable, error);
  if (uri == NULL)
    return sb_fail_for (
        error, SB_REASON ("address"), SB_ERROR_INVALID_ARGUMENTS,
        "The server's address must start with https:// or http://, and have neither a user nor a fragment.");

  return check_each (headers, check_header, error) &&
         (sb_json_count (headers) == 0 || sb_check_login_url ("The server's address", url, error));
}

/* A name such as KEY_FILE or TOKEN_URL only tells where a secret is. Masking MAX_TOKENS would
 * turn that number into 0 in every result. */
gboolean
sb_is_name_of_secret (const char *name)
{
  return g_regex_match_simple (
             "key(?!board|word)|token(?!s|iz)|secret|passw|credential|(^|[-_])(pass|pat|auth)\\z",
             name, G_REGEX_CASELESS, 0) &&
         !g_regex_match_simple ("[-_](file|path|dir|url)\\z", name, G_REGEX_CASELESS, 0);
}

static void
hide (SbMask *mask, const char *text)
{
  g_autoptr (GString) quoted = g_string_new (NULL);

  sb_json_add_string (quoted, NULL, text);
  sb_mask_add (mask, sb_json_of_string (quoted));
}

/* The password of a URL such as a database's, and what follows "--api-key=" or "?token=". */
static void
hide_parts (SbMask *mask, const char *text)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("://[^/:@]*:([^/@]+)@|(?:^--?|[?&])([\\w-]+)=([^&]+)", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_auto (GStrv) groups = g_match_info_fetch_all (match);

      if (*groups[1] != '\0')
        hide (mask, groups[1]);
      else if (sb_is_name_of_secret (groups[2]))
        hide (mask, groups[3]);
    }
}

static gboolean
is_secret_variable (const SbDefinition *definition, const char *name)
{
  return sb_is_name_of_secret (name) ||
         sb_json_contains (sb_definition_get (definition, "secrets"), name);
}

static void
hide_variables (SbDefinition *definition)
{
  SbJson key, member;

  for (SbJsonIter iter = sb_json_iter (sb_definition_get (definition, "env"));
       sb_json_next (&iter, &key, &member);)
    {
      g_autofree char *name = sb_json_to_string (key);
      g_autofree char *value = sb_json_to_string (member);

      if (is_secret_variable (definition, name))
        hide (definition->mask, value);
      hide_parts (definition->mask, value);
    }
}

static void
hide_arguments (SbDefinition *definition)
{
  g_auto (GStrv) args = sb_json_to_strv (sb_definition_get (definition, "args"));

  for (char **arg = args; *arg != NULL; arg++)
    {
      hide_parts (definition->mask, *arg);
      if (**arg == '-' && strchr (*arg, '=') == NULL && sb_is_name_of_secret (*arg) &&
          arg[1] != NULL && *arg[1] != '-')
        hide (definition->mask, arg[1]);
    }
}

/* A value such as "Bearer abc…" comes back without its scheme too. */
static void
hide_headers (SbDefinition *definition)
{
  SbJson member;

  for (SbJsonIter iter = sb_json_iter (sb_definition_get (definition, "headers"));
       sb_json_next (&iter, NULL, &member);)
    {
      g_autofree char *value = sb_json_to_string (member);
      const char *space = strrchr (value, ' ');

      hide (definition->mask, value);
      if (space != NULL)
        hide (definition->mask, space + 1);
    }
}

SbDefinition *
sb_definition_new (const char *name, SbJson server, gboolean has_login)
{
  SbDefinition *definition = g_rc_box_new (SbDefinition);

  *definition = (SbDefinition){ g_strdup (name), sb_json_dup (server),
                                sb_json_get_string (server, "url"), has_login, sb_mask_new () };
  hide_variables (definition);
  hide_arguments (definition);
  hide_headers (definition);
  if (definition->url != NULL)
    hide_parts (definition->mask, definition->url);
  return definition;
}

SbDefinition *
sb_definition_ref (SbDefinition *definition)
{
  return g_rc_box_acquire (definition);
}

static void
definition_clear (gpointer data)
{
  SbDefinition *definition = data;

  sb_mask_free (definition->mask);
  g_free (definition->url);
  g_free (definition->text);
  g_free (definition->name);
}

void
sb_definition_unref (SbDefinition *definition)
{
  g_rc_box_release_full (definition, definition_clear);
}

SbJson
sb_definition_get (const SbDefinition *definition, const char *key)
{
  return sb_json_get (sb_json_of (definition->text), key);
}

/* Some providers put a key in the path of the URL, so only its origin is shown. */
char *
sb_definition_write_details (const SbDefinition *definition)
{
  gboolean is_remote = definition->url != NULL;
  g_autofree char *origin = is_remote ? sb_url_get_origin (definition->url) : NULL;
  GString *out = sb_json_new ('{');
  SbJson key, value;

  sb_json_add_string (out, "transport", is_remote ? "http" : "stdio");
  sb_json_add_string (out, "origin", origin);
  sb_json_add (out, "program", sb_definition_get (definition, "program"));

  sb_json_open (out, is_remote ? "headers" : "secrets", '[');
  for (SbJsonIter iter =
           sb_json_iter (sb_definition_get (definition, is_remote ? "headers" : "env"));
       sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *name = sb_json_to_string (key);

      if (is_remote || is_secret_variable (definition, name))
        sb_json_add (out, NULL, key);
    }

  sb_json_close (out, ']');
  return sb_json_end (out);
}

char *
sb_definition_write_hosts (const SbDefinition *definition)
{
  g_autofree char *pattern = definition->url != NULL ? sb_url_to_pattern (definition->url) : NULL;
  GString *out = sb_json_new ('[');

  sb_json_add_string (out, NULL, pattern);
  return sb_json_end (out);
}

char *
sb_definition_mask (const SbDefinition *definition, const char *text, gsize length)
{
  g_autofree char *valid = g_utf8_make_valid (text, (gssize) length);
  char *masked = sb_mask_text (definition->mask, valid);

  return masked != NULL ? masked : g_steal_pointer (&valid);
}

/* It is masked before it is cut, or the start of a secret would be left. */
char *
sb_definition_quote (const SbDefinition *definition, const char *text, gsize length)
{
  g_autofree char *masked = sb_definition_mask (definition, text, MIN (length, QUOTED_BYTES));

  g_strstrip (masked);
  if (g_utf8_strlen (masked, -1) <= MAX_QUOTE_CHARS)
    return g_steal_pointer (&masked);

  *g_utf8_offset_to_pointer (masked, MAX_QUOTE_CHARS) = '\0';
  return g_strconcat (masked, "…", NULL);
}

char *
sb_get_account_name (const char *server)
{
  return g_strconcat (SB_SERVER_PREFIX, server, NULL);
}
