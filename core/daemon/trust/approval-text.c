/* SPDX-License-Identifier: MIT */

/* Approvals in words: for the user who decides, and for the assistant that is refused. */

#include "daemon/trust/approval.h"
#include "daemon/trust/difference.h"

static gboolean
reaches_anywhere (const SbSubject *subject)
{
  return g_strv_contains ((const char *const *) subject->grant->domains, "*");
}

static char *
name_hosts (const SbSubject *subject)
{
  return reaches_anywhere (subject) ? g_strdup ("any host on the internet")
                                    : g_strjoinv (", ", subject->grant->domains);
}

/* The tool chose the name, and must not be able to pass it off as our own words. */
char *
sb_need_show_file (const SbNeed *need)
{
  GString *shown;

  if (need->file == NULL || *need->file == '\0')
    return NULL;

  shown = g_string_new ("\"");
  for (const char *at = need->file; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      if (g_unichar_isprint (c) && c != '"' && c != 0x2028 && c != 0x2029)
        g_string_append_unichar (shown, c);
      else
        g_string_append_printf (shown, "\\u{%x}", c);
    }

  return g_string_free (g_string_append_c (shown, '"'), FALSE);
}

/* A sentence, or an empty text if no file is in question. */
static char *
tell_what_was_wanted (const SbNeed *need)
{
  g_autofree char *file = sb_need_show_file (need);

  if (!(need->scopes & (SB_SCOPE_FILES | SB_SCOPE_SECRET_FILES)) ||
      (file == NULL && !need->is_stored))
    return g_strdup ("");
  if (!need->is_stored)
    return g_strdup_printf ("It wanted to read %s.", file);

  return g_strdup_printf ("It wanted what the tool stored after reading %s.",
                          file != NULL ? file : "files");
}

char *
sb_approval_explain (const SbSubject *subject, const SbNeed *need)
{
  g_autofree char *hosts = name_hosts (subject);
  g_autofree char *wanted = tell_what_was_wanted (need);
  SbScopes missing = need->scopes;
  GString *text = g_string_new (NULL);

  if (missing & SB_SCOPE_RUN)
    g_string_append (text,
                     "The user approves each new or changed tool that uses the network or files. ");
  if (missing & SB_SCOPE_SECRETS)
    g_string_append (text, "The tool's code is not the code that its secrets were entered for. ");
  if (*wanted != '\0')
    g_string_append_printf (text, "%s ", wanted);
  if (missing & SB_SCOPE_SECRET_FILES)
    g_string_append_printf (text, "That file holds a secret of the tool %s. ", need->secret_of);
  if (missing & SB_SCOPE_FILES)
    g_string_append_printf (text, "Reading a file that this run did not make could send it to %s. ",
                            hosts);

  if ((missing & SB_SCOPE_SECRET_FILES) && subject->shares_sandbox)
    g_string_append (text, "With a sandboxId, that cannot be approved: leave sandboxId out.");
  else if ((missing & SB_SCOPE_FILES) && subject->shares_sandbox && reaches_anywhere (subject))
    g_string_append (
        text,
        "With a sandboxId, \"*\" cannot be approved: list the hosts, or leave sandboxId out.");
  else
    g_string_append_printf (
        text, "Ask the user to approve it in Sunaba's window, or to run: sunaba approve %s",
        subject->name);

  return g_string_free (text, FALSE);
}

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
sb_approval_compare (SbTrust *trust, const SbSubject *subject, gboolean *was_trusted,
                     GError **error)
{
  g_auto (GStrv) last = sb_query_collect (
      sb_store_query (
          trust->store,
          "SELECT source FROM approvals WHERE subject = ? ORDER BY time_ms DESC LIMIT 1", "s",
          subject->name),
      error);
  g_autofree char *before = last != NULL ? reveal (sb_json_of (last[0])) : NULL;
  g_autofree char *after = reveal (sb_json_of (subject->source));
  GString *lines;

  if (last == NULL)
    return NULL;

  lines = g_string_new (NULL);
  *was_trusted = before != NULL;
  if (g_strcmp0 (before, after) != 0)
    sb_append_difference (lines, before != NULL ? before : "", after);
  return g_string_free (lines, FALSE);
}

static void
append_source (const char *lines, gboolean was_trusted, GString *text)
{
  g_string_append (text, !was_trusted ? "\nIts source:\n"
                         : *lines != '\0'
                             ? "\nHow its source has changed since you last trusted it:\n"
                             : "\nIts source has not changed since you last trusted it.\n");
  g_string_append (text, lines);
}

/* The source comes first, so that a long one cannot push the rest off the screen. */
char *
sb_approval_describe (SbTrust *trust, const SbSubject *subject, const SbNeed *need, GError **error)
{
  gboolean was_trusted = FALSE;
  g_autofree char *lines = sb_approval_compare (trust, subject, &was_trusted, error);
  g_autofree char *wanted = tell_what_was_wanted (need);
  SbScopes missing = need->scopes;
  g_autofree char *hosts = name_hosts (subject);
  const SbGrant *grant = subject->grant;
  GString *text;

  if (lines == NULL)
    return NULL;

  text = g_string_new (NULL);
  g_string_printf (text, "%s asks for your approval.\n", subject->name);
  append_source (lines, was_trusted, text);

  g_string_append (text, "\nIts permissions:\n");
  g_string_append_printf (text, *hosts != '\0' ? "  It reaches %s.\n" : "  It has no network.%s\n",
                          hosts);
  g_string_append (
      text, grant->writes_files
                ? "  It reads and changes the files in the sandbox, and reads shared folders.\n"
            : grant->reads_files ? "  It reads the files in the sandbox and in shared folders.\n"
                                 : "  It reads only files that are passed to it.\n");

  if (grant->type != NULL)
    g_string_append (text, "  It uses a browser, which reaches only the same hosts.\n");
  for (char **id = grant->plugins; *id != NULL; id++)
    g_string_append_printf (text, "  It uses the plugin %s.\n", *id);

  if (*wanted != '\0')
    g_string_append_printf (text, "\n%s\n", wanted);
  if (missing != 0)
    g_string_append (text, "\nApproving lets it:\n");
  if (missing & SB_SCOPE_RUN)
    g_string_append (text, "  Run.\n");
  if (missing & SB_SCOPE_SECRETS)
    g_string_append (text, "  Use the secrets that are stored for it.\n");
  if (missing & SB_SCOPE_SECRET_FILES)
    g_string_append_printf (
        text,
        "  Read the files that hold a secret of the tool %s, and show them to the assistant. This holds for this source only.\n",
        need->secret_of);
  if (missing & SB_SCOPE_FILES)
    g_string_append_printf (text, "  Send your files to %s. %s\n", hosts,
                            reaches_anywhere (subject)
                                ? "This holds for this source only."
                                : "Every tool that lists only approved hosts may then do so.");

  return g_string_free (text, FALSE);
}
