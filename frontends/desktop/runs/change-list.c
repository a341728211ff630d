/* SPDX-License-Identifier: MIT */

#include "desktop/runs/change-list.h"

#include "base/path.h"
#include "desktop/runs/comparison-page.h"
#include "desktop/runs/locations.h"

#define PAGE_ROWS 25

struct _SbChangeList
{
  AdwPreferencesGroup parent_instance;
  GtkEditable *search;
  GtkWidget *list;
  GtkWidget *pager;
  GtkLabel *position;
  GtkWidget *cut_note;

  GArray *changes;
  GArray *matches; /* indexes into those */
  guint first;     /* of the matches that are shown */
  char *places;
  char *rehearsed;
  char *folder; /* that holds them all */
};

G_DEFINE_FINAL_TYPE (SbChangeList, sb_change_list, ADW_TYPE_PREFERENCES_GROUP)

static gboolean
has_one_folder (SbChangeList *self)
{
  return self->folder != NULL && sb_path_depth (self->folder) > 0 &&
         !g_str_equal (self->folder, "/Shared");
}

/* Without the folder that the heading names. */
static char *
word_path (SbChangeList *self, const char *path)
{
  return sb_word_path (has_one_folder (self) ? path + strlen (self->folder) + 1 : path);
}

static char *
word_change (SbChangeList *self, const SbChange *change)
{
  g_autofree char *origin =
      change->kind <= SB_CHANGE_RENAMED ? word_path (self, change->origin) : NULL;

  switch (change->kind)
    {
    case SB_CHANGE_MOVED:
      return g_strdup_printf (_ ("Moved from %s"), origin);
    case SB_CHANGE_RENAMED:
      return g_strdup_printf (_ ("Renamed from %s"), origin);
    case SB_CHANGE_WRITTEN:
      return g_strdup (_ ("Written"));
    case SB_CHANGE_MADE:
      return g_strdup (change->is_folder ? _ ("New folder") : _ ("New file"));
    case SB_CHANGE_CHANGED:
      return g_strdup (change->is_folder ? _ ("Moved or renamed folder") : _ ("New content"));
    default:
      return g_strdup (change->is_folder ? _ ("Deleted folder") : _ ("Deleted"));
    }
}

static void
add_button (SbChangeList *self, GtkWidget *row, const SbChange *change, guint index)
{
  g_autofree char *target = g_strdup_printf ("%u", index);
  gboolean is_removal = change->kind == SB_CHANGE_REMOVED;
  gboolean has_left = change->is_folder && change->kind == SB_CHANGE_CHANGED;

  if (self->rehearsed != NULL && (change->own != NULL || (is_removal && !change->is_folder)))
    sb_row_add_button (row, "go-next-symbolic", _ ("Before and After"), "list.compare", target);
  else if (self->rehearsed == NULL && !is_removal && !has_left)
    sb_row_add_button (row, "folder-open-symbolic", _ ("Show in Folder"), "list.open", target);
}

static void
add_row (SbChangeList *self, guint index)
{
  static const char *const icons[] = {
    [SB_CHANGE_MOVED] = "mail-forward-symbolic",    [SB_CHANGE_RENAMED] = "mail-forward-symbolic",
    [SB_CHANGE_WRITTEN] = "document-edit-symbolic", [SB_CHANGE_MADE] = "list-add-symbolic",
    [SB_CHANGE_CHANGED] = "document-edit-symbolic", [SB_CHANGE_REMOVED] = "user-trash-symbolic",
  };
  const SbChange *change = &g_array_index (self->changes, SbChange, index);
  g_autofree char *title = word_path (self, change->path);
  g_autofree char *subtitle = word_change (self, change);

  add_button (self, sb_list_add (self->list, icons[change->kind], title, subtitle), change, index);
}

static void
show_page (SbChangeList *self, guint first)
{
  guint end = MIN (first + PAGE_ROWS, self->matches->len);
  g_autofree char *position =
      g_strdup_printf (_ ("%u–%u of %u"), first + 1, end, self->matches->len);

  self->first = first;
  sb_list_clear (self->list);
  for (guint i = first; i < end; i++)
    add_row (self, g_array_index (self->matches, guint, i));
  if (end == 0)
    sb_list_add (self->list, NULL, _ ("No Results"), NULL);

  gtk_label_set_text (self->position, position);
  gtk_widget_set_visible (self->pager, self->matches->len > PAGE_ROWS);
}

static gboolean
holds (const char *path, const char *folded_text)
{
  g_autofree char *folded = path != NULL ? g_utf8_casefold (path, -1) : NULL;

  return folded != NULL && strstr (folded, folded_text) != NULL;
}

static void
search (SbChangeList *self)
{
  g_autofree char *text = g_utf8_casefold (gtk_editable_get_text (self->search), -1);

  g_array_set_size (self->matches, 0);
  for (guint i = 0; i < self->changes->len; i++)
    {
      const SbChange *change = &g_array_index (self->changes, SbChange, i);

      if (holds (change->path, text) || holds (change->origin, text))
        g_array_append_val (self->matches, i);
    }

  show_page (self, 0);
}

