/* SPDX-License-Identifier: MIT */

/* One run: its progress, result, console and receipt, and undoing it. */

#include <fcntl.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "desktop/code-view.h"
#include "desktop/pages.h"
#include "desktop/picture.h"
#include "desktop/task-row.h"
#include "desktop/window.h"
#include "desktop/words.h"

#define MAX_BLOCKS 20
#define MAX_PREVIEWS 4

struct _SbTaskPage
{
  AdwBin parent_instance;
  SbTaskRow *summary;
  GtkWidget *undo_row;
  GtkWidget *notices_group;
  GtkWidget *notices;
  GtkWidget *result_group;
  GtkBox *result;
  GtkWidget *console_group;
  SbCodeView *console;
  GtkWidget *files_group;
  GtkWidget *files;
  GtkWidget *receipt_group;
  GtkWidget *receipt;

  char *id;
  guint wait; /* the call that follows it to its end */
  GStrv written;
};

G_DEFINE_FINAL_TYPE (SbTaskPage, sb_task_page, ADW_TYPE_BIN)

static void
add_result (SbTaskPage *self, GtkWidget *widget)
{
  gtk_box_append (self->result, widget);
  gtk_widget_show (self->result_group);
}

static void
add_text (SbTaskPage *self, const char *text)
{
  SbCodeView *view = g_object_new (sb_code_view_get_type (), NULL);
  g_autofree char *start = sb_shorten (text, SB_MAX_SHOWN_CHARS);

  sb_code_view_set_text (view, start, *start == '{' || *start == '[' ? "json" : NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Result"), -1);
  add_result (self, GTK_WIDGET (view));
}

static void
add_block (SbTaskPage *self, SbJson block)
{
  g_autofree char *text = sb_json_get_string (block, "text");
  g_autofree char *type = sb_json_get_string (block, "type");
  g_autofree char *base64 = g_str_equal (type, "image") ? sb_json_get_string (block, "data") : NULL;
  g_autofree char *note =
      g_strdup_printf (_ ("Content of the type “%s” cannot be shown here"), type);

  if (text != NULL)
    add_text (self, text);
  else if (base64 != NULL)
    add_result (self, sb_picture_new_for_base64 (base64, _ ("Image in the result")));
  else
    add_result (self, sb_label_new (note, "dim-label"));
}

static void
show_result (SbTaskPage *self, SbJson result)
{
  SbJsonIter iter = sb_json_iter (sb_json_get (result, "content"));
  g_autofree char *structured = sb_json_dup (sb_json_get (result, "structuredContent"));
  guint n_blocks = 0;

  for (SbJson block; sb_json_next (&iter, NULL, &block) && n_blocks++ < MAX_BLOCKS;)
    add_block (self, block);
  if (n_blocks > MAX_BLOCKS)
    add_result (self, sb_label_new ("…", "dim-label"));
  if (n_blocks == 0 && structured != NULL)
    add_text (self, structured);
}

/* The first lines of a list, and how many more there are. */
static char *
join_lines (SbJson list)
{
  GString *text = g_string_new (NULL);
  SbJsonIter iter = sb_json_iter (list);
  guint n_more = sb_json_count (list);

  for (SbJson item; text->len < 1000 && sb_json_next (&iter, NULL, &item); n_more--)
    {
      g_autofree char *line = sb_json_to_string (
          sb_json_type (item) == SB_JSON_OBJECT ? sb_json_get (item, "path") : item);
      g_autofree char *start = sb_shorten (line, 300);

      g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "",
                              g_strdelimit (start, "\r\n", ' '));
    }

  if (n_more > 0)
    g_string_append_printf (g_string_append_c (text, '\n'),
                            ngettext ("and %u more", "and %u more", n_more), n_more);
  return g_string_free (text, FALSE);
}

static void
add_lines (GtkWidget *rows, const char *title, SbJson list)
{
  g_autofree char *lines = join_lines (list);

  if (*lines != '\0')
    sb_list_add (rows, NULL, title, lines);
}

/* They can change what the result means, so they stand above it. */
static void
show_notices (SbTaskPage *self, SbJson notices)
{
  g_auto (GStrv) texts = sb_json_to_strv (notices);

  for (char **text = texts; *text != NULL; text++)
    sb_list_add (self->notices, "dialog-information-symbolic", *text, NULL);
  gtk_widget_set_visible (self->notices_group, texts[0] != NULL);
}

static void
add_accounts (GtkWidget *rows, SbJson accounts)
{
  SbJson account;

  for (SbJsonIter iter = sb_json_iter (accounts); sb_json_next (&iter, NULL, &account);)
    {
      g_autofree char *name = sb_json_get_string (account, "name");
      g_autofree char *title = g_strdup_printf (_ ("Account %s"), name);
      g_autofree char *counts = g_strdup_printf (
          _ ("Reads: %.0f. Writes: %.0f"), sb_json_to_double (sb_json_get (account, "reads"), 0),
          sb_json_to_double (sb_json_get (account, "writes"), 0));

      sb_list_add (rows, NULL, title, counts);
    }
}

