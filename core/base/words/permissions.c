/* SPDX-License-Identifier: MIT */

#include "base/words/permissions.h"

#include "base/account-name.h"

/* Marks a text for po/, whose translation the window looks up. */
#define N_(text) text

const char sb_any_host_title[] = N_ ("Any site on the internet");

static const SbPermissionWords words[] = {
  [SB_PERMISSION_NETWORK] = { "reaches ", "It reaches ", "network-workgroup-symbolic",
                              N_ ("Connects to sites") },
  [SB_PERMISSION_NO_NETWORK] = { "no network", "It has no network", "network-offline-symbolic",
                                 N_ ("Connects to no site") },
  [SB_PERMISSION_ACCOUNTS] = { "signs in as ", "It uses your accounts: ", "avatar-default-symbolic",
                               N_ ("Uses your accounts") },
  [SB_PERMISSION_WRITES] = { "reads and writes files",
                             "It reads and changes the files in the sandbox, and in shared folders as far as you allow",
                             "document-edit-symbolic", N_ ("Reads and changes files"),
                             N_ ("In Sunaba’s folders, and in shared folders as far as you allow") },
  [SB_PERMISSION_READS] = { "reads files",
                            "It reads the files in the sandbox and in shared folders",
                            "folder-symbolic", N_ ("Reads files"),
                            N_ ("In Sunaba’s folders and in shared folders") },
  [SB_PERMISSION_NO_FILES] = { "no files", "It reads only files that are passed to it",
                               "folder-symbolic", N_ ("Reads none of your files"),
                               N_ ("Except those that you give it") },
  [SB_PERMISSION_BROWSER] = { "uses a browser",
                              "It uses a browser, which reaches only the same hosts",
                              "web-browser-symbolic", N_ ("Uses a browser"),
                              N_ ("The browser opens only the same sites") },
  [SB_PERMISSION_PLUGINS] = { "plugins: ", "It uses the plugins: ", "application-x-addon-symbolic",
                              N_ ("Uses add-ons that you installed") },
  [SB_PERMISSION_TOOLS] = { "calls ", "It calls these tools, each with permissions of its own: ",
                            "system-run-symbolic",
                            N_ ("Runs other tools, each with its own permissions") },
};

char *
sb_name_hosts (SbJson domains)
{
  return sb_json_contains (domains, "*") ? g_strdup ("any host on the internet")
                                         : sb_json_join (domains);
}

static void
append_account (GString *text, const char *name, SbJson terms, gboolean only_guarded)
{
  g_autofree char *shown = sb_accounts_put_in_words (name);
  g_autofree char *hosts = sb_json_join (sb_json_get (terms, "hosts"));

  if (only_guarded && sb_json_equals (sb_json_get (terms, "approves"), "nothing"))
    return;

  g_string_append_printf (text, "%s%s", text->len > 0 ? ", " : "", shown);
  if (*hosts != '\0')
    g_string_append_printf (text, " (%s)", hosts);
}

char *
sb_permissions_name_accounts (SbJson permissions, gboolean only_guarded)
{
  g_auto (GStrv) names = sb_json_to_strv (sb_json_get (permissions, "accounts"));
  SbJsonIter servers = sb_json_iter (sb_json_get (permissions, "serverTerms"));
  GString *text = g_string_new (NULL);
  SbJson key, terms;

  for (char **name = names; *name != NULL; name++)
    append_account (text, *name, sb_json_get (sb_json_get (permissions, "accountTerms"), *name),
                    only_guarded);

  while (only_guarded && sb_json_next (&servers, &key, &terms))
    {
      g_autofree char *name = sb_json_to_string (key);

      append_account (text, name, terms, TRUE);
    }

  return g_string_free (text, FALSE);
}

static void
add (GArray *list, SbPermissionKind kind, const char *names, gboolean is_any_host)
{
  SbPermission permission = { kind, &words[kind], g_strdup (names), is_any_host };

  g_array_append_val (list, permission);
}

static void
permission_clear (gpointer permission)
{
  g_free (((SbPermission *) permission)->names);
}

GArray *
sb_permissions_read (SbJson permissions)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (SbPermission));
  g_autofree char *hosts = sb_name_hosts (sb_json_get (permissions, "domainsAllowed"));
  g_autofree char *accounts = sb_permissions_name_accounts (permissions, FALSE);
  g_autofree char *plugins = sb_json_join (sb_json_get (permissions, "capabilities"));
  g_autofree char *tools = sb_json_join (sb_json_get (permissions, "toolsAllowed"));
  SbJson domains, reads, writes, type;

  sb_json_unpack (permissions, "domainsAllowed", &domains, "fsEnabled", &reads, "fsWriteEnabled",
                  &writes, "type", &type, NULL);
  g_array_set_clear_func (list, permission_clear);

  /* What it lacks itself, a tool that it calls may have. */
  if (*hosts != '\0' || (*accounts == '\0' && *tools == '\0'))
    add (list, *hosts != '\0' ? SB_PERMISSION_NETWORK : SB_PERMISSION_NO_NETWORK, hosts,
         sb_json_contains (domains, "*"));
  if (*accounts != '\0')
    add (list, SB_PERMISSION_ACCOUNTS, accounts, FALSE);
  if (sb_json_is_true (reads) || *tools == '\0')
    add (list,
         sb_json_is_true (writes)  ? SB_PERMISSION_WRITES
         : sb_json_is_true (reads) ? SB_PERMISSION_READS
                                   : SB_PERMISSION_NO_FILES,
         "", FALSE);
  if (type.text != NULL)
    add (list, SB_PERMISSION_BROWSER, "", FALSE);
  if (*plugins != '\0')
    add (list, SB_PERMISSION_PLUGINS, plugins, FALSE);
  if (*tools != '\0')
    add (list, SB_PERMISSION_TOOLS, tools, FALSE);
  return list;
}

char *
sb_permissions_summarize (SbJson permissions)
{
  g_autoptr (GArray) list = sb_permissions_read (permissions);
  GString *line = g_string_new (NULL);

  for (guint i = 0; i < list->len; i++)
    {
      const SbPermission *permission = &g_array_index (list, SbPermission, i);

      /* The type of tool leads the line. */
      if (permission->kind == SB_PERMISSION_BROWSER)
        g_string_prepend (g_string_prepend (line, "; "), permission->words->phrase);
      else
        g_string_append_printf (line, "%s%s%s", i > 0 ? "; " : "", permission->words->phrase,
                                permission->names);
    }

  return g_string_free (line, FALSE);
}

void
sb_permissions_explain (SbJson permissions, GString *out)
{
  g_autoptr (GArray) list = sb_permissions_read (permissions);

  for (guint i = 0; i < list->len; i++)
    {
      const SbPermission *permission = &g_array_index (list, SbPermission, i);

      g_string_append_printf (out, "  %s%s.\n", permission->words->sentence, permission->names);
    }
}