/* It goes round, so that neither button has to give up the focus. */
static void
turn_page (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SbChangeList *self = SB_CHANGE_LIST (widget);
  guint n_pages = MAX (1, (self->matches->len + PAGE_ROWS - 1) / PAGE_ROWS);
  guint step = g_str_equal (action, "list.next") ? 1 : n_pages - 1;

  show_page (self, (self->first / PAGE_ROWS + step) % n_pages * PAGE_ROWS);
}

static const SbChange *
get_target (SbChangeList *self, GVariant *target)
{
  return &g_array_index (self->changes, SbChange,
                         g_ascii_strtoull (g_variant_get_string (target, NULL), NULL, 10));
}

static void
open_folder (GtkWidget *widget, const char *action, GVariant *target)
{
  SbChangeList *self = SB_CHANGE_LIST (widget);
  g_autofree char *folder = g_path_get_dirname (get_target (self, target)->path);
  g_autofree char *real = sb_locate (sb_json_of (self->places), folder);

  if (real != NULL)
    sb_open_folder (self, real);
  else
    sb_toast (_ ("The folder is no longer shared"));
}

static void
compare (GtkWidget *widget, const char *action, GVariant *target)
{
  SbChangeList *self = SB_CHANGE_LIST (widget);
  const SbChange *change = get_target (self, target);
  const char *origin = change->kind == SB_CHANGE_REMOVED ? change->path : change->origin;
  g_autofree char *name = sb_word_file_name (change->path);
  g_autofree char *before = origin != NULL ? sb_locate (sb_json_of (self->places), origin) : NULL;
  g_autofree char *after =
      change->own != NULL ? g_build_filename (self->rehearsed, change->own, NULL) : NULL;

  /* A file whose folder is no longer shared is still there, but cannot be read. */
  sb_show_comparison (name, before == NULL && origin != NULL ? "" : before, after);
}

static void
find_folder (SbChangeList *self)
{
  g_clear_pointer (&self->folder, g_free);
  for (guint i = 0; i < self->changes->len; i++)
    {
      const SbChange *change = &g_array_index (self->changes, SbChange, i);

      self->folder = sb_widen_folder (self->folder, change->path);
      if (change->origin != NULL)
        self->folder = sb_widen_folder (self->folder, change->origin);
    }
}

static void
describe_folder (SbChangeList *self)
{
  g_autofree char *place =
      has_one_folder (self) ? sb_word_place (sb_json_of (self->places), self->folder) : NULL;
  g_autofree char *markup = place != NULL ? g_markup_printf_escaped (_ ("In %s"), place) : NULL;

  adw_preferences_group_set_description (ADW_PREFERENCES_GROUP (self), markup);
}

static void
clear (SbChangeList *self)
{
  g_clear_pointer (&self->changes, g_array_unref);
  g_clear_pointer (&self->places, g_free);
  g_clear_pointer (&self->rehearsed, g_free);
  g_clear_pointer (&self->folder, g_free);
}

void
sb_change_list_show (SbChangeList *self, GArray *changes, SbJson places, const char *rehearsed)
{
  clear (self);
  self->changes = changes;
  self->places = sb_json_dup (places);
  self->rehearsed = g_strdup (rehearsed);
  find_folder (self);
  describe_folder (self);
  search (self);
  gtk_widget_set_visible (GTK_WIDGET (self->search), changes->len > PAGE_ROWS);
  gtk_widget_set_visible (GTK_WIDGET (self), changes->len > 0);
}

void
sb_change_list_set_cut (SbChangeList *self, gboolean is_cut)
{
  gtk_widget_set_visible (self->cut_note, is_cut);
}

static void
sb_change_list_finalize (GObject *object)
{
  clear (SB_CHANGE_LIST (object));
  g_array_unref (SB_CHANGE_LIST (object)->matches);
  G_OBJECT_CLASS (sb_change_list_parent_class)->finalize (object);
}

static void
sb_change_list_init (SbChangeList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->matches = g_array_new (FALSE, FALSE, sizeof (guint));
  g_signal_connect_object (self->search, "search-changed", G_CALLBACK (search), self,
                           G_CONNECT_SWAPPED);
}

static void
sb_change_list_class_init (SbChangeListClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = sb_change_list_finalize;
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("change-list"));
  gtk_widget_class_bind_template_child (widget, SbChangeList, search);
  gtk_widget_class_bind_template_child (widget, SbChangeList, list);
  gtk_widget_class_bind_template_child (widget, SbChangeList, pager);
  gtk_widget_class_bind_template_child (widget, SbChangeList, position);
  gtk_widget_class_bind_template_child (widget, SbChangeList, cut_note);
  gtk_widget_class_install_action (widget, "list.previous", NULL, turn_page);
  gtk_widget_class_install_action (widget, "list.next", NULL, turn_page);
  gtk_widget_class_install_action (widget, "list.open", "s", open_folder);
  gtk_widget_class_install_action (widget, "list.compare", "s", compare);
}
