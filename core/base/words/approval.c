/* SPDX-License-Identifier: MIT */

#include "base/words/approval.h"

#include "base/account-name.h"
#include "base/words/difference.h"
#include "base/words/permissions.h"
#include "base/words/wishes.h"

/* JavaScript also ends a line, and so a comment, at three characters that a diff does not. Others
 * are invisible, or reorder what is shown. */
static char *
reveal (SbJson source)
{
  g_autofree char *text = sb_json_to_string (source);
  GString *shown;

  if (text == NULL)
    return NULL;

  shown = g_string_new (NULL);
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      if ((c == '\r' && at[1] != '\n') || c == 0x2028 || c == 0x2029)
        g_string_append_printf (shown, "\\u{%x}\n", c);
      else if (g_unichar_type (c) == G_UNICODE_FORMAT)
        g_string_append_printf (shown, "\\u{%x}", c);
      else
        g_string_append_unichar (shown, c);
    }

  return g_string_free (shown, FALSE);
}

char *
sb_approval_show_source (SbJson request)
{
  return reveal (sb_json_get (request, "source"));
}

char *
sb_approval_compare (SbJson request)
{
  g_autofree char *before = reveal (sb_json_get (request, "trustedSource"));
  g_autofree char *after = reveal (sb_json_get (request, "source"));
  GString *lines = g_string_new (NULL);

  if (g_strcmp0 (before, after) != 0)
    sb_append_difference (lines, before != NULL ? before : "", after);
  return g_string_free (lines, FALSE);
}

static void
append_source (GString *text, SbJson request)
{
  g_autofree char *lines = sb_approval_compare (request);

  g_string_append (text, sb_json_get (request, "trustedSource").text == NULL ? "\nIts source:\n"
                         : *lines != '\0'
                             ? "\nHow its source has changed since you last trusted it:\n"
                             : "\nIts source has not changed since you last trusted it.\n");
  g_string_append (text, lines);
}

static void
append_packages (GString *text, SbJson request)
{
  g_autofree char *imported = sb_json_join (sb_json_get (request, "importedPackages"));
  g_autofree char *all = sb_json_join (sb_json_get (request, "packages"));

  if (*imported != '\0')
    g_string_append_printf (
        text, "\nIt imports these npm packages, which get the same permissions: %s\n", imported);
  if (!g_str_equal (all, imported))
    g_string_append_printf (text, "With all that they need: %s\n", all);
}

static void
append_wanted (GString *text, SbJson request)
{
  g_autofree char *file = sb_json_get_string (request, "file");
  g_autofree char *account = sb_json_get_string (request, "account");
  g_autofree char *sent = sb_json_get_string (request, "request");
  gboolean is_stored = sb_json_is_true (sb_json_get (request, "isStored"));

  if (sent != NULL)
    g_string_append_printf (text, "\nIt wanted to send %s.\n", sent);

  if (is_stored && account != NULL)
    g_string_append_printf (text, "\nIt wanted what the tool stored after using the %s %s.\n",
                            sb_account_get_kind (account), sb_account_get_plain_name (account));
  else if (is_stored)
    g_string_append_printf (text, "\nIt wanted what the tool stored after reading %s.\n",
                            file != NULL ? file : "files");
  else if (file != NULL && sb_json_is_true (sb_json_get (request, "isJoint")))
    g_string_append_printf (
        text,
        "\nOf the tools and scripts that work together here, one reads %s, and one could send it on.\n",
        file);
  else if (file != NULL)
    g_string_append_printf (text, "\nIt wanted to read %s.\n", file);
}

static void
append_asks (GString *text, SbJson request)
{
  SbJson asks = sb_json_get (request, "asks");
  SbJson permissions = sb_json_get (request, "permissions");
  g_autofree char *hosts = sb_name_hosts (sb_json_get (request, "hosts"));
  g_autofree char *guarded = sb_permissions_name_accounts (permissions, TRUE);
  g_autofree char *account = sb_json_get_string (request, "account");
  g_autofree char *origins = sb_accounts_put_in_words (account);
  g_autofree char *owner = sb_json_get_string (request, "secretOf");

  if (sb_json_count (asks) > 0)
    g_string_append (text, "\nApproving lets it:\n");
  if (sb_json_contains (asks, "run"))
    g_string_append (text, "  Run.\n");
  if (sb_json_contains (asks, "secrets"))
    g_string_append (text, "  Use the secrets that are stored for it.\n");
  if (sb_json_contains (asks, "secretFiles"))
    g_string_append_printf (
        text,
        "  Read the files that hold a secret of the tool %s, or be passed one, and show them to the assistant. This holds for this source only.\n",
        owner);
  if (sb_json_contains (asks, "accounts"))
    g_string_append_printf (
        text, "  Read, send, change and delete things as you, in: %s. %s\n", guarded,
        sb_json_is_true (sb_json_get (request, "isExploring"))
            ? "This also holds for the assistant's further scripts that ask for no more, unseen, for an hour or the time that you give."
            : "This holds for this source only.");
  if (sb_json_contains (asks, "files") && account != NULL)
    g_string_append_printf (text, "  Send what it reads with %s to %s.\n", origins, hosts);
  if (sb_json_contains (asks, "files"))
    g_string_append_printf (text, "  Send your files to %s, and what your accounts give. %s\n",
                            hosts,
                            sb_json_contains (sb_json_get (request, "hosts"), "*")
                                ? "This holds for this source only."
                                : "Every tool that lists only approved hosts may then do so.");
}

/* The source comes early, so that a long one cannot push the rest off the screen. */
char *
sb_approval_describe (SbJson request)
{
  g_autofree char *host = sb_json_get_string (request, "host");
  g_autofree char *name = sb_json_get_string (request, "name");
  g_auto (GStrv) wishes = NULL;
  GString *text;

  if (host != NULL)
    return g_strdup_printf (
        "Approving lets every tool that reaches only approved hosts send your files to %s, and what your accounts give.\n",
        g_str_equal (host, "*") ? "any host on the internet" : host);

  text = g_string_new (NULL);
  wishes = sb_approval_list_wishes (request, NULL);
  g_string_printf (text, "%s\n", wishes[0]);
  if (sb_approval_is_for_script (request))
    g_string_append_printf (text, "It goes by the name %s.\n", name);
  append_source (text, request);
  sb_permissions_explain (sb_json_get (request, "permissions"),
                          g_string_append (text, "\nIts permissions:\n"));
  append_packages (text, request);
  append_wanted (text, request);
  append_asks (text, request);
  return g_string_free (text, FALSE);
}
