/* SPDX-License-Identifier: MIT */

#include "desktop/access/access.h"

static char *
list_accounts (SbJson result)
{
  return sb_dup_member (result, "accounts");
}

static gboolean
is_kind (SbJson account, const char *kind)
{
  return sb_json_equals (sb_json_get (account, "kind"), kind);
}

static const char *
get_icon (SbJson account)
{
  return is_kind (account, "browser") ? "web-browser-symbolic" : "dialog-password-symbolic";
}

static void
show_account (const char *name)
{
  sb_detail_show (&sb_accounts, name, name);
}

static void
add_row (GtkWidget *list, SbJson account)
{
  g_autofree char *name = sb_json_get_string (account, "name");
  g_autofree char *sites = sb_json_join (sb_json_get (account, "hosts"));

  sb_row_add_link (sb_json_is_true (sb_json_get (account, "isLapsed"))
                       ? sb_list_add_warning (list, name, _ ("You have to sign in again"))
                       : sb_list_add (list, get_icon (account), name, sites),
                   show_account, name);
}

static void
add_credential (GtkWidget *list, SbJson account)
{
  g_autofree char *name = sb_json_get_string (account, "name");
  g_autofree char *user = sb_json_get_string (account, "user");
  GtkWidget *row;

  if (sb_json_is_true (sb_json_get (account, "isLapsed")))
    row = sb_list_add_warning (list, _ ("You have to sign in again"),
                               _ ("Until then, tools cannot use it"));
  else if (is_kind (account, "browser") || is_kind (account, "oauth"))
    row = sb_list_add (list, "avatar-default-symbolic", _ ("Your login is stored"), NULL);
  else
    row =
        sb_list_add (list, get_icon (account),
                     user != NULL ? _ ("Your password is stored") : _ ("Your key is stored"), user);
  sb_row_add_button (row, NULL, _ ("Renew…"), "app.renew-account", name);
}

static void
fill (SbDetail *page, SbJson account)
{
  g_autofree char *sites = sb_json_join (sb_json_get (account, "hosts"));
  GtkWidget *list = sb_detail_add_list (page, NULL, NULL);

  sb_list_add (list, "web-browser-symbolic", _ ("Tools act as you on these sites"), sites);
  add_credential (list, account);
  if (is_kind (account, "browser"))
    sb_list_add (list, "security-high-symbolic", _ ("Each tool asks you first"),
                 _ ("One that you approve can do all that you can there"));
  else
    sb_detail_add_guard (page, "accounts.set", TRUE);
  sb_detail_offer_removal (page, "accounts.remove");
}

const SbAccessKind sb_accounts = { "accounts.list", "accounts", list_accounts,
                                   add_row,         fill,       "account" };
