/* SPDX-License-Identifier: MIT */

#include "common/source.h"
#include "desktop/focus.h"
#include "desktop/pages.h"
#include "desktop/tools/removed-tools.h"

struct _SbToolsPage
{
  AdwBin parent_instance;
  GtkStack *stack;
  GtkWidget *empty;
  GtkWidget *page;
  GtkWidget *search;
  GtkWidget *list;
  GtkWidget *no_results;
  GtkWidget *more_button;
  GtkWidget *removed_group;
  GtkWidget *removed;
  guint listing; /* the call under way */
};

G_DEFINE_FINAL_TYPE (SbToolsPage, sb_tools_page, ADW_TYPE_BIN)

static const char *
get_query (SbToolsPage *self)
{
  return gtk_editable_get_text (GTK_EDITABLE (self->search));
}

static void
choose_view (SbToolsPage *self)
{
  gboolean has_tools = !sb_list_is_empty (self->list);
  gboolean has_removed = !sb_list_is_empty (self->removed);
  gboolean is_search = *get_query (self) != '\0';

  gtk_widget_set_visible (self->list, has_tools);
  gtk_widget_set_visible (self->removed_group, has_removed);
  gtk_widget_set_visible (self->no_results, !has_tools);
  adw_status_page_set_title (ADW_STATUS_PAGE (self->no_results),
                             is_search ? _ ("No Results") : _ ("No Tools"));
  adw_status_page_set_icon_name (ADW_STATUS_PAGE (self->no_results),
                                 is_search ? "system-search-symbolic" : NULL);
  gtk_stack_set_visible_child (self->stack,
                               has_tools || has_removed || is_search ? self->page : self->empty);
}

static void
on_removed_listed (gpointer owner, SbJson result)
{
  SbToolsPage *self = owner;

  sb_list_show_removed_tools (self->removed, result, get_query (self));
  choose_view (self);
}

static void
add_tools (gpointer owner, SbJson result)
{
  SbToolsPage *self = owner;
  g_autofree char *cursor = sb_json_get_string (result, "nextCursor");
  SbJson tool;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (result, "tools"));
       sb_json_next (&iter, NULL, &tool);)
    {
      g_autofree char *name = sb_json_get_string (tool, "name");
      g_autofree char *description = sb_json_get_string (tool, "description");
      g_autofree char *start = sb_shorten (description, 300);
      GtkWidget *row = sb_list_add (self->list, NULL, name, g_strdelimit (start, "\r\n", ' '));

      adw_action_row_set_subtitle_lines (ADW_ACTION_ROW (row), 2);
      sb_row_add_button (row, "go-next-symbolic", _ ("Details"), "app.show-tool", name);
    }

  gtk_widget_set_visible (self->more_button, cursor != NULL);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->more_button), "s",
                                    cursor != NULL ? cursor : "");
}

static void
replace_tools (gpointer owner, SbJson result)
{
  SbToolsPage *self = owner;
  g_autoptr (GArray) focus = sb_focus_save (self->list);

  sb_list_clear (self->list);
  add_tools (self, result);
  sb_focus_restore (self->list, focus);
  sb_call (self, "tools.list-removed", NULL, on_removed_listed);
}

static void
list (SbToolsPage *self, const char *cursor, SbResultFunc on_result)
{
  sb_call_withdraw (self->listing);
  self->listing = sb_call_full (self, "tools.list",
                                sb_json_object ("query", get_query (self), "cursor", cursor, NULL),
                                (SbHandlers){ on_result });
}

static void
refresh (gpointer owner)
{
  list (owner, NULL, replace_tools);
}

static void
show_more (GtkWidget *widget, const char *action, GVariant *cursor)
{
  list (SB_TOOLS_PAGE (widget), g_variant_get_string (cursor, NULL), add_tools);
}

static void
focus_search (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SbToolsPage *self = SB_TOOLS_PAGE (widget);

  gtk_stack_set_visible_child (self->stack, self->page);
  gtk_widget_grab_focus (self->search);
}

static void
on_installed (gpointer owner, SbJson result)
{
  g_autofree char *name = sb_json_get_string (result, "name");

  sb_show_tool (name);
  if (sb_json_count (sb_json_get (result, "missingSettings")) > 0)
    sb_show_settings (name);
}

static void
install (gpointer owner, const char *const *paths)
{
  g_autoptr (GString) params = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  if (sb_json_add_source (params, paths[0], &error))
    sb_call (owner, "tools.install", sb_json_end (g_steal_pointer (&params)), on_installed);
  else
    sb_show_error (owner, error);
}

static void
choose_tool (GtkWidget *widget, const char *action, GVariant *parameter)
{
  sb_choose_files (widget, _ ("Install a Tool"), GTK_FILE_CHOOSER_ACTION_OPEN, FALSE, install);
}

static void
sb_tools_page_init (SbToolsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  sb_watch (GTK_WIDGET (self), "tools", refresh);
  sb_watch (GTK_WIDGET (self), "files", refresh); /* a purge deletes removed tools too */
}

static void
sb_tools_page_class_init (SbToolsPageClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget, SB_UI ("tools-page"));
  gtk_widget_class_bind_template_child (widget, SbToolsPage, stack);
  gtk_widget_class_bind_template_child (widget, SbToolsPage, empty);
  gtk_widget_class_bind_template_child (widget, SbToolsPage, page);
  gtk_widget_class_bind_template_child (widget, SbToolsPage, search);
  gtk_widget_class_bind_template_child (widget, SbToolsPage, list);
  gtk_widget_class_bind_template_child (widget, SbToolsPage, no_results);
  gtk_widget_class_bind_template_child (widget, SbToolsPage, more_button);
  gtk_widget_class_bind_template_child (widget, SbToolsPage, removed_group);
  gtk_widget_class_bind_template_child (widget, SbToolsPage, removed);
  gtk_widget_class_bind_template_callback (widget, refresh);
  gtk_widget_class_install_action (widget, "page.install", NULL, choose_tool);
  gtk_widget_class_install_action (widget, "page.more", "s", show_more);
  gtk_widget_class_install_action (widget, "page.search", NULL, focus_search);
}
