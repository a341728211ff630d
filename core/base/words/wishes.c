/* SPDX-License-Identifier: MIT */

/* The daemon stops a run as it reads a file, and cannot know what it would have done with that. So
 * these say "wants" only of what it has tried, and "could" of the rest. */

#include "base/words/wishes.h"

#include <string.h>

#include "base/account-name.h"

/* A tool chooses these names, and must not push the rest of a sentence out of view with them. */
#define NAME_START_CHARS 30
#define NAME_END_CHARS 12

typedef struct
{
  SbJson request;
  SbTranslateFunc translate;
  char *who;
  char *sites;
  char *file; /* its name without the folder, in quotes, or NULL */
  GStrvBuilder *lines;
} Speech;

static const char *translated (const Speech *speech, const char *text) G_GNUC_FORMAT (2);
static void say (Speech *speech, const char *format, ...) G_GNUC_PRINTF (2, 3);

#define _(text) translated (speech, text)

static const char *
translated (const Speech *speech, const char *text)
{
  return speech->translate != NULL ? speech->translate (text) : text;
}

static void
say (Speech *speech, const char *format, ...)
{
  g_autofree char *line = NULL;
  va_list args;

  va_start (args, format);
  line = g_strdup_vprintf (format, args);
  va_end (args);
  g_strv_builder_add (speech->lines, line);
}

static gboolean
asks (const Speech *speech, const char *what)
{
  return sb_json_contains (sb_json_get (speech->request, "asks"), what);
}

static gboolean
has_flag (const Speech *speech, const char *key)
{
  return sb_json_is_true (sb_json_get (speech->request, key));
}

gboolean
sb_approval_is_for_script (SbJson request)
{
  g_autofree char *name = sb_json_get_string (request, "name");

  return name != NULL && g_str_has_prefix (name, "script-") && strchr (name, '/') == NULL;
}

/* Takes @quoted. It keeps its ends, and nothing in it can seem to close the quotes. */
static char *
confine (char *quoted)
{
  g_autofree char *text = quoted;
  glong length = g_utf8_strlen (text, -1);
  GString *shown = g_string_new (NULL);

  for (glong i = 0; i < length; i++, quoted = g_utf8_next_char (quoted))
    {
      gunichar c = g_utf8_get_char (quoted);
      gboolean is_quote = c == '"' || c == 0xff02 || (c >= 0x201c && c <= 0x201f) || c == 0x2033;

      if (i < NAME_START_CHARS || i >= length - NAME_END_CHARS)
        g_string_append_unichar (shown, is_quote && i > 0 && i < length - 1 ? '\'' : c);
      else if (i == NAME_START_CHARS)
        g_string_append (shown, "…");
    }

  return g_string_free (shown, FALSE);
}

static char *
quote (const char *name)
{
  return confine (g_strconcat ("\"", name, "\"", NULL));
}

char *
sb_name_asking_tool (const char *name, SbTranslateFunc translate)
{
  const Speech *speech = &(Speech){ .translate = translate };
  g_autofree char *lower = g_ascii_strdown (name, -1);
  g_autofree char *quoted = quote (name);

  if (lower[strspn (lower, G_CSET_a_2_z G_CSET_DIGITS "_-./")] == '\0' &&
      strstr (lower, "sunaba") == NULL)
    return g_strdup (name);

  return g_strdup_printf (_ ("The tool %s"), quoted);
}

static char *
name_file (SbJson request)
{
  g_autofree char *quoted = sb_json_get_string (request, "file");
  const char *slash = quoted != NULL ? strrchr (quoted, '/') : NULL;

  if (quoted == NULL)
    return NULL;

  return confine (slash != NULL && slash[1] != '"' ? g_strconcat ("\"", slash + 1, NULL)
                                                   : g_steal_pointer (&quoted));
}

static void
begin (Speech *speech, SbJson request, SbTranslateFunc translate)
{
  g_autofree char *name = sb_json_get_string (request, "name");
  SbJson hosts = sb_json_get (request, "hosts");

  *speech = (Speech){ request, translate, .file = name_file (request), g_strv_builder_new () };
  speech->who = sb_approval_is_for_script (request) ? g_strdup (_ ("A one-off script"))
                                                    : sb_name_asking_tool (name, translate);
  speech->sites = sb_json_contains (hosts, "*") ? g_strdup (_ ("any site on the internet"))
                                                : sb_json_join (hosts);
}

static GStrv
end (Speech *speech)
{
  g_autoptr (GStrvBuilder) lines = speech->lines;

  g_free (speech->who);
  g_free (speech->sites);
  g_free (speech->file);
  return g_strv_builder_end (lines);
}

static void
append_guarded (GString *names, SbJson all_terms)
{
  SbJson key, terms;

  for (SbJsonIter iter = sb_json_iter (all_terms); sb_json_next (&iter, &key, &terms);)
    {
      g_autofree char *name = sb_json_to_string (key);

      if (!sb_json_equals (sb_json_get (terms, "approves"), "nothing"))
        g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "",
                                sb_account_get_plain_name (name));
    }
}

/* The accounts and servers that an approval of its source opens to it. */
static char *
name_guarded (const Speech *speech)
{
  SbJson permissions = sb_json_get (speech->request, "permissions");
  GString *names = g_string_new (NULL);

  append_guarded (names, sb_json_get (permissions, "accountTerms"));
  append_guarded (names, sb_json_get (permissions, "serverTerms"));
  return g_string_free (names, FALSE);
}