static void
add_calls (GtkWidget *rows, SbJson calls)
{
  SbJson call;

  for (SbJsonIter iter = sb_json_iter (calls); sb_json_next (&iter, NULL, &call);)
    {
      g_autofree char *name = sb_json_get_string (call, "name");
      g_autofree char *title = g_strdup_printf (_ ("Called %s"), name);
      g_autofree char *counts = g_strdup_printf (
          _ ("Calls: %.0f. Failed: %.0f"), sb_json_to_double (sb_json_get (call, "count"), 0),
          sb_json_to_double (sb_json_get (call, "failures"), 0));

      sb_list_add (rows, NULL, title, counts);
    }
}

static void
show_receipt (SbTaskPage *self, SbJson receipt)
{
  static const char *const lists[][2] = {
    { "hosts", N_ ("Hosts Reached") },
    { "refusedHosts", N_ ("Hosts Refused") },
    { "filesRead", N_ ("Files Read") },
    { "filesRemoved", N_ ("Files Removed") },
    { "plugins", N_ ("Plugins Used") },
    { "packages", N_ ("Packages Imported") },
    { "failedCalls", N_ ("Failed Calls") },
    { "notifications", N_ ("Notifications") },
    { "filesWithSecrets", N_ ("Files That Hold a Secret") },
  };
  double ms = sb_json_to_double (sb_json_get (receipt, "durationMs"), -1);
  g_autofree char *cost =
      g_strdup_printf (_ ("%.2f s, with %.0f MB at most"), ms / 1000,
                       sb_json_to_double (sb_json_get (receipt, "peakMemoryMb"), 0));

  add_accounts (self->receipt, sb_json_get (receipt, "accounts"));
  add_calls (self->receipt, sb_json_get (receipt, "calls"));
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    add_lines (self->receipt, _ (lists[i][1]), sb_json_get (receipt, lists[i][0]));
  if (ms >= 0)
    sb_list_add (self->receipt, NULL, _ ("Time and Memory"), cost);
  if (sb_json_is_true (sb_json_get (receipt, "truncated")))
    sb_list_add (self->receipt, NULL, _ ("The receipt is cut short"), NULL);
  gtk_widget_set_visible (self->receipt_group, !sb_list_is_empty (self->receipt));
}

static gboolean
add_preview (SbTaskPage *self, const char *path, const char *name)
{
  g_autofd int fd = g_regex_match_simple ("\\.(png|jpe?g)$", name, G_REGEX_CASELESS, 0)
                        ? open (path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                        : -1;
  struct stat status;

  if (fd < 0 || fstat (fd, &status) < 0 || !S_ISREG (status.st_mode))
    return FALSE;

  add_result (self, sb_picture_new (g_steal_fd (&fd), name));
  return TRUE;
}

static void
on_root (gpointer owner, SbJson result)
{
  SbTaskPage *self = owner;
  g_autofree char *root = sb_json_get_string (result, "path");
  guint n_files = g_strv_length (self->written), n_previews = 0;
  guint n_more = n_files - MIN (n_files, SB_PAGE_ROWS);
  g_autofree char *more = g_strdup_printf (ngettext ("and %u more", "and %u more", n_more), n_more);

  for (guint i = 0; i < n_files - n_more; i++)
    {
      g_autofree char *path = g_build_filename (root, self->written[i], NULL);
      g_autofree char *folder = g_path_get_dirname (path);
      g_autofree char *shown = g_filename_display_name (folder);

      sb_row_add_button (sb_list_add (self->files, NULL, self->written[i], NULL),
                         "folder-open-symbolic", _ ("Show in Folder"), "page.open", shown);
      n_previews += n_previews < MAX_PREVIEWS && add_preview (self, path, self->written[i]);
    }

  if (n_more > 0)
    sb_list_add (self->files, NULL, more, NULL);
  gtk_widget_show (self->files_group);
}

static gboolean
has_lasting (SbJson paths)
{
  g_auto (GStrv) list = sb_json_to_strv (paths);

  for (char **path = list; *path != NULL; path++)
    if (!g_str_has_prefix (*path, "/Temp/"))
      return TRUE;
  return FALSE;
}

static void
on_console (gpointer owner, const char *name, SbJson event)
{
  SbTaskPage *self = owner;
  g_autofree char *text = g_str_equal (name, "console") ? sb_json_to_string (event) : NULL;

  if (text == NULL)
    return;

  sb_code_view_append (self->console, text);
  gtk_widget_show (self->console_group);
}

static void
on_waited (gpointer owner, SbJson task)
{
  SbTaskPage *self = owner;
  SbJson receipt = sb_json_get (task, "receipt");
  g_autofree char *console = sb_json_get_string (task, "console");

  sb_task_row_show (self->summary, task);
  if (sb_task_is_active (task))
    {
      self->wait = sb_call_full (self, "tasks.wait", sb_json_object ("taskId", self->id, NULL),
                                 (SbHandlers){ on_waited, .on_event = on_console });
      return;
    }

  self->written = sb_json_to_strv (sb_json_get (receipt, "filesWritten"));
  if (self->written[0] != NULL)
    sb_call (self, "files.root", NULL, on_root);
  if (console != NULL)
    sb_code_view_set_text (self->console, console, NULL);

  gtk_widget_set_visible (self->console_group, console != NULL);
  gtk_widget_set_visible (self->undo_row, has_lasting (sb_json_get (receipt, "filesWritten")) ||
                                              has_lasting (sb_json_get (receipt, "filesRemoved")) ||
                                              sb_json_get (receipt, "undoOf").text != NULL ||
                                              sb_json_get (receipt, "uninstalled").text != NULL);
  show_notices (self, sb_json_get (receipt, "notices"));
  show_result (self, sb_json_get (task, "result"));
  show_receipt (self, receipt);
}

/* Also after the daemon has come back, if the run had not ended. */
static void
follow (SbTaskPage *self)
{
  GString *params;

  if (self->written != NULL)
    return;

  params = sb_json_new ('{');
  sb_json_add_string (params, "taskId", self->id);
  sb_json_add_int (params, "waitMs", 0);
  sb_call_withdraw (self->wait);
  self->wait = sb_call_full (self, "tasks.wait", sb_json_end (params), (SbHandlers){ on_waited });
}

static void
on_task (SbTaskPage *self, const char *json)
{
  if (sb_json_equals (sb_json_get (sb_json_of (json), "taskId"), self->id))
    sb_task_row_show (self->summary, sb_json_of (json));
}

static void
call_undo (SbTaskPage *self, gboolean is_dry, SbResultFunc on_result)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "taskId", self->id);
  sb_json_add_boolean (params, "dryRun", is_dry);
  sb_call (self, "tasks.undo", sb_json_end (params), on_result);
}

