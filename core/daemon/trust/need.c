/* SPDX-License-Identifier: MIT */

#include "daemon/trust/need.h"

#include <string.h>

#include "base/account-name.h"
#include "base/json-writer.h"

SbNeed
sb_need_copy (const SbNeed *need)
{
  return (
      SbNeed){ need->scopes,           g_strdup (need->file),           g_strdup (need->secret_of),
               need->is_stored,        g_strdup (need->account),        g_strdup (need->request),
               g_strdup (need->hosts), g_strdup (need->request_account) };
}

void
sb_need_clear (SbNeed *need)
{
  g_clear_pointer (&need->file, g_free);
  g_clear_pointer (&need->secret_of, g_free);
  g_clear_pointer (&need->account, g_free);
  g_clear_pointer (&need->request, g_free);
  g_clear_pointer (&need->hosts, g_free);
  g_clear_pointer (&need->request_account, g_free);
}

SbSubject *
sb_subject_new (const char *tool, SbJson source, SbJson lock, SbGrant *grant)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *declared = sb_grant_describe_declared (grant);
  g_autoptr (GString) text = g_string_new (declared);
  GString *permissions = g_string_new (NULL);
  SbSubject *subject = g_rc_box_new0 (SbSubject);

  /* Of the text, since clients escape the same source in different ways. */
  sb_json_decode (source, text);
  g_checksum_update (checksum, (const guchar *) text->str, (gssize) text->len);

  /* No text has that byte, so no source can pass for another with a lock. */
  if (lock.text != NULL)
    {
      g_checksum_update (checksum, (const guchar *) "\xff", 1);
      g_checksum_update (checksum, (const guchar *) lock.text, (gssize) lock.length);
    }

  subject->digest = g_strdup (g_checksum_get_string (checksum));
  subject->name =
      tool != NULL ? g_strdup (tool) : g_strdup_printf ("script-%.12s", subject->digest);
  subject->source = sb_json_dup (source);
  subject->lock = sb_json_dup (lock);
  sb_grant_write (grant, permissions, NULL);
  subject->permissions = g_string_free (permissions, FALSE);
  subject->grant = sb_grant_ref (grant);
  return subject;
}

void
sb_lock_write (SbJson lock, GString *out)
{
  sb_json_add (out, "packages", sb_json_get (lock, "packages"));
  sb_json_add (out, "importedPackages", sb_json_get (lock, "imported"));
  sb_json_add (out, "refusedImports", sb_json_get (lock, "refused"));
}

static void
subject_clear (gpointer data)
{
  SbSubject *subject = data;

  sb_grant_unref (subject->grant);
  g_free (subject->name);
  g_free (subject->source);
  g_free (subject->lock);
  g_free (subject->permissions);
  g_free (subject->digest);
  g_free (subject->description);
  g_free (subject->task);
}

SbSubject *
sb_subject_ref (SbSubject *subject)
{
  return g_rc_box_acquire (subject);
}

void
sb_subject_unref (SbSubject *subject)
{
  g_rc_box_release_full (subject, subject_clear);
}

GStrv
sb_need_list_hosts (const SbSubject *subject, const SbNeed *need)
{
  return need->hosts != NULL ? g_strsplit (need->hosts, ";", -1)
                             : sb_grant_list_hosts (subject->grant, need->account);
}

gboolean
sb_need_reaches_anywhere (const SbSubject *subject, const SbNeed *need)
{
  g_auto (GStrv) hosts = sb_need_list_hosts (subject, need);

  return g_strv_contains ((const char *const *) hosts, "*");
}

gboolean
sb_subject_is_exploring (const SbSubject *subject)
{
  return subject->shares_sandbox && sb_grant_get_login (subject->grant, 0) != NULL;
}

gboolean
sb_need_is_for_exploring (const SbSubject *subject, const SbNeed *need)
{
  return (need->scopes & SB_SCOPE_ACCOUNTS) && sb_subject_is_exploring (subject);
}

static SbScopes
list_scopes_of_one_source (const SbSubject *subject)
{
  return SB_SCOPE_SECRET_FILES | (sb_subject_is_exploring (subject) ? 0 : SB_SCOPE_ACCOUNTS);
}

