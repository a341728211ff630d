/* SPDX-License-Identifier: MIT */

/* Signing in to a website. The user then confirms the sites whose logins are kept, since tools get
 * all that those logins can do. */

#include "base/words/errors.h"
#include "common/display.h"
#include "desktop/access/sign-in.h"

typedef struct
{
  char *name;
  char *url;
  gboolean is_new;
  char *opened;      /* the result of accounts.open-browser */
  GPtrArray *others; /* a switch for each of its otherHosts */
  GtkWidget *more;
} Login;

static void
login_free (gpointer data)
{
  g_autofree Login *login = data;

  g_ptr_array_unref (login->others);
  g_free (login->opened);
  g_free (login->url);
  g_free (login->name);
}

static Login *
get (gpointer dialog)
{
  return g_object_get_data (dialog, "login");
}

static GString *
start_request (const Login *login)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "name", login->name);
  sb_json_add_string (params, "browser", login->is_new ? login->url : NULL);
  sb_json_add_string (params, "approves", login->is_new ? "all" : NULL);
  return params;
}

static gboolean
write_hosts (const Login *login, GString *params)
{
  g_auto (GStrv) others = sb_json_to_strv (sb_json_get (sb_json_of (login->opened), "otherHosts"));
  g_autofree char *typed = sb_entry_row_read (login->more);
  g_auto (GStrv) more = typed != NULL ? sb_entry_row_read_sites (login->more) : g_new0 (char *, 1);

  sb_json_open (params, "hosts", '[');
  sb_json_add_members (params, sb_json_get (sb_json_of (login->opened), "hosts"));
  for (guint i = 0; i < login->others->len; i++)
    sb_json_add_string (params, NULL,
                        gtk_switch_get_active (login->others->pdata[i]) ? others[i] : NULL);
  for (char **site = more; site != NULL && *site != NULL; site++)
    sb_json_add_string (params, NULL, *site);
  sb_json_close (params, ']');
  return more != NULL;
}

/* Only without a login is there a reason to sign in again. */
static void
on_not_stored (gpointer dialog, const GError *error)
{
  if (g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND))
    sb_sign_in_show_form (dialog);
  sb_dialog_fail (dialog, error);
}

static void
store (SbDialog *dialog)
{
  const Login *login = get (dialog);
  g_autoptr (GString) params = start_request (login);

  if (login->is_new && !write_hosts (login, params))
    return;

  sb_json_add (params, "login", sb_json_get (sb_json_of (login->opened), "login"));
  sb_call_full (dialog, login->is_new ? "accounts.add" : "accounts.renew",
                sb_json_end (g_steal_pointer (&params)),
                (SbHandlers){ sb_sign_in_finish, on_not_stored });
}

static GtkWidget *
list_own_sites (SbJson opened)
{
  g_autofree char *own = sb_json_join (sb_json_get (opened, "hosts"));
  GtkWidget *list = sb_list_new ();

  sb_list_add (list, "web-browser-symbolic", own, NULL);
  return sb_group_new (_ ("Keep This Login?"),
                       _ ("Tools that you approve can then do all that you can on these sites"),
                       list);
}

static GtkWidget *
list_other_sites (Login *login)
{
  g_auto (GStrv) others = sb_json_to_strv (sb_json_get (sb_json_of (login->opened), "otherHosts"));
  GtkWidget *list = sb_list_new ();

  for (char **site = others; *site != NULL; site++)
    g_ptr_array_add (login->others, sb_list_add_switch (list, *site, NULL, FALSE));
  login->more = sb_entry_row_add (list, _ ("More Sites to Keep"), NULL);
  return sb_group_new (
      _ ("Other Sites"),
      _ ("Nothing is kept of other sites that the browser reached, unless you choose them. Leave out one that you only signed in through"),
      list);
}

static void
add_warning (GtkWidget *step, const char *title, SbJson names)
{
  g_autofree char *joined = sb_json_join (names);
  GtkWidget *list = *joined != '\0' ? sb_list_new () : NULL;

  if (list == NULL)
    return;

  sb_list_add_warning (list, title, joined);
  gtk_box_append (GTK_BOX (step), list);
}

/* A window that was closed without signing in must not cost a login that still works. */
static GtkWidget *
ask_to_replace (void)
{
  return sb_group_new (
      _ ("Replace the Stored Login?"), NULL,
      sb_label_new (
          _ ("If you closed the browser without signing in, cancel to keep the login that you have."),
          "body"));
}

static void
on_closed (gpointer dialog, SbJson opened)
{
  Login *login = get (dialog);
  GtkWidget *step = gtk_box_new (GTK_ORIENTATION_VERTICAL, 24);

  login->opened = sb_json_dup (opened);
  gtk_box_append (GTK_BOX (step), login->is_new ? list_own_sites (opened) : ask_to_replace ());
  add_warning (step, _ ("Your preferences kept the browser from these sites"),
               sb_json_get (opened, "refusedHosts"));
  add_warning (step, _ ("Some of the site’s data could not be kept"),
               sb_json_get (sb_json_get (opened, "login"), "leftOut"));
  if (login->is_new)
    gtk_box_append (GTK_BOX (step), list_other_sites (login));
  sb_sign_in_show_step (dialog, step, login->is_new ? _ ("_Keep") : _ ("_Replace"), store);
}

static void
open_browser (gpointer dialog, SbJson checked)
{
  g_autoptr (GString) params = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  sb_json_add_string (params, "url", get (dialog)->url);
  if (!sb_json_add_display (params, NULL))
    {
      error = g_error_new_literal (
          SB_WORDED_ERROR, 0,
          _ ("Signing in to a website works only on this computer’s own screen."));
      sb_dialog_fail (dialog, error);
      return;
    }

  sb_sign_in_call (dialog, "accounts.open-browser", sb_json_end (g_steal_pointer (&params)),
                   (SbHandlers){ on_closed });
  sb_sign_in_instruct (dialog,
                       _ ("A browser window opens. Sign in there, and then close that window."));
}

void
sb_sign_in_to_site (SbDialog *dialog, const char *name, const char *url, gboolean is_new)
{
  Login login = { g_strdup (name), g_strdup (url), is_new, .others = g_ptr_array_new () };
  GString *check;

  g_object_set_data_full (G_OBJECT (dialog), "login", g_memdup2 (&login, sizeof login), login_free);
  if (!is_new)
    {
      open_browser (dialog, SB_JSON_NONE);
      return;
    }

  check = start_request (&login);
  sb_json_add_boolean (check, "checkOnly", TRUE);
  sb_dialog_call (dialog, "accounts.add", sb_json_end (check), open_browser);
}