static void
on_undone (gpointer owner, SbJson result)
{
  sb_toast (sb_json_count (sb_json_get (result, "skipped")) > 0
                ? _ ("Undone, except for files that had changed")
                : _ ("Undone"));
}

static void
undo (gpointer owner, const char *data)
{
  call_undo (owner, FALSE, on_undone);
}

static void
on_previewed (gpointer owner, SbJson result)
{
  SbJson restored, removed, skipped;
  SbAlert *dialog;
  GtkWidget *rows;

  sb_json_unpack (result, "restored", &restored, "removed", &removed, "skipped", &skipped, NULL);
  if (sb_json_count (restored) + sb_json_count (removed) == 0)
    {
      sb_toast (sb_json_count (skipped) > 0
                    ? _ ("The files have changed since, so they were left alone")
                    : _ ("There is nothing to put back"));
      return;
    }

  rows = sb_list_new ();
  gtk_widget_set_valign (rows, GTK_ALIGN_START);
  add_lines (rows, _ ("Will Be Restored"), restored);
  add_lines (rows, _ ("Will Be Removed"), removed);
  add_lines (rows, _ ("Changed Since, and Left Alone"), skipped);

  dialog = sb_ask_first (owner, _ ("Undo This Run?"), _ ("The undo can itself be undone."),
                         _ ("_Undo"), undo, NULL);
  g_object_set (dialog, "extra-child",
                g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", rows, "propagate-natural-height",
                              TRUE, "max-content-height", 280, "hscrollbar-policy",
                              GTK_POLICY_NEVER, NULL),
                NULL);
}

static void
preview_undo (GtkWidget *widget, const char *action, GVariant *parameter)
{
  call_undo (SB_TASK_PAGE (widget), TRUE, on_previewed);
}

static void
open_folder (GtkWidget *widget, const char *action, GVariant *path)
{
  sb_open_folder (widget, g_variant_get_string (path, NULL));
}

static void
sb_task_page_finalize (GObject *object)
{
  SbTaskPage *self = SB_TASK_PAGE (object);

  sb_call_withdraw (self->wait);
  g_strfreev (self->written);
  g_free (self->id);
  G_OBJECT_CLASS (sb_task_page_parent_class)->finalize (object);
}

static void
sb_task_page_init (SbTaskPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  sb_task_row_remove_arrow (self->summary);
  g_signal_connect_object (sb_link_get (), "task", G_CALLBACK (on_task), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sb_link_get (), "changed::history", G_CALLBACK (follow), self,
                           G_CONNECT_SWAPPED);
}

static void
sb_task_page_class_init (SbTaskPageClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = sb_task_page_finalize;
  g_type_ensure (sb_code_view_get_type ());
  g_type_ensure (sb_task_row_get_type ());
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("task-page"));
  gtk_widget_class_bind_template_child (widget, SbTaskPage, summary);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, undo_row);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, notices_group);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, notices);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, result_group);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, result);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, console_group);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, console);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, files_group);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, files);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, receipt_group);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, receipt);
  gtk_widget_class_install_action (widget, "page.undo", NULL, preview_undo);
  gtk_widget_class_install_action (widget, "page.open", "s", open_folder);
}

void
sb_show_task (const char *id)
{
  SbTaskPage *self = g_object_new (sb_task_page_get_type (), NULL);

  self->id = g_strdup (id);
  follow (self);
  sb_window_push (sb_window_present (), _ ("Run"), GTK_WIDGET (self));
}
