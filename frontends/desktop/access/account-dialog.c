/* SPDX-License-Identifier: MIT */

/* Adding an account, and renewing one. */

#include "base/words/errors.h"
#include "desktop/access/access.h"
#include "desktop/access/sign-in.h"
#include "desktop/pages.h"

enum
{
  WEBSITE,
  KEY,
  OAUTH,
};

typedef struct
{
  GtkWidget *name, *tabs, *guard;
  GtkWidget *website;
  struct
  {
    GtkWidget *sites, *secret, *header, *query, *user;
  } key;
  struct
  {
    GtkWidget *sites, *client, *secret, *issuer, *authorize_url, *token_url, *scope, *port;
  } oauth;
} Addition;

static GtkWidget *
new_website_form (Addition *self)
{
  GtkWidget *list = sb_list_new ();

  self->website = sb_entry_row_add (list, _ ("Address of the Website"), NULL);
  return sb_group_new (
      NULL,
      _ ("You sign in as usual, in a browser window that Sunaba opens. Each tool then asks you before it uses that login."),
      list);
}

static GtkWidget *
new_key_form (Addition *self)
{
  GtkWidget *list = sb_list_new ();
  GtkWidget *more;

  self->key.sites = sb_entry_row_add (list, _ ("Address of the Service"), NULL);
  self->key.secret = sb_entry_row_add_secret (list, _ ("Key or Password"));
  more = sb_entry_row_add_expander (list, _ ("How the Key Is Sent"));
  adw_expander_row_set_subtitle (ADW_EXPANDER_ROW (more),
                                 _ ("As a bearer token, unless you fill in one of these"));
  self->key.header = sb_entry_row_add (more, _ ("In the Header Named"), NULL);
  self->key.query = sb_entry_row_add (more, _ ("In the Query Parameter Named"), NULL);
  self->key.user = sb_entry_row_add (more, _ ("With the User Name"), NULL);
  return sb_group_new (
      NULL,
      _ ("For a service that gave you an API key or token. It is sent only to that address, and tools never see it."),
      list);
}

static GtkWidget *
new_oauth_form (Addition *self)
{
  GtkWidget *list = sb_list_new ();
  GtkWidget *more;

  self->oauth.sites = sb_entry_row_add (list, _ ("Address of the Service"), NULL);
  self->oauth.client = sb_entry_row_add (list, _ ("Client ID"), NULL);
  self->oauth.issuer = sb_entry_row_add (list, _ ("Address of the Issuer"), NULL);
  more = sb_entry_row_add_expander (list, _ ("Advanced"));
  self->oauth.secret = sb_entry_row_add_secret (more, _ ("Client Secret"));
  self->oauth.scope = sb_entry_row_add (more, _ ("Scopes"), NULL);
  self->oauth.authorize_url = sb_entry_row_add (more, _ ("Authorization Address"), NULL);
  self->oauth.token_url = sb_entry_row_add (more, _ ("Token Address"), NULL);
  self->oauth.port = sb_entry_row_add (more, _ ("Redirect Port"), NULL);
  return sb_group_new (
      NULL,
      _ ("Register an app with the service first, with the redirect http://127.0.0.1/callback. You then sign in with your browser."),
      list);
}

static gboolean
is_filled (GtkWidget *field)
{
  g_autofree char *text = sb_entry_row_read (field);

  return text != NULL;
}

static gboolean
write_sites (GtkWidget *field, GString *params)
{
  g_auto (GStrv) sites = sb_entry_row_read_sites (field);

  if (sites != NULL)
    sb_json_add_strv (params, "hosts", (const char *const *) sites);
  return sites != NULL;
}

static gboolean
write_required (GtkWidget *field, char *(*read) (GtkWidget *field), GString *params,
                const char *key)
{
  g_autofree char *text = read (field);

  sb_json_add_string (params, key, text);
  return text != NULL;
}

static gboolean
write_key (const Addition *self, GString *params)
{
  sb_entry_row_write (self->key.header, params, "header");
  sb_entry_row_write (self->key.query, params, "query");
  sb_entry_row_write (self->key.user, params, "user");
  return write_sites (self->key.sites, params) &&
         write_required (self->key.secret, sb_entry_row_require, params, "secret") &&
         (is_filled (self->key.header) + is_filled (self->key.query) + is_filled (self->key.user) <=
              1 ||
          sb_entry_row_refuse (
              self->key.header,
              _ ("A key is sent in one way. Fill in only one of the header, the parameter and the user name.")));
}

static gboolean
write_endpoints (const Addition *self, GString *params)
{
  if (!is_filled (self->oauth.authorize_url) && !is_filled (self->oauth.token_url))
    return write_required (self->oauth.issuer, sb_entry_row_read_address, params, "issuer");
  if (is_filled (self->oauth.issuer))
    return sb_entry_row_refuse (
        self->oauth.issuer,
        _ ("Give either the issuer, or the addresses for authorization and tokens."));

  return write_required (self->oauth.authorize_url, sb_entry_row_read_address, params,
                         "authorizeUrl") &&
         write_required (self->oauth.token_url, sb_entry_row_read_address, params, "tokenUrl");
}

