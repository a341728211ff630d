/* SPDX-License-Identifier: MIT */

#include "desktop/runs/result-view.h"

#include "base/bounds.h"
#include "desktop/code-view.h"
#include "desktop/runs/locations.h"
#include "desktop/runs/picture.h"

#define MAX_BLOCKS 20
#define MAX_SECTIONS 10
#define MAX_DEPTH 2
#define MAX_KEY_CHARS 100
#define MAX_VALUE_CHARS 500
#define MAX_LABEL_BYTES 1000

void
sb_list_add_more (GtkWidget *list, guint n_more)
{
  g_autofree char *more = g_strdup_printf (ngettext ("and %u more", "and %u more", n_more), n_more);

  if (n_more > 0)
    sb_list_add (list, NULL, more, NULL);
}

static void
add_text (GtkBox *box, const char *text, const char *language)
{
  g_autofree char *start = sb_shorten (text, SB_MAX_SHOWN_CHARS);
  gboolean is_prose =
      language == NULL && strlen (text) <= MAX_LABEL_BYTES && strchr (text, '\n') == NULL;
  GtkWidget *view = is_prose ? sb_label_new (start, "card output")
                             : g_object_new (sb_code_view_get_type (), NULL);

  if (is_prose)
    gtk_label_set_selectable (GTK_LABEL (view), TRUE);
  else
    {
      sb_code_view_set_text (SB_CODE_VIEW (view), start, language);
      gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                      _ ("Result"), -1);
    }

  gtk_box_append (box, view);
}

/* "totalAmount" and "total_amount" become "Total amount". A key that may be data stays as it is. */
static char *
word_key (SbJson key)
{
  g_autofree char *text = sb_json_to_string (key);
  GString *words;

  if (strlen (text) > MAX_KEY_CHARS ||
      !g_regex_match_simple ("^[a-z]+([_A-Z][a-z]+)*$", text, G_REGEX_DOLLAR_ENDONLY, 0))
    return sb_word_foreign (text, MAX_KEY_CHARS);

  words = g_string_append_c (g_string_new (NULL), g_ascii_toupper (*text));
  for (const char *at = text + 1; *at != '\0'; at++)
    {
      if (!g_ascii_islower (*at))
        g_string_append_c (words, ' ');
      if (*at != '_')
        g_string_append_c (words, g_ascii_tolower (*at));
    }

  return g_string_free (words, FALSE);
}

static gboolean
is_simple (SbJson value)
{
  return sb_json_type (value) < SB_JSON_ARRAY || value.length <= strlen ("[]");
}

static gboolean
is_flat (SbJson container)
{
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (container); sb_json_next (&iter, NULL, &item);)
    if (!is_simple (item))
      return FALSE;
  return TRUE;
}

static char *
word_simple (SbJson value)
{
  g_autofree char *text =
      sb_json_type (value) == SB_JSON_NUMBER ? sb_json_dup (value) : sb_json_to_string (value);

  if (sb_json_type (value) == SB_JSON_BOOLEAN)
    return g_strdup (sb_json_is_true (value) ? _ ("Yes") : _ ("No"));

  return text != NULL && *text != '\0' ? sb_shorten (text, MAX_VALUE_CHARS) : g_strdup ("—");
}

/* Its first member is the title, and the others go beneath. */
static void
add_record (GtkWidget *list, SbJson record)
{
  g_autoptr (GString) rest = g_string_new (NULL);
  g_autofree char *title = NULL;
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (record);
       rest->len < MAX_LABEL_BYTES && sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *name = key.text != NULL ? word_key (key) : NULL;
      g_autofree char *text = word_simple (value);
      g_autofree char *both =
          name != NULL ? g_strdup_printf ("%s: %s", name, text) : g_strdup (text);

      if (title == NULL)
        title = g_strdup (sb_json_type (value) == SB_JSON_STRING ? text : both);
      else
        g_string_append_printf (rest, "%s%s", rest->len > 0 ? " · " : "", both);
    }

  sb_list_add (list, NULL, title, rest->str);
}

