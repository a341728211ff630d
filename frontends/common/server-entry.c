/* SPDX-License-Identifier: MIT */

#include "common/server-entry.h"

#include <string.h>

#include "base/reason.h"

/* ${NAME}, ${env:NAME}, ${input:NAME}, ${NAME:-FALLBACK} and $NAME. */
#define REFERENCE "\\$\\{(?:(env|input):(?!-))?([\\w./-]+)(:-[^}]*)?\\}|\\$([A-Za-z_]\\w*)"

typedef struct
{
  SbJson entry;
  gboolean has_bare_references;
  SbInputFunc ask;
  gpointer user_data;
  gboolean has_asked; /* for the last text that was filled in */
  GError *error;      /* the first */
} Reading;

static SbJson
get_first (SbJson entry, const char *const *keys)
{
  SbJson value = SB_JSON_NONE;

  for (; *keys != NULL && value.text == NULL; keys++)
    value = sb_json_get (entry, *keys);
  return value;
}

static SbJson
get_url (SbJson entry)
{
  return get_first (entry, (const char *const[]){ "httpUrl", "url", "serverUrl", NULL });
}

gboolean
sb_entry_is_disabled (SbJson entry)
{
  SbJson enabled = sb_json_get (entry, "enabled");

  return sb_json_is_true (sb_json_get (entry, "disabled")) ||
         (sb_json_type (enabled) == SB_JSON_BOOLEAN && !sb_json_is_true (enabled));
}

static gboolean
is_our_program (SbJson word)
{
  g_autofree char *text = sb_json_to_string (word);

  return text != NULL &&
         (g_str_equal (text, "sunaba-mcp") || g_str_has_suffix (text, "/sunaba-mcp"));
}

/* It may be run through another program, such as env. */
gboolean
sb_entry_is_sunaba (SbJson entry)
{
  SbJson word;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (entry, "args"));
       sb_json_next (&iter, NULL, &word);)
    if (is_our_program (word))
      return TRUE;

  return is_our_program (sb_json_get (entry, "command"));
}

gboolean
sb_entry_has_filter (SbJson entry)
{
  return sb_json_count (
             get_first (entry, (const char *const[]){ "enabled_tools", "disabled_tools",
                                                      "includeTools", "excludeTools", NULL })) > 0;
}

char *
sb_entry_describe (SbJson entry)
{
  g_autofree char *url = sb_json_to_string (get_url (entry));
  g_autoptr (GUri) uri = url != NULL ? g_uri_parse (url, G_URI_FLAGS_PARSE_RELAXED, NULL) : NULL;
  char *command = sb_json_get_string (entry, "command");

  return command != NULL
             ? command
             : g_strdup (uri != NULL && g_uri_get_host (uri) != NULL ? g_uri_get_host (uri)
                                                                     : "remote");
}

static void
note_unset (Reading *reading, const char *name)
{
  if (reading->error == NULL)
    sb_fail_for (&reading->error, SB_REASON ("import-variable", name), SB_ERROR_SETTINGS_REQUIRED,
                 "It needs the variable %s, which is not set. Set it, and import it again.", name);
}

static char *
ask_input (Reading *reading, const char *name)
{
  char *value = reading->error == NULL ? reading->ask (name, reading->user_data) : NULL;

  reading->has_asked = TRUE;
  if (value == NULL && reading->error == NULL)
    sb_fail (&reading->error, SB_ERROR_SETTINGS_REQUIRED,
             "It needs the input %s. Type it at the prompt, or pipe it in.", name);
  return value;
}

static char *
look_up (const char *name)
{
  if (g_str_equal (name, "userHome"))
    return g_strdup (g_get_home_dir ());
  if (g_str_equal (name, "workspaceFolder"))
    return g_get_current_dir ();

  return g_strdup (
      g_str_equal (name, "pathSeparator") || g_str_equal (name, "/") ? "/" : g_getenv (name));
}

static gboolean
replace_reference (const GMatchInfo *match, GString *out, gpointer user_data)
{
  Reading *reading = user_data;
  g_auto (GStrv) groups = g_match_info_fetch_all (match);
  gboolean is_bare = g_strv_length (groups) == 5;
  const char *name = groups[is_bare ? 4 : 2];
  const char *fallback = !is_bare && groups[3] != NULL ? groups[3] + strlen (":-") : NULL;
  g_autofree char *value = NULL;

  if (is_bare && !reading->has_bare_references)
    value = g_strdup (groups[0]);
  else
    value = g_str_equal (groups[1], "input") ? ask_input (reading, name) : look_up (name);

  if (fallback != NULL && (value == NULL || *value == '\0'))
    g_string_append (out, fallback);
  else if (value != NULL)
    g_string_append (out, value);
  else
    note_unset (reading, name);
  return FALSE;
}

/* A number or a boolean stands for its text. Anything else gives NULL. */
static char *
fill_in (Reading *reading, SbJson value)
{
  g_autoptr (GRegex) reference = g_regex_new (REFERENCE, G_REGEX_RAW, 0, NULL);
  g_autofree char *text = sb_json_to_string (value);

  reading->has_asked = FALSE;
  if (text != NULL)
    return g_regex_replace_eval (reference, text, -1, 0, 0, replace_reference, reading, NULL);

  return sb_json_type (value) == SB_JSON_NUMBER || sb_json_type (value) == SB_JSON_BOOLEAN
             ? sb_json_dup (value)
             : NULL;
}