static gboolean
write_oauth (const Addition *self, GString *params)
{
  gboolean ok = write_sites (self->oauth.sites, params);

  sb_entry_row_write (self->oauth.secret, params, "secret");
  sb_json_open (params, "oauth", '{');
  sb_entry_row_write (self->oauth.scope, params, "scope");
  ok = ok && write_required (self->oauth.client, sb_entry_row_require, params, "clientId") &&
       write_endpoints (self, params) &&
       sb_entry_row_write_port (self->oauth.port, params, "redirectPort");
  sb_json_close (params, '}');
  return ok;
}

static void
add_website (SbDialog *dialog, const char *name)
{
  const Addition *self = sb_dialog_get_state (dialog);
  g_autofree char *url = sb_entry_row_read_address (self->website);

  if (url != NULL)
    sb_sign_in_to_site (dialog, name, url, TRUE);
}

static void
add_service (SbDialog *dialog, const char *name)
{
  const Addition *self = sb_dialog_get_state (dialog);
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "name", name);
  sb_json_add_string (params, "approves", sb_guard_get (self->guard));
  if ((sb_tabs_get_chosen (self->tabs) == KEY ? write_key : write_oauth) (self, params))
    sb_sign_in_call (dialog, "accounts.add", sb_json_end (g_steal_pointer (&params)),
                     (SbHandlers){ sb_sign_in_finish });
}

static void
add (SbDialog *dialog)
{
  const Addition *self = sb_dialog_get_state (dialog);
  g_autofree char *name = sb_entry_row_require (self->name);

  if (name != NULL)
    (sb_tabs_get_chosen (self->tabs) == WEBSITE ? add_website : add_service) (dialog, name);
}

void
sb_show_new_account (const char *name)
{
  SbDialog *dialog = sb_sign_in_dialog_new (_ ("Add an Account"), _ ("_Add"), add);
  Addition *self = g_new (Addition, 1);
  GtkWidget *website = new_website_form (self);
  GtkWidget *naming = sb_list_new ();

  self->name = sb_entry_row_add (naming, _ ("Name for Tools"), name);
  self->tabs = sb_tabs_new ();
  sb_tabs_add (self->tabs, _ ("_Website"), website);
  sb_tabs_add (self->tabs, _ ("_Key"), new_key_form (self));
  sb_tabs_add (self->tabs, "_OAuth", new_oauth_form (self));
  self->guard = sb_list_new ();
  sb_guard_add (self->guard, SB_JSON_NONE, TRUE, NULL, NULL);
  g_object_bind_property (website, "visible", self->guard, "visible",
                          G_BINDING_SYNC_CREATE | G_BINDING_INVERT_BOOLEAN);

  sb_dialog_set_state (dialog, self, g_free);
  sb_sign_in_add (dialog, naming);
  sb_sign_in_add (dialog, self->tabs);
  sb_sign_in_add (dialog, self->guard);
  sb_entry_row_start_at (self->name, self->tabs);
}

typedef struct
{
  char *name;
  char *url;         /* of a website */
  GtkWidget *secret; /* for any other */
  gboolean is_oauth;
} Renewal;

static void
renewal_free (gpointer data)
{
  g_autofree Renewal *self = data;

  g_free (self->url);
  g_free (self->name);
}

static void
renew (SbDialog *dialog)
{
  const Renewal *self = sb_dialog_get_state (dialog);
  g_autofree char *secret =
      self->secret != NULL
          ? (self->is_oauth ? sb_entry_row_read : sb_entry_row_require) (self->secret)
          : NULL;

  if (self->url != NULL)
    sb_sign_in_to_site (dialog, self->name, self->url, FALSE);
  else if (self->is_oauth || secret != NULL)
    sb_sign_in_call (dialog, "accounts.renew",
                     sb_json_object ("name", self->name, "secret", secret, NULL),
                     (SbHandlers){ sb_sign_in_finish });
}

static void
on_listed (gpointer dialog, SbJson result)
{
  Renewal *self = sb_dialog_get_state (dialog);
  SbJson account = sb_json_find (sb_json_get (result, "accounts"), "name", self->name);
  g_autofree char *sites = sb_json_join (sb_json_get (account, "hosts"));
  GtkWidget *list;

  if (account.text == NULL)
    {
      sb_toast (_ ("That account has been removed"));
      gtk_window_close (dialog);
      return;
    }

  list = sb_list_new ();
  sb_list_add (list, NULL, self->name, sites);
  self->url = sb_json_get_string (account, "browser");
  self->is_oauth = sb_json_equals (sb_json_get (account, "kind"), "oauth");
  if (self->is_oauth)
    self->secret = sb_entry_row_add_secret (sb_entry_row_add_expander (list, _ ("Advanced")),
                                            _ ("New Client Secret"));
  else if (self->url == NULL)
    self->secret = sb_entry_row_add_secret (list, _ ("New Key or Password"));

  sb_sign_in_add (
      dialog,
      sb_group_new (NULL,
                    self->is_oauth || self->url != NULL
                        ? _ ("You sign in again in a browser. Tools keep their approvals.")
                        : _ ("The new key replaces the old one. Tools keep their approvals."),
                    list));
  if (!self->is_oauth && self->url == NULL)
    gtk_widget_grab_focus (self->secret);
}

void
sb_show_account_renewal (const char *name)
{
  SbDialog *dialog = sb_sign_in_dialog_new (_ ("Renew an Account"), _ ("_Renew"), renew);

  sb_dialog_set_state (dialog, g_memdup2 (&(Renewal){ g_strdup (name) }, sizeof (Renewal)),
                       renewal_free);
  sb_call (dialog, "accounts.list", NULL, on_listed);
}
