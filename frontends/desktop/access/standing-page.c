/* SPDX-License-Identifier: MIT */

/* Standing approvals: those of a tool or a script, and those of a site. */

#include <string.h>

#include "desktop/access/access.h"
#include "desktop/entry-row.h"
#include "desktop/words.h"

#define RENEWAL_MS (G_TIME_SPAN_HOUR / 1000)

static const SbAccessKind subjects, sites;

static const struct
{
  const char *key; /* of a flag, or of a list of names */
  const char *icon;
  const char *text;
} allowances[] = {
  { "sendsAnywhere", "network-transmit-symbolic", N_ ("May send your files and data to any site") },
  { "accounts", "avatar-default-symbolic", N_ ("May act as you with your accounts") },
  { "servers", "network-server-symbolic", N_ ("May make changes through your servers") },
  { "secretsOf", "dialog-password-symbolic",
    N_ ("May read files that hold the secrets of other tools") },
  { "hasSecrets", "dialog-password-symbolic", N_ ("May use the secrets that are stored for it") },
  { "runs", "media-playback-start-symbolic", N_ ("May run") },
};

static gboolean
allows (SbJson held, const char *key)
{
  return sb_json_is_true (sb_json_get (held, key)) || sb_json_count (sb_json_get (held, key)) > 0;
}

static gboolean
is_script (SbJson held)
{
  return sb_json_is_true (sb_json_get (held, "isScript"));
}

static char *
word_since (SbJson held)
{
  g_autofree char *time = sb_word_time (sb_json_get (held, "since"));

  return *time != '\0' ? g_strdup_printf (_ ("Since %s"), time) : NULL;
}

/* NULL unless the approval is a timed one. */
static char *
word_edits (SbJson held)
{
  g_autofree char *until = sb_word_time (sb_json_get (held, "editsUntil"));
  g_autofree char *ended = sb_word_time (sb_json_get (held, "editsEnded"));

  if (*until != '\0')
    return g_strdup_printf (_ ("New versions are covered until %s"), until);
  return *ended != '\0' ? g_strdup_printf (_ ("New versions were covered until %s"), ended) : NULL;
}

static const char *
word_site (const char *pattern)
{
  return g_str_equal (pattern, "*") ? _ ("Every site") : pattern;
}

static char *
summarize (SbJson held)
{
  g_autofree char *since = word_since (held);
  g_autofree char *until = word_edits (held);
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (allowances); i++)
    if (allows (held, allowances[i].key))
      g_string_append_printf (text, "%s\n", _ (allowances[i].text));
  g_string_append (text, sb_json_get (held, "editsUntil").text != NULL ? until : since);
  return g_string_free (text, FALSE);
}

static void
show_tool (const char *name)
{
  sb_detail_show (&subjects, name, name);
}

static void
show_script (const char *name)
{
  sb_detail_show (&subjects, name, _ ("One-Off Script"));
}

static void
show_site (const char *pattern)
{
  sb_detail_show (&sites, pattern, word_site (pattern));
}

static void
add_site_row (GtkWidget *list, const char *pattern)
{
  sb_row_add_link (sb_list_add (list, "web-browser-symbolic", word_site (pattern),
                                _ ("Any tool may send your files and data here")),
                   show_site, pattern);
}

static void
add_row (GtkWidget *list, SbJson held)
{
  gboolean is_site = sb_json_get (held, "isScript").text == NULL;
  g_autofree char *name = sb_json_get_string (held, "name");
  g_autofree char *summary = is_site ? NULL : summarize (held);

  if (is_site)
    add_site_row (list, name);
  else
    sb_row_add_link (sb_list_add (list, "application-x-addon-symbolic",
                                  is_script (held) ? _ ("One-Off Script") : name, summary),
                     is_script (held) ? show_script : show_tool, name);
}

static void
add_lifetime (GtkWidget *list, SbJson held)
{
  g_autofree char *since = word_since (held);

  sb_list_add (list, "document-open-recent-symbolic", _ ("Approved until you remove it"), since);
}

static void
renew (gpointer page, const char *name)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "name", name);
  sb_json_add_int (params, "forMs", RENEWAL_MS);
  sb_detail_call (page, "approvals.renew", sb_json_end (params));
}

static void
ask_to_renew (gpointer page)
{
  sb_ask_first (
      page, _ ("Renew for an Hour?"),
      _ ("For an hour from now, your assistant can change the code and run it without showing you, as long as it asks for no more."),
      _ ("_Renew"), renew, sb_detail_get_name (page));
}

static void
add_edits (SbDetail *page, GtkWidget *list, SbJson held)
{
  g_autofree char *text = word_edits (held);

  if (text != NULL)
    sb_row_add_action (sb_list_add (list, "document-edit-symbolic", text, NULL), _ ("Renew…"),
                       ask_to_renew, page);
}

static void
on_source (gpointer view, SbJson result)
{
  SbJson held =
      sb_json_find (sb_json_get (result, "approvals"), "name", g_object_get_data (view, "script"));
  g_autofree char *source = sb_json_get_string (held, "source");
  g_autofree char *shown = sb_shorten (source, SB_MAX_SHOWN_CHARS);

  sb_code_view_set_text (view, shown, "js");
}

static void
show_source (const char *script)
{
  SbCodeView *view = sb_show_source_page (_ ("One-Off Script"));

  g_object_set_data_full (G_OBJECT (view), "script", g_strdup (script), g_free);
  sb_call (view, "approvals.standing", sb_json_object ("sourceOf", script, NULL), on_source);
}