/* A value that had to be asked for is added to @secrets, unless that is NULL. */
static void
read_table (Reading *reading, const char *key, GHashTable *table, GPtrArray *secrets)
{
  SbJson name, member;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (reading->entry, key));
       sb_json_next (&iter, &name, &member) && name.text != NULL;)
    {
      char *value = fill_in (reading, member);

      if (value != NULL)
        g_hash_table_replace (table, sb_json_to_string (name), value);
      if (reading->has_asked && secrets != NULL)
        g_ptr_array_add (secrets, sb_json_to_string (name));
    }
}

static void
read_program (Reading *reading, SbDraft *draft)
{
  g_auto (GStrv) passed = sb_json_to_strv (sb_json_get (reading->entry, "env_vars"));
  SbJson item;

  g_ptr_array_add (draft->command, fill_in (reading, sb_json_get (reading->entry, "command")));
  for (SbJsonIter iter = sb_json_iter (sb_json_get (reading->entry, "args"));
       sb_json_next (&iter, NULL, &item);)
    g_ptr_array_add (draft->command, fill_in (reading, item));

  draft->folder = fill_in (reading, sb_json_get (reading->entry, "cwd"));
  for (char **name = passed; *name != NULL; name++)
    if (g_getenv (*name) != NULL)
      g_hash_table_replace (draft->env, g_strdup (*name), g_strdup (g_getenv (*name)));
  read_table (reading, "env", draft->env, draft->secrets);
}

/* Codex names the variables that hold a header's value. */
static void
read_headers_by_variable (Reading *reading, SbDraft *draft)
{
  g_autofree char *bearer = sb_json_get_string (reading->entry, "bearer_token_env_var");
  SbJson name, member;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (reading->entry, "env_http_headers"));
       sb_json_next (&iter, &name, &member) && name.text != NULL;)
    {
      g_autofree char *variable = sb_json_to_string (member);

      if (variable != NULL && g_getenv (variable) != NULL)
        g_hash_table_replace (draft->headers, sb_json_to_string (name),
                              g_strdup (g_getenv (variable)));
    }

  if (bearer != NULL && g_getenv (bearer) == NULL)
    note_unset (reading, bearer);
  else if (bearer != NULL)
    g_hash_table_replace (draft->headers, g_strdup ("Authorization"),
                          g_strconcat ("Bearer ", g_getenv (bearer), NULL));
}

static void
read_client (Reading *reading, SbDraft *draft)
{
  SbJson oauth = sb_json_get (reading->entry, "oauth");
  g_autofree char *id = fill_in (reading, sb_json_get (oauth, "clientId"));
  g_autofree char *secret = fill_in (reading, sb_json_get (oauth, "clientSecret"));
  g_auto (GStrv) scopes = sb_json_to_strv (sb_json_get (oauth, "scopes"));
  g_autofree char *scope = g_strjoinv (" ", scopes);

  if (id == NULL)
    return;

  draft->oauth = sb_json_new ('{');
  sb_json_add_string (draft->oauth, "clientId", id);
  sb_json_add_string (draft->oauth, "clientSecret", secret);
  sb_json_add_string (draft->oauth, "scope", scope);
  sb_json_add (draft->oauth, "redirectPort", sb_json_get (oauth, "callbackPort"));
}

static void
read_remote (Reading *reading, SbDraft *draft)
{
  draft->url = fill_in (reading, get_url (reading->entry));
  read_table (reading, "headers", draft->headers, NULL);
  read_table (reading, "http_headers", draft->headers, NULL);
  read_headers_by_variable (reading, draft);
  read_client (reading, draft);
}

gboolean
sb_entry_read (SbJson entry, gboolean has_bare_references, SbInputFunc ask, gpointer user_data,
               SbDraft *draft, GError **error)
{
  Reading reading = { entry, has_bare_references, ask, user_data };
  SbJson type = sb_json_get (entry, "type");

  if (sb_json_equals (type, "sse") || sb_json_equals (type, "ws"))
    return sb_fail_for (
        error, SB_REASON ("import-transport"), SB_ERROR_INVALID_CONFIG,
        "It uses neither stdio nor Streamable HTTP. Many such servers also speak that, at an address that ends in /mcp: add it with --url.");
  if (sb_json_get (entry, "envFile").text != NULL)
    return sb_fail_for (
        error, SB_REASON ("import-env-file"), SB_ERROR_INVALID_CONFIG,
        "It has an envFile, which is not read. Add it with \"sunaba server add\", and --env or --secret.");

  if (sb_json_type (sb_json_get (entry, "command")) == SB_JSON_STRING)
    read_program (&reading, draft);
  else if (sb_json_type (get_url (entry)) == SB_JSON_STRING)
    read_remote (&reading, draft);
  else
    return sb_fail_for (error, SB_REASON ("import-undefined"), SB_ERROR_INVALID_CONFIG,
                        "It has neither a command nor a URL.");

  return sb_propagate (reading.error, error);
}