static void
add_item (GtkWidget *list, SbJson key, SbJson value)
{
  g_autofree char *name = key.text != NULL ? word_key (key) : NULL;
  g_autofree char *text = is_simple (value) ? word_simple (value) : NULL;

  if (text == NULL)
    add_record (list, value);
  else if (name == NULL)
    sb_list_add (list, NULL, text, NULL);
  else
    gtk_widget_add_css_class (sb_list_add (list, NULL, name, text), "named-value");
}

/* Of an object only the simple members. */
static void
add_rows (GtkBox *box, SbJson container)
{
  GtkWidget *list = NULL;
  guint count = 0;
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (container); sb_json_next (&iter, &key, &value);)
    {
      if ((key.text != NULL && !is_simple (value)) || count++ >= SB_PAGE_ROWS)
        continue;
      if (list == NULL)
        gtk_box_append (box, list = sb_list_new ());
      add_item (list, key, value);
    }

  sb_list_add_more (list, count - MIN (count, SB_PAGE_ROWS));
}

/* Whether rows and headings can hold it. Takes the headings from @n_sections. */
static gboolean
fits_rows (SbJson value, guint depth, int *n_sections)
{
  gboolean is_object = sb_json_type (value) == SB_JSON_OBJECT;
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (value); sb_json_next (&iter, NULL, &item);)
    if (!is_simple (item) && (is_object ? depth == MAX_DEPTH || --*n_sections < 0 ||
                                              !fits_rows (item, depth + 1, n_sections)
                                        : !is_flat (item)))
      return FALSE;

  return TRUE;
}

static void
add_value (GtkBox *box, SbJson container, const char *heading)
{
  SbJson key, value;

  if (heading != NULL)
    gtk_box_append (box, sb_label_new (heading, "caption-heading"));
  add_rows (box, container);
  for (SbJsonIter iter = sb_json_iter (container); sb_json_next (&iter, &key, &value);)
    if (key.text != NULL && !is_simple (value))
      {
        g_autofree char *name = word_key (key);
        g_autofree char *path = heading != NULL ? g_strjoin (" › ", heading, name, NULL) : NULL;

        add_value (box, value, path != NULL ? path : name);
      }
}

static void
add_any_text (GtkBox *box, const char *text, GString *raw)
{
  int n_sections = MAX_SECTIONS;
  SbJson json = SB_JSON_NONE;
  gboolean is_data = (*text == '{' || *text == '[') &&
                     sb_json_parse (text, strlen (text), SB_MAX_JSON_DEPTH, &json, NULL);

  if (is_data && sb_json_count (json) == 0)
    gtk_box_append (box, sb_label_new (_ ("The result is empty."), "dim-label"));
  else if (!is_data || !fits_rows (json, 0, &n_sections))
    add_text (box, text, is_data ? "json" : NULL);
  else
    {
      add_value (box, json, NULL);
      g_string_append_printf (raw, "%s\n", text);
    }
}

static void
add_block (GtkBox *box, SbJson block, GString *raw)
{
  g_autofree char *text = sb_json_get_string (block, "text");
  g_autofree char *base64 = sb_json_equals (sb_json_get (block, "type"), "image")
                                ? sb_json_get_string (block, "data")
                                : NULL;

  if (text != NULL && *text != '\0')
    add_any_text (box, text, raw);
  else if (base64 != NULL)
    gtk_box_append (box, sb_picture_new_for_base64 (base64, _ ("Image in the result")));
  else if (text == NULL)
    gtk_box_append (box,
                    sb_label_new (_ ("A part of the result cannot be shown here."), "dim-label"));
}

char *
sb_result_view_fill (GtkBox *box, SbJson result)
{
  SbJsonIter iter = sb_json_iter (sb_json_get (result, "content"));
  g_autofree char *structured = sb_json_dup (sb_json_get (result, "structuredContent"));
  GString *raw = g_string_new (NULL);
  guint n_blocks = 0;

  for (SbJson block; sb_json_next (&iter, NULL, &block) && n_blocks++ < MAX_BLOCKS;)
    add_block (box, block, raw);
  if (n_blocks > MAX_BLOCKS)
    gtk_box_append (box, sb_label_new (_ ("Only the start is shown."), "dim-label"));
  if (n_blocks == 0 && structured != NULL)
    add_any_text (box, structured, raw);

  return g_string_free (raw, raw->len == 0);
}