/* NULL unless its browser is signed in. */
static char *
name_login_sites (SbJson account_terms)
{
  SbJson terms;

  for (SbJsonIter iter = sb_json_iter (account_terms); sb_json_next (&iter, NULL, &terms);)
    if (sb_json_is_true (sb_json_get (terms, "isLogin")))
      return sb_json_join (sb_json_get (terms, "hosts"));

  return NULL;
}

static void
wish_for_server (Speech *speech, const char *server)
{
  g_autofree char *name = sb_json_get_string (speech->request, "name");
  const char *slash = strchr (name, '/');
  g_autofree char *tool = slash != NULL ? quote (slash + 1) : NULL;

  if (tool != NULL)
    say (speech, _ ("The tool %s of your server %s wants to run, and may change something there."),
         tool, server);
  else
    say (speech, _ ("%s wants to use a tool of your server %s that may change something there."),
         speech->who, server);
}

static void
wish_for_account (Speech *speech)
{
  SbJson terms = sb_json_get (sb_json_get (speech->request, "permissions"), "accountTerms");
  g_autofree char *account = sb_json_get_string (speech->request, "requestAccount");
  g_autofree char *login_sites = name_login_sites (terms);
  g_autofree char *guarded = name_guarded (speech);

  if (login_sites != NULL)
    say (speech, _ ("%s wants to use a browser that is signed in as you at %s."), speech->who,
         login_sites);
  else if (account == NULL)
    say (speech, _ ("%s asks to be able to act as you in %s."), speech->who, guarded);
  else if (sb_account_is_server (account))
    wish_for_server (speech, sb_account_get_plain_name (account));
  else if (sb_json_equals (sb_json_get (sb_json_get (terms, account), "approves"), "all"))
    say (speech, _ ("%s wants to use your account %s."), speech->who, account);
  else
    say (speech, _ ("%s wants to use your account %s in a way that may change something there."),
         speech->who, account);
}

static void
wish_for_data (Speech *speech)
{
  g_autofree char *accounts = sb_json_get_string (speech->request, "account");
  g_autoptr (GString) origins = g_string_new (accounts);

  g_string_replace (origins, SB_SERVER_PREFIX, "", 0);
  if (accounts != NULL)
    say (speech, _ ("%s could send your private data from %s to %s."), speech->who, origins->str,
         speech->sites);
  else if (has_flag (speech, "isStored"))
    say (speech, _ ("%s wants what it stored after reading your files, and could send that to %s."),
         speech->who, speech->sites);
  else if (speech->file == NULL)
    say (speech, _ ("%s asks to be able to send your files to %s."), speech->who, speech->sites);
  else if (has_flag (speech, "isJoint"))
    say (speech, _ ("%s, together with other tools or scripts, could send %s to %s."), speech->who,
         speech->file, speech->sites);
  else
    say (speech, _ ("%s wants to read %s and could send it to %s."), speech->who, speech->file,
         speech->sites);
}

static void
wish_for_secret_file (Speech *speech)
{
  g_autofree char *owner = sb_json_get_string (speech->request, "secretOf");

  if (speech->file != NULL && !has_flag (speech, "isStored"))
    say (speech, _ ("%s wants to read %s, which holds a secret of %s."), speech->who, speech->file,
         owner);
  else
    say (speech, _ ("%s wants something that may hold a secret of %s."), speech->who, owner);
}

GStrv
sb_approval_list_wishes (SbJson request, SbTranslateFunc translate)
{
  Speech *speech = &(Speech){ 0 };

  begin (speech, request, translate);
  if (asks (speech, "files"))
    wish_for_data (speech);
  if (asks (speech, "accounts"))
    wish_for_account (speech);
  if (asks (speech, "secretFiles"))
    wish_for_secret_file (speech);
  if (asks (speech, "secrets"))
    say (speech, _ ("%s wants to use its stored secrets, with code that you have not approved."),
         speech->who);
  if (asks (speech, "run"))
    say (speech, _ ("%s wants to run, and you have chosen to approve new and changed tools first."),
         speech->who);
  if (sb_json_count (sb_json_get (request, "asks")) == 0)
    say (speech, _ ("%s needs no approval at the moment."), speech->who);
  return end (speech);
}

GStrv
sb_approval_list_effects (SbJson request, SbTranslateFunc translate)
{
  g_autofree char *owner = sb_json_get_string (request, "secretOf");
  g_autofree char *guarded = NULL;
  Speech *speech = &(Speech){ 0 };

  begin (speech, request, translate);
  guarded = name_guarded (speech);
  if (asks (speech, "files") && sb_json_contains (sb_json_get (request, "hosts"), "*"))
    say (speech, _ ("This version may send any of your files and account data to any site."));
  else if (asks (speech, "files"))
    say (speech,
         _ ("Every tool, not only this one, may send any of your files and account data to %s."),
         speech->sites);
  if (asks (speech, "accounts"))
    say (
        speech,
        has_flag (speech, "isExploring")
            ? _ ("For one hour, this script and further ones that ask for no more may read, send, change and delete things as you in %s, without being shown.")
            : _ ("This version may read, send, change and delete things as you in %s."),
        guarded);
  if (asks (speech, "secretFiles"))
    say (
        speech,
        _ ("This version may read every file that holds a secret of %s, and show it to your assistant."),
        owner);
  if (asks (speech, "secrets"))
    say (speech, _ ("This version gets the secrets, and may send them wherever it can reach."));
  if (asks (speech, "run") || sb_json_count (sb_json_get (request, "asks")) == 0)
    say (speech, _ ("This version may run without asking."));
  return end (speech);
}
