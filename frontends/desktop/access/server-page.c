/* SPDX-License-Identifier: MIT */

#include "desktop/access/access.h"

static char *
list_servers (SbJson result)
{
  return sb_dup_member (result, "servers");
}

static gboolean
is_remote (SbJson server)
{
  return sb_json_equals (sb_json_get (server, "transport"), "http");
}

static const char *
get_icon (SbJson server)
{
  return is_remote (server) ? "network-server-symbolic" : "application-x-executable-symbolic";
}

static void
show_server (const char *name)
{
  sb_detail_show (&sb_servers, name, name);
}

static void
add_row (GtkWidget *list, SbJson server)
{
  g_autofree char *name = sb_json_get_string (server, "name");
  g_autofree char *origin = sb_json_get_string (server, "origin");

  sb_row_add_link (sb_json_is_true (sb_json_get (server, "isLapsed"))
                       ? sb_list_add_warning (list, name, _ ("You have to sign in again"))
                       : sb_list_add (list, get_icon (server), name,
                                      origin != NULL
                                          ? origin
                                          : _ ("A program on this computer, outside the sandbox")),
                   show_server, name);
}

void
sb_list_warn_of_command (GtkWidget *list)
{
  sb_list_add_warning (
      list, _ ("It runs outside the sandbox"),
      _ ("Like any program that you start, it can read and change all your files, and use the internet. Use only one that you trust"));
}

static void
add_credential (GtkWidget *list, SbJson server)
{
  g_autofree char *name = sb_json_get_string (server, "name");
  g_autofree char *secrets =
      sb_json_join (sb_json_get (server, is_remote (server) ? "headers" : "secrets"));
  GtkWidget *row;

  if (sb_json_is_true (sb_json_get (server, "isLapsed")))
    row = sb_list_add_warning (list, _ ("You have to sign in again"),
                               _ ("Until then, tools cannot use it"));
  else if (sb_json_is_true (sb_json_get (server, "hasLogin")))
    row = sb_list_add (list, "avatar-default-symbolic", _ ("Your login is stored"), NULL);
  else
    row = sb_list_add (list, "dialog-password-symbolic",
                       *secrets != '\0' ? _ ("Your key is stored") : _ ("It has no key or login"),
                       secrets);
  sb_row_add_button (row, NULL, _ ("Renew…"), "app.renew-server", name);
}

static void
add_check (GtkWidget *list, const char *name, int n_tools)
{
  g_autofree char *count =
      n_tools < 0 ? g_strdup (_ ("It has not been asked for its tools yet"))
                  : g_strdup_printf (
                        ngettext ("It last had %d tool", "It last had %d tools", n_tools), n_tools);

  sb_row_add_link (
      sb_list_add (list, "application-x-addon-symbolic", _ ("Check That It Works"), count),
      sb_show_server_tools, name);
}

static void
fill (SbDetail *page, SbJson server)
{
  g_autofree char *place = sb_json_get_string (server, is_remote (server) ? "origin" : "program");
  GtkWidget *list = sb_detail_add_list (page, NULL, NULL);

  sb_list_add (list, get_icon (server), is_remote (server) ? _ ("Address") : _ ("Program"), place);
  if (!is_remote (server))
    sb_list_warn_of_command (list);
  add_credential (list, server);
  add_check (list, sb_detail_get_name (page),
             (int) sb_json_to_int (sb_json_get (server, "toolCount"), -1));
  sb_detail_add_guard (page, "mcp-client.set", FALSE);
  sb_detail_offer_removal (page, "mcp-client.remove");
}

const SbAccessKind sb_servers = { "mcp-client.list", "accounts", list_servers,
                                  add_row,           fill,       "server" };
