/* SPDX-License-Identifier: MIT */

#include "desktop/code-view.h"

#include <gtksourceview/gtksource.h>

/* GTK lays out a line whole, and would hang on a bundle that is all one. */
#define MAX_LINE_CHARS 1000

/* Highlighting more would keep a core busy for many seconds. */
#define MAX_HIGHLIGHTED_BYTES 100000

#define LINE_PIXELS 19
#define MARGIN_PIXELS 24
#define MAX_PIXELS 360

struct _SbCodeView
{
  AdwBin parent_instance;
  GtkScrolledWindow *scroller;
  GtkTextView *view;
};

G_DEFINE_FINAL_TYPE (SbCodeView, sb_code_view, ADW_TYPE_BIN)

static GtkSourceBuffer *
get_buffer (SbCodeView *self)
{
  return GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (self->view));
}

static void
update_style (SbCodeView *self)
{
  gboolean is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  gtk_source_buffer_set_style_scheme (
      get_buffer (self),
      gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (),
                                                  is_dark ? "Adwaita-dark" : "Adwaita"));
}

/* It is as high as its text, wrapped, up to a limit. */
static void
update_height (SbCodeView *self)
{
  GtkTextIter end;
  int top, height;

  gtk_text_buffer_get_end_iter (GTK_TEXT_BUFFER (get_buffer (self)), &end);
  gtk_text_view_get_line_yrange (self->view, &end, &top, &height);
  height = MAX (top + height, (gtk_text_iter_get_line (&end) + 1) * LINE_PIXELS);
  gtk_scrolled_window_set_min_content_height (self->scroller,
                                              MIN (height + MARGIN_PIXELS, MAX_PIXELS));
}

/* In a diff, the rest of a line that is broken keeps its mark, and cannot bring one of its own. */
static void
append (SbCodeView *self, const char *text, gboolean is_diff)
{
  const char *line = text;
  g_autoptr (GString) broken = g_string_new (NULL);
  GtkTextIter end;
  guint column = 0;

  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at))
    {
      column = *at == '\n' ? 0 : column + 1;
      line = *at == '\n' ? at + 1 : line;
      g_string_append_unichar (broken, g_utf8_get_char (at));
      if (column > 0 && column % MAX_LINE_CHARS == 0)
        g_string_append_printf (broken, "\n%.*s", is_diff ? 2 : 0, line);
    }

  gtk_text_buffer_get_end_iter (GTK_TEXT_BUFFER (get_buffer (self)), &end);
  gtk_text_buffer_insert (GTK_TEXT_BUFFER (get_buffer (self)), &end, broken->str, -1);
  update_height (self);
}

void
sb_code_view_append (SbCodeView *self, const char *text)
{
  append (self, text, FALSE);
}

void
sb_code_view_set_text (SbCodeView *self, const char *text, const char *language)
{
  g_autofree char *trimmed = g_strchomp (g_strdup (text));

  gtk_text_buffer_set_text (GTK_TEXT_BUFFER (get_buffer (self)), "", 0);
  gtk_source_buffer_set_language (get_buffer (self),
                                  language != NULL && strlen (text) <= MAX_HIGHLIGHTED_BYTES
                                      ? gtk_source_language_manager_get_language (
                                            gtk_source_language_manager_get_default (), language)
                                      : NULL);
  append (self, trimmed, g_strcmp0 (language, "diff") == 0);
}

static void
sb_code_view_init (SbCodeView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_accessible_update_relation (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                  self, NULL, -1);
  gtk_source_buffer_set_highlight_matching_brackets (get_buffer (self), FALSE);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (update_style), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_scrolled_window_get_vadjustment (self->scroller), "notify::upper",
                           G_CALLBACK (update_height), self, G_CONNECT_SWAPPED);
  update_style (self);
}

static void
sb_code_view_class_init (SbCodeViewClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_source_init ();
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("code-view"));
  gtk_widget_class_bind_template_child (widget, SbCodeView, scroller);
  gtk_widget_class_bind_template_child (widget, SbCodeView, view);
}