static void
add_origin (GtkWidget *list, SbJson held)
{
  g_autofree char *name = sb_json_get_string (held, "name");

  if (is_script (held))
    sb_row_add_link (sb_list_add (list, "text-x-generic-symbolic", _ ("Source Code"), NULL),
                     show_source, name);
  else if (strchr (name, '/') == NULL)
    sb_row_add_button (
        sb_list_add (list, "application-x-addon-symbolic", _ ("The Tool and Its Runs"), NULL),
        "go-next-symbolic", _ ("Details"), "app.show-tool", name);
}

static void
add_sites (SbDetail *page, SbJson held)
{
  g_auto (GStrv) patterns = sb_json_to_strv (sb_json_get (held, "hosts"));
  GtkWidget *list =
      patterns[0] != NULL
          ? sb_detail_add_list (
                page, _ ("Approved Sites That It Can Reach"),
                _ ("These are approved for every tool, and stay when you remove this approval"))
          : NULL;

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    add_site_row (list, *pattern);
}

static void
revoke_subject (gpointer page, const char *name)
{
  sb_detail_call (page, "approvals.revoke", sb_json_object ("name", name, NULL));
}

static void
ask_to_revoke_subject (gpointer page)
{
  sb_ask_first (
      page, _ ("Remove This Approval?"),
      _ ("It has to ask you again, also when it runs on a schedule. A run that is under way with this approval is stopped."),
      _ ("_Remove"), revoke_subject, sb_detail_get_name (page));
}

static void
fill_subject (SbDetail *page, SbJson held)
{
  GtkWidget *list = sb_detail_add_list (page, _ ("Without Asking You"), NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (allowances); i++)
    {
      g_autofree char *names = sb_json_join (sb_json_get (held, allowances[i].key));

      if (allows (held, allowances[i].key))
        sb_list_add (list, allowances[i].icon, _ (allowances[i].text), names);
    }

  add_edits (page, list, held);
  list = sb_detail_add_list (page, NULL, NULL);
  add_lifetime (list, held);
  add_origin (list, held);
  add_sites (page, held);
  sb_detail_set_removal (page, _ ("_Remove…"), ask_to_revoke_subject);
}

static void
revoke_site (gpointer page, const char *pattern)
{
  sb_detail_call (page, "approvals.revoke", sb_json_object ("name", pattern, "kind", "host", NULL));
}

static void
ask_to_revoke_site (gpointer page)
{
  sb_ask_first (
      page, _ ("Remove This Approval?"),
      _ ("Tools have to ask you again before they send your files or data there. A run that is under way with this approval is stopped."),
      _ ("_Remove"), revoke_site, sb_detail_get_name (page));
}

static void
fill_site (SbDetail *page, SbJson held)
{
  GtkWidget *list = sb_detail_add_list (page, NULL, NULL);

  sb_list_add (list, "network-transmit-symbolic", _ ("Any tool may send your files and data here"),
               _ ("That includes what it reads from your accounts and servers"));
  add_lifetime (list, held);
  sb_detail_set_removal (page, _ ("_Remove…"), ask_to_revoke_site);
}

static char *
list_subjects (SbJson result)
{
  return sb_dup_member (result, "approvals");
}

static char *
list_sites (SbJson result)
{
  return sb_dup_member (result, "hosts");
}

static char *
list_both (SbJson result)
{
  GString *out = sb_json_new ('[');

  sb_json_add_members (out, sb_json_get (result, "hosts"));
  sb_json_add_members (out, sb_json_get (result, "approvals"));
  return sb_json_end (out);
}

static const SbAccessKind subjects = { "approvals.standing", "approvals", list_subjects,
                                       .fill = fill_subject };
static const SbAccessKind sites = { "approvals.standing", "approvals", list_sites,
                                    .fill = fill_site, "host" };
const SbAccessKind sb_approvals = { "approvals.standing", "approvals", list_both, add_row };

/* approvals.grant takes a name without a dot or a port for a tool's. */
static void
approve_site (SbDialog *dialog)
{
  GtkWidget *field = sb_dialog_get_state (dialog);
  g_auto (GStrv) patterns = sb_entry_row_read_sites (field);

  if (patterns == NULL)
    return;

  if (g_strv_length (patterns) != 1 ||
      (strpbrk (patterns[0], ".:") == NULL && !g_str_equal (patterns[0], "localhost")))
    sb_entry_row_refuse (field, _ ("Enter the address of one site, such as example.com."));
  else
    sb_dialog_call (dialog, "approvals.grant", sb_json_object ("name", patterns[0], NULL),
                    sb_dialog_close);
}

void
sb_show_new_site (void)
{
  SbDialog *dialog = sb_dialog_new (_ ("Approve a Site"), _ ("_Approve"), approve_site);
  GtkWidget *list = sb_list_new ();
  GtkWidget *field = sb_entry_row_add (list, _ ("Address of the Site"), NULL);

  sb_dialog_set_state (dialog, field, NULL);
  sb_dialog_add (
      dialog,
      sb_group_new (
          NULL,
          _ ("Any tool can then send your files, and what it reads from your accounts, to that whole site without asking you."),
          list));
  sb_dialog_set_ready (dialog);
  gtk_widget_grab_focus (field);
}
