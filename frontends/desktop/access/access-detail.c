/* SPDX-License-Identifier: MIT */

/* The page of one folder, account, server or approval: what its kind has to say, then which tools
 * may use it and which have. */

#include "desktop/access/access.h"
#include "desktop/focus.h"
#include "desktop/window.h"
#include "desktop/words.h"

#define GROUP_SPACING 24

struct _SbDetail
{
  AdwPreferencesPage parent_instance;
  const SbAccessKind *kind;
  char *name;
  char *item;
  GtkBox *content;
  GtkBox *facts;
  GtkWidget *allowed;
  GtkWidget *uses;
  GtkButton *removal;
  void (*ask_to_remove) (gpointer page);
};

G_DEFINE_FINAL_TYPE (SbDetail, sb_detail, ADW_TYPE_PREFERENCES_PAGE)

char *
sb_dup_member (SbJson result, const char *key)
{
  return sb_json_dup (sb_json_get (result, key));
}

static void
add_allowed (GtkWidget *list, SbJson tool)
{
  g_autofree char *name = sb_json_get_string (tool, "name");

  sb_row_add_button (sb_list_add (list, NULL, name, NULL), "go-next-symbolic", _ ("Details"),
                     "app.show-tool", name);
}

static void
add_use (GtkWidget *list, SbJson use)
{
  g_autofree char *name = sb_json_get_string (use, "name");
  g_autofree char *id = sb_json_get_string (use, "taskId");
  g_autofree char *time = sb_word_time (sb_json_get (use, "endedAt"));

  sb_row_add_button (sb_list_add (list, NULL, name != NULL ? name : _ ("One-off scripts"), time),
                     "go-next-symbolic", _ ("Show the Run"), "app.show-task", id);
}

static void
on_uses (gpointer owner, SbJson result)
{
  sb_item_list_set (SB_DETAIL (owner)->allowed, sb_json_get (result, "allowed"));
  sb_item_list_set (SB_DETAIL (owner)->uses, sb_json_get (result, "uses"));
}

/* If the item has gone meanwhile, the next refresh leaves the page. */
static void
on_no_uses (gpointer owner, const GError *error)
{
  if (!g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND) &&
      !g_error_matches (error, SB_ERROR, SB_ERROR_INTERRUPTED))
    sb_show_error (owner, error);
}

static void
fill (SbDetail *self)
{
  g_autoptr (GArray) focus = sb_focus_save (GTK_WIDGET (self->facts));

  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (self->facts))) != NULL;)
    gtk_box_remove (self->facts, child);
  self->kind->fill (self, sb_json_of (self->item));
  sb_focus_restore (GTK_WIDGET (self->facts), focus);
}

static void
on_listed (gpointer owner, SbJson result)
{
  SbDetail *self = owner;
  g_autofree char *items = self->kind->list (result);
  g_autofree char *item = sb_json_dup (sb_json_find (sb_json_of (items), "name", self->name));

  if (item == NULL)
    {
      if (gtk_stack_get_visible_child (GTK_STACK (gtk_widget_get_parent (owner))) == owner)
        gtk_widget_activate_action (owner, "win.back", NULL);
      return;
    }

  if (self->kind->uses != NULL)
    sb_call_full (self, "uses.list",
                  sb_json_object ("kind", self->kind->uses, "name", self->name, NULL),
                  (SbHandlers){ on_uses, on_no_uses });
  if (g_strcmp0 (item, self->item) == 0)
    return;

  g_free (self->item);
  self->item = g_steal_pointer (&item);
  fill (self);
}

static void
refresh (gpointer owner)
{
  sb_call (owner, SB_DETAIL (owner)->kind->method, NULL, on_listed);
}

static void
on_not_changed (gpointer owner, const GError *error)
{
  fill (owner);
  sb_show_error (owner, error);
}

void
sb_detail_call (gpointer page, const char *method, char *params)
{
  sb_call_full (page, method, params, (SbHandlers){ .on_error = on_not_changed });
}

const char *
sb_detail_get_name (gpointer page)
{
  return SB_DETAIL (page)->name;
}

SbJson
sb_detail_get_item (gpointer page)
{
  return sb_json_of (SB_DETAIL (page)->item);
}

GtkWidget *
sb_detail_add_list (SbDetail *self, const char *title, const char *description)
{
  GtkWidget *list = sb_list_new ();

  gtk_box_append (self->facts, sb_group_new (title, description, list));
  return list;
}

void
sb_detail_keep (SbDetail *self, GtkWidget *widget)
{
  gtk_box_insert_child_after (self->content, widget, GTK_WIDGET (self->facts));
}

void
sb_detail_set_removal (SbDetail *self, const char *label, void (*ask) (gpointer page))
{
  self->ask_to_remove = ask;
  gtk_button_set_label (self->removal, label);
  gtk_widget_show (GTK_WIDGET (self->removal));
}

static void
on_remove (SbDetail *self)
{
  self->ask_to_remove (self);
}

static void
add_users (SbDetail *self)
{
  self->allowed = sb_item_list_new (add_allowed, _ ("No installed tool asks for it"));
  self->uses = sb_item_list_new (add_use, _ ("No run in the history has used it"));
  gtk_box_append (self->content, sb_group_new (_ ("Last Used By"), NULL, self->uses));
  gtk_box_append (self->content,
                  sb_group_new (_ ("Tools That May Use It"),
                                _ ("So may a one-off script or a new tool, under the same rules"),
                                self->allowed));
  sb_watch (GTK_WIDGET (self), "tools", refresh);
}

static void
sb_detail_init (SbDetail *self)
{
  self->content = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, GROUP_SPACING));
  self->facts = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, GROUP_SPACING));
  self->removal = g_object_new (GTK_TYPE_BUTTON, "use-underline", TRUE, "halign", GTK_ALIGN_CENTER,
                                "visible", FALSE, "css-classes",
                                (const char *[]){ "pill", "destructive-action", NULL }, NULL);

  g_signal_connect_swapped (self->removal, "clicked", G_CALLBACK (on_remove), self);
  gtk_box_append (self->content, GTK_WIDGET (self->facts));
  adw_preferences_page_add (
      ADW_PREFERENCES_PAGE (self),
      ADW_PREFERENCES_GROUP (sb_group_new (NULL, NULL, GTK_WIDGET (self->content))));
}

static void
sb_detail_finalize (GObject *object)
{
  g_free (SB_DETAIL (object)->name);
  g_free (SB_DETAIL (object)->item);
  G_OBJECT_CLASS (sb_detail_parent_class)->finalize (object);
}

static void
sb_detail_class_init (SbDetailClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = sb_detail_finalize;
}

static void
on_task (GtkWidget *self, const char *task)
{
  if (!sb_task_is_active (sb_json_of (task)))
    sb_watch_poke (self);
}

SbDetail *
sb_detail_show (const SbAccessKind *kind, const char *name, const char *title)
{
  SbDetail *self = g_object_new (sb_detail_get_type (), NULL);

  self->kind = kind;
  self->name = g_strdup (name);
  sb_watch (GTK_WIDGET (self), kind->topic, refresh);
  sb_watch (GTK_WIDGET (self), "config", refresh);
  g_signal_connect_object (sb_link_get (), "task", G_CALLBACK (on_task), self, G_CONNECT_SWAPPED);
  if (kind->uses != NULL)
    add_users (self);

  gtk_box_append (self->content, GTK_WIDGET (self->removal));
  sb_window_push (sb_window_present (), title, GTK_WIDGET (self));
  return self;
}
