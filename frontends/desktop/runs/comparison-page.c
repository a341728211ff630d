/* SPDX-License-Identifier: MIT */

/* Only plain text is read here. A picture or a document goes to a plugin's sandbox. */

#include "desktop/runs/comparison-page.h"

#include <sys/stat.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/words/difference.h"
#include "desktop/code-view.h"
#include "desktop/runs/picture.h"
#include "desktop/window.h"

#define MAX_TEXT_BYTES (4 * SB_MIB)

enum
{
  BEFORE,
  AFTER,
  N_SIDES
};

G_DECLARE_FINAL_TYPE (SbComparisonPage, sb_comparison_page, SB, COMPARISON_PAGE, AdwPreferencesPage)

struct _SbComparisonPage
{
  AdwPreferencesPage parent_instance;
  AdwPreferencesGroup *content;
  GtkWidget *spinner;
  char *name;
  int fds[N_SIDES]; /* -1 for a side without a file */
  gboolean has_both;
  gboolean is_extracted;
  GPtrArray *texts; /* of the sides that have been read */
  guint call;
};

G_DEFINE_FINAL_TYPE (SbComparisonPage, sb_comparison_page, ADW_TYPE_PREFERENCES_PAGE)

static AdwPreferencesGroup *
add_group (SbComparisonPage *self, const char *title)
{
  AdwPreferencesGroup *group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);

  adw_preferences_page_add (ADW_PREFERENCES_PAGE (self), group);
  return group;
}

static void
conclude (SbComparisonPage *self, const char *sentence)
{
  gtk_widget_hide (self->spinner);
  adw_preferences_group_set_description (self->content, sentence);
}

static void
add_text (SbComparisonPage *self, const char *text)
{
  SbCodeView *view = g_object_new (sb_code_view_get_type (), NULL);
  g_autofree char *start = sb_shorten (text, SB_MAX_SHOWN_CHARS);

  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Text"),
                                  -1);
  sb_code_view_set_text (view, start, self->has_both ? "diff" : NULL);
  adw_preferences_group_add (self->content, GTK_WIDGET (view));
  if (!g_str_equal (start, text))
    adw_preferences_group_add (self->content,
                               sb_label_new (_ ("Only the start is shown."), "dim-label"));
}

static void
show_texts (SbComparisonPage *self)
{
  const char *before = self->texts->pdata[BEFORE], *after = self->texts->pdata[AFTER];
  g_autoptr (GString) difference = g_string_new (NULL);

  if (self->has_both && g_str_equal (before, after))
    {
      conclude (self, self->is_extracted
                          ? _ ("The text stays the same. Its looks or pictures may differ.")
                          : _ ("The text stays the same."));
      return;
    }

  if (self->has_both)
    sb_append_difference (difference, before, after);
  else
    g_string_append (g_string_append (difference, before), after);
  conclude (self, self->has_both
                      ? _ ("Lines that start with − would go, and those with + would come.")
                      : NULL);
  add_text (self, difference->str);
}

/* Returns NULL unless it is plain text of a fair length. A PDF may look like that. */
static char *
read_plain_text (int fd)
{
  g_autofree char *text = g_malloc (MAX_TEXT_BYTES + 1);
  gssize length = pread (fd, text, MAX_TEXT_BYTES + 1, 0);

  return length >= 0 && length <= (gssize) MAX_TEXT_BYTES &&
                 (length < 5 || memcmp (text, "%PDF-", 5) != 0) &&
                 g_utf8_validate_len (text, length, NULL)
             ? g_strndup (text, length)
             : NULL;
}

static void read_on (SbComparisonPage *self);

static void
on_extracted (gpointer owner, SbJson result)
{
  SbComparisonPage *self = owner;
  char *text = sb_json_get_string (result, "text");

  self->is_extracted = TRUE;
  g_ptr_array_add (self->texts, text != NULL ? text : g_strdup (""));
  read_on (self);
}

static void
on_unreadable (gpointer owner, const GError *error)
{
  conclude (owner, _ ("What this file holds cannot be shown here."));
}

static void
extract (SbComparisonPage *self, int fd)
{
  g_autofree char *options = sb_json_object ("input", self->name, NULL);
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "role", "text");
  sb_json_add (params, "options", sb_json_of (options));
  self->call = sb_call_with_fd (self, "plugins.call-role", sb_json_end (params), fd,
                                (SbHandlers){ on_extracted, on_unreadable });
}

static void
read_on (SbComparisonPage *self)
{
  while (self->texts->len < N_SIDES)
    {
      int *fd = &self->fds[self->texts->len];
      char *text = *fd >= 0 ? read_plain_text (*fd) : g_strdup ("");

      if (text == NULL)
        {
          extract (self, g_steal_fd (fd));
          return;
        }

      g_ptr_array_add (self->texts, text);
    }

  show_texts (self);
}

static const char *
word_side (int side)
{
  return side == BEFORE ? _ ("Before") : _ ("After");
}

static void
add_size (GtkWidget *list, int side, const char *path, int fd)
{
  struct stat status;
  g_autofree char *size =
      fd >= 0 && fstat (fd, &status) == 0 ? g_format_size (status.st_size) : NULL;

  sb_list_add (list, NULL, word_side (side),
               size != NULL   ? size
               : path == NULL ? _ ("No such file")
                              : _ ("It can no longer be read"));
}

static void
show_content (SbComparisonPage *self)
{
  if (sb_is_named_as_picture (self->name))
    {
      for (int side = 0; side < N_SIDES; side++)
        if (self->fds[side] >= 0)
          adw_preferences_group_add (
              add_group (self, word_side (side)),
              sb_picture_new (g_steal_fd (&self->fds[side]), word_side (side)));
      return;
    }

  self->content = add_group (self, _ ("Text"));
  self->spinner = g_object_new (GTK_TYPE_SPINNER, "spinning", TRUE, NULL);
  adw_preferences_group_add (self->content, self->spinner);
  read_on (self);
}

static void
sb_comparison_page_finalize (GObject *object)
{
  SbComparisonPage *self = SB_COMPARISON_PAGE (object);

  sb_call_withdraw (self->call);
  sb_clear_fd (&self->fds[BEFORE]);
  sb_clear_fd (&self->fds[AFTER]);
  g_ptr_array_unref (self->texts);
  g_free (self->name);
  G_OBJECT_CLASS (sb_comparison_page_parent_class)->finalize (object);
}

static void
sb_comparison_page_init (SbComparisonPage *self)
{
  self->texts = g_ptr_array_new_with_free_func (g_free);
}

static void
sb_comparison_page_class_init (SbComparisonPageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = sb_comparison_page_finalize;
}

void
sb_show_comparison (const char *name, const char *before, const char *after)
{
  SbComparisonPage *self = g_object_new (sb_comparison_page_get_type (), NULL);
  const char *paths[N_SIDES] = { before, after };
  GtkWidget *sizes = sb_list_new ();
  gboolean is_readable = TRUE;

  self->name = g_strdup (name);
  self->has_both = before != NULL && after != NULL;
  for (int side = 0; side < N_SIDES; side++)
    {
      self->fds[side] = sb_open_regular_file (paths[side]);
      is_readable &= paths[side] == NULL || self->fds[side] >= 0;
      add_size (sizes, side, paths[side], self->fds[side]);
    }

  adw_preferences_group_add (add_group (self, _ ("Size")), sizes);
  if (is_readable)
    show_content (self);
  sb_window_push (sb_window_present (), name, GTK_WIDGET (self));
}
