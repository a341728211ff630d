/* SPDX-License-Identifier: MIT */

/* What the Access page lists: folders, accounts, servers and approvals. Each kind has a file, which
 * words its rows and fills its page. */

#pragma once

#include "desktop/access/item-list.h"
#include "desktop/code-view.h"

G_DECLARE_FINAL_TYPE (SbDetail, sb_detail, SB, DETAIL, AdwPreferencesPage)

typedef struct
{
  const char *method;
  const char *topic;             /* beside "config" */
  char *(*list) (SbJson result); /* makes an array of objects, each with a name */
  SbRowFunc add_row;

  /* The rest is for the page of one. */
  void (*fill) (SbDetail *page, SbJson item);
  const char *uses; /* its kind for uses.list, or NULL */
} SbAccessKind;

extern const SbAccessKind sb_folders, sb_accounts, sb_servers, sb_approvals;

/* access-detail.c. The page follows the item, and is left once that has gone. */
SbDetail *sb_detail_show (const SbAccessKind *kind, const char *name, const char *title);
const char *sb_detail_get_name (gpointer page);
SbJson sb_detail_get_item (gpointer page);

/* For a kind's fill(). Returns the new group's boxed list. */
GtkWidget *sb_detail_add_list (SbDetail *self, const char *title, const char *description);

/* For fill() too: the button at the end of the page. */
void sb_detail_set_removal (SbDetail *self, const char *label, void (*ask) (gpointer page));

/* Adds a widget that stays while the item changes. */
void sb_detail_keep (SbDetail *self, GtkWidget *widget);

/* Changes the item. If that fails, the page shows it as it is again. */
void sb_detail_call (gpointer page, const char *method, char *params);

/* A kind's list() for a result that has the array as @key. */
char *sb_dup_member (SbJson result, const char *key);

/* guard.c. Adds the switches for what needs approval to @list. Without @may_guard_reads, it has
 * only that for writes. @on_change, which may be NULL, gets @owner and the new "approves". */
void sb_guard_add (GtkWidget *list, SbJson approves, gboolean may_guard_reads,
                   SbConfirmFunc on_change, gpointer owner);
const char *sb_guard_get (GtkWidget *list);

/* For the fill() of an account or a server. @method is a literal. */
void sb_detail_add_guard (SbDetail *page, const char *method, gboolean may_guard_reads);
void sb_detail_offer_removal (SbDetail *page, const char *method);

/* file-drop.c. Copies files into Documents, and then pokes @page. */
GtkWidget *sb_file_drop_new (GtkWidget *page);

/* tool-page.c. Returns the view of the page that it opens, for the caller to fill. */
SbCodeView *sb_show_source_page (const char *title);

/* server-tools-page.c */
void sb_show_server_tools (const char *name);

/* The dialogs. */
void sb_show_new_share (void);
void sb_show_new_site (void);
void sb_show_server_import (void);

/* As the window says it wherever a server is a command. */
void sb_list_warn_of_command (GtkWidget *list);

/* Pokes @widget when a drive comes or goes. */
void sb_watch_drives (GtkWidget *widget);