gboolean
sb_need_is_approvable (const SbSubject *subject, const SbNeed *need)
{
  return !subject->shares_sandbox ||
         !(need->scopes & (list_scopes_of_one_source (subject) |
                           (sb_need_reaches_anywhere (subject, need) ? SB_SCOPE_FILES : 0)));
}

static char *
name_hosts (const SbSubject *subject, const SbNeed *need)
{
  g_auto (GStrv) hosts = sb_need_list_hosts (subject, need);

  if (!sb_need_reaches_anywhere (subject, need))
    return g_strjoinv (", ", hosts);

  return g_strdup (sb_grant_reaches_anywhere (subject->grant)
                       ? "any host on the internet"
                       : "any host on the internet, through a tool that it calls");
}

/* The tool chose the text, and must not be able to pass it off as our own words. */
char *
sb_need_quote (const char *text)
{
  GString *shown;

  if (text == NULL || *text == '\0')
    return NULL;

  shown = g_string_new ("\"");
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      if (g_unichar_isprint (c) && c != '"' && c != 0x2028 && c != 0x2029)
        g_string_append_unichar (shown, c);
      else
        g_string_append_printf (shown, "\\u{%x}", c);
    }

  return g_string_free (g_string_append_c (shown, '"'), FALSE);
}

static void
write_data (const SbSubject *subject, const SbNeed *need, GString *out)
{
  g_autofree char *file = sb_need_quote (need->file);
  g_auto (GStrv) hosts = sb_need_list_hosts (subject, need);

  sb_json_add_strv (out, "hosts", (const char *const *) hosts);
  sb_json_add_string (out, "account", need->account);
  sb_json_add_string (out, "file", file);
  sb_json_add_string (out, "secretOf", need->secret_of);
  sb_json_add_boolean (out, "isStored", need->is_stored);
  sb_json_add_boolean (out, "isJoint", need->hosts != NULL);
}

void
sb_need_write (const SbSubject *subject, const SbNeed *need, GString *out)
{
  g_autofree char *request = sb_need_quote (need->request);

  sb_json_add_string (out, "name", subject->name);
  sb_json_add (out, "permissions", sb_json_of (subject->permissions));
  sb_json_open (out, "asks", '[');
  sb_json_add_string (out, NULL, need->scopes & SB_SCOPE_RUN ? "run" : NULL);
  sb_json_add_string (out, NULL, need->scopes & SB_SCOPE_SECRETS ? "secrets" : NULL);
  sb_json_add_string (out, NULL, need->scopes & SB_SCOPE_FILES ? "files" : NULL);
  sb_json_add_string (out, NULL, need->scopes & SB_SCOPE_SECRET_FILES ? "secretFiles" : NULL);
  sb_json_add_string (out, NULL, need->scopes & SB_SCOPE_ACCOUNTS ? "accounts" : NULL);
  sb_json_close (out, ']');
  if (need->scopes & SB_SCOPE_ACCOUNTS)
    {
      sb_json_add_string (out, "request", request);
      sb_json_add_string (out, "requestAccount", need->request_account);
    }
  if (sb_need_is_for_exploring (subject, need))
    sb_json_add_boolean (out, "isExploring", TRUE);
  if (need->scopes & (SB_SCOPE_FILES | SB_SCOPE_SECRET_FILES))
    write_data (subject, need, out);
}

/* A sentence, or an empty text if no file is in question. */
static char *
tell_what_was_wanted (const SbNeed *need)
{
  g_autofree char *file = sb_need_quote (need->file);

  if (!(need->scopes & (SB_SCOPE_FILES | SB_SCOPE_SECRET_FILES)) ||
      (file == NULL && !need->is_stored) || need->hosts != NULL)
    return g_strdup ("");
  if (!need->is_stored)
    return g_strdup_printf ("It wanted to read %s.", file);
  if (need->account != NULL)
    return g_strdup_printf ("It wanted what the tool stored after using the %s %s.",
                            sb_account_get_kind (need->account),
                            sb_account_get_plain_name (need->account));

  return g_strdup_printf ("It wanted what the tool stored after reading %s.",
                          file != NULL ? file : "files");
}

/* Allowing every tool to write is worth offering only where a POST may be a read. */
static void
tell_of_reading_by_post (GString *text, const SbSubject *subject, const SbNeed *need)
{
  if ((need->scopes & SB_SCOPE_ACCOUNTS) && need->request != NULL &&
      g_str_has_prefix (need->request, "POST ") && !sb_account_is_server (need->account) &&
      !sb_grant_guards_account (subject->grant, need->account, FALSE))
    g_string_append_printf (
        text,
        "(If that API reads by POST, as models and GraphQL do, the user can instead allow this to every tool: sunaba account set %s --allow-writes) ",
        need->account);
}

static void
tell_of_request (GString *text, const SbSubject *subject, const SbNeed *need)
{
  g_autofree char *request = sb_need_quote (need->request);
  const char *login = sb_grant_get_login (subject->grant, 0);

  if (login != NULL)
    g_string_append_printf (
        text,
        "Its browser would be signed in as the user, with the account %s, so they approve each source. ",
        login);
  else if (sb_account_is_server (need->account))
    g_string_append_printf (
        text,
        "It wanted to call %s, which the server does not mark as read-only. The user can allow such calls to every tool: sunaba server set %s --allow-writes. ",
        request, sb_account_get_plain_name (need->account));
  else if (sb_grant_guards_account (subject->grant, need->account, FALSE))
    g_string_append_printf (
        text, "It wanted to send %s, and the user approves each source that uses the account %s. ",
        request, need->account);
  else
    g_string_append_printf (
        text,
        "It wanted to send %s, which may change something in the account %s. Approval covers all that this source sends with its accounts. ",
        request, need->account);
}

static void
tell_of_data (GString *text, const SbSubject *subject, const SbNeed *need)
{
  g_autofree char *hosts = name_hosts (subject, need);
  g_autofree char *file = sb_need_quote (need->file);
  g_autofree char *accounts = sb_accounts_put_in_words (need->account);

  if (need->account != NULL)
    g_string_append_printf (
        text, "What it reads with %s is private, and it could send that to %s. ", accounts, hosts);
  else if (need->hosts != NULL && subject->grant->tools[0] == NULL && subject->shares_sandbox)
    g_string_append_printf (
        text, "An earlier script of this sandbox read %s, which it could send to %s. ",
        file != NULL ? file : "the user's files", hosts);
  else if (need->hosts != NULL)
    g_string_append_printf (text,
                            "Tools that call each other count as one, which could send %s to %s. ",
                            file != NULL ? file : "the user's files", hosts);
  else
    g_string_append_printf (text, "Reading a file that this run did not make could send it to %s. ",
                            hosts);
}

/* The user will paste this into a shell, and a server chooses the names of its tools. */
char *
sb_subject_quote (const SbSubject *subject)
{
  const char *name = subject->name;

  return name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./-")] == '\0'
             ? g_strdup (name)
             : g_shell_quote (name);
}

char *
sb_need_explain (const SbSubject *subject, const SbNeed *need)
{
  g_autofree char *wanted = tell_what_was_wanted (need);
  g_autofree char *name = sb_subject_quote (subject);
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
    g_string_append_printf (text, "%s a secret of the tool %s. ",
                            *wanted != '\0' ? "That file holds" : "Its arguments may hold",
                            need->secret_of);
  if (missing & SB_SCOPE_ACCOUNTS)
    tell_of_request (text, subject, need);
  if (missing & SB_SCOPE_FILES)
    tell_of_data (text, subject, need);
  tell_of_reading_by_post (text, subject, need);

  if ((missing & list_scopes_of_one_source (subject)) && subject->shares_sandbox)
    g_string_append (text, "With a sandboxId, that cannot be approved: leave sandboxId out.");
  else if (!sb_need_is_approvable (subject, need))
    g_string_append (
        text,
        "With a sandboxId, \"*\" cannot be approved: list the hosts, or leave sandboxId out.");
  else
    g_string_append_printf (
        text, "Ask the user to approve it in Sunaba's window, or to run: sunaba approve %s%s", name,
        (missing & SB_SCOPE_ACCOUNTS) && sb_subject_is_exploring (subject) ? " --for 1h" : "");

  return g_string_free (text, FALSE);
}
