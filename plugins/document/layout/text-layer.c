/* SPDX-License-Identifier: MIT */

/* poppler gives text only as a selection between two points, as if made with a mouse. */

#include "document/layout/text-layer.h"

#include "document/layout/repair.h"
#include "document/office/symbols.h"

#include <math.h>

/* Unicode's marks around a run of one direction. */
#define START_LEFT_TO_RIGHT 0x202a
#define START_RIGHT_TO_LEFT 0x202b
#define END_DIRECTION 0x202c

#define FAR_AWAY 1e6

static void
reverse_characters (SbGlyph *glyphs, guint start, guint end)
{
  for (; start + 1 < end; start++, end--)
    {
      gunichar first = glyphs[start].character;

      glyphs[start].character = glyphs[end - 1].character;
      glyphs[end - 1].character = first;
    }
}

static SbArea
convert_box (const PopplerRectangle *box)
{
  if (!(fabs (box->x1) + fabs (box->y1) + fabs (box->x2) + fabs (box->y2) < FAR_AWAY))
    return (SbArea){ 0 };

  return (SbArea){ (float) MIN (box->x1, box->x2), (float) MIN (box->y1, box->y2),
                   (float) MAX (box->x1, box->x2), (float) MAX (box->y1, box->y2) };
}

/* A font may map a glyph to half a surrogate pair, which is still one glyph with one box. */
static gunichar
take_character (const char **text)
{
  gunichar c = g_utf8_get_char_validated (*text, -1);

  *text = g_utf8_find_next_char (*text, NULL);
  return g_unichar_validate (c) ? c : 0xfffd;
}

/* poppler reverses the characters of a right-to-left run and puts marks around it, but leaves the
 * boxes as they stand. Reversing each marked run again pairs them up. */
static guint
pair_up (const char *text, const PopplerRectangle *boxes, guint n_boxes, SbGlyph *glyphs)
{
  guint starts[2], depth = 0, count = 0;

  while (*text != '\0')
    {
      gunichar c = (guchar) *text < 0x80 ? (gunichar) *text++ : take_character (&text);

      if ((c == START_RIGHT_TO_LEFT && depth == 0) || (c == START_LEFT_TO_RIGHT && depth == 1))
        starts[depth++] = count;
      else if (c == END_DIRECTION && depth > 0)
        reverse_characters (glyphs, starts[--depth], count);
      else if (count < n_boxes)
        {
          glyphs[count] = (SbGlyph){ convert_box (&boxes[count]), c };
          count++;
        }
    }

  return count;
}

static gboolean
has_any (const char *name, const char *const *parts)
{
  for (; *parts != NULL; parts++)
    if (strstr (name, *parts) != NULL)
      return TRUE;

  return FALSE;
}

/* A font's name is all that poppler tells of it. The short ones are TeX's. */
static guint
guess_style (const char *font)
{
  static const char *const bold[] = { "bold", "black", "heavy", "demi", "cmbx", NULL };
  static const char *const italic[] = { "ital", "oblique", "cmti", NULL };
  g_autofree char *name = g_ascii_strdown (font, -1);

  return (has_any (name, bold) ? SB_STYLE_BOLD : 0) |
         (has_any (name, italic) ? SB_STYLE_ITALIC : 0);
}

/* The family is the middle of a name such as "ABCDEF+Wingdings-Regular-Identity-H". */
static const SbSymbolFont *
find_symbols (const char *font)
{
  const char *start = strchr (font, '+') != NULL ? strchr (font, '+') + 1 : font;
  g_autofree char *family = g_strndup (start, strcspn (start, "-,"));

  return sb_symbol_font_find (family);
}

static gboolean
has_private (const char *text)
{
  for (const char *p = text; (p = strchr (p, '\xef')) != NULL; p++)
    if (sb_symbol_is_private (g_utf8_get_char (p)))
      return TRUE;

  return FALSE;
}

static void
apply_fonts (PopplerPage *page, PopplerRectangle *selection, SbGlyph *glyphs, guint count)
{
  GList *runs = poppler_page_get_text_attributes_for_area (page, selection);

  for (GList *link = runs; link != NULL; link = link->next)
    {
      const PopplerTextAttributes *run = link->data;
      const char *font = run->font_name != NULL ? run->font_name : "";
      const SbSymbolFont *symbols = find_symbols (font);
      guint style = guess_style (font);

      for (guint i = run->start_index; i <= (guint) run->end_index && i < count; i++)
        {
          glyphs[i].style = style;
          if (sb_symbol_is_private (glyphs[i].character))
            glyphs[i].character = sb_symbol_to_unicode (symbols, glyphs[i].character);
        }
    }

  poppler_page_free_text_attributes (runs);
}

/* Returns whether the text has a right-to-left run. */
static gboolean
add_selection (PopplerPage *page, PopplerRectangle selection, gboolean with_fonts, GArray *all)
{
  g_autofree char *raw = poppler_page_get_text_for_area (page, &selection);
  const char *text = raw != NULL ? raw : "";
  g_autofree PopplerRectangle *boxes = NULL;
  guint n_boxes = 0, start = all->len, count;
  SbGlyph *glyphs;

  poppler_page_get_text_layout_for_area (page, &selection, &boxes, &n_boxes);
  glyphs = &g_array_index (g_array_set_size (all, start + n_boxes + 1), SbGlyph, start);
  count = pair_up (text, boxes, n_boxes, glyphs);
  glyphs[count] = (SbGlyph){ .character = '\n' };
  g_array_set_size (all, start + count + 1);

  /* The characters from U+F000 on mean nothing without their font. */
  if (with_fonts || has_private (text))
    apply_fonts (page, &selection, glyphs, count);
  return g_utf8_strchr (text, -1, START_RIGHT_TO_LEFT) != NULL;
}

static guint
hash_glyph (gconstpointer data)
{
  const SbGlyph *glyph = data;

  return (guint) (int) (glyph->area.left * 16) * 40503 + (guint) (int) (glyph->area.top * 16);
}

static gboolean
is_same_glyph (gconstpointer a, gconstpointer b)
{
  const SbGlyph *first = a, *second = b;

  return first->character == second->character && first->area.left == second->area.left &&
         first->area.top == second->area.top;
}

static void
blank_repeats (GArray *glyphs)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (hash_glyph, is_same_glyph);

  for (guint i = 0; i < glyphs->len; i++)
    {
      SbGlyph *glyph = &g_array_index (glyphs, SbGlyph, i);

      if (glyph->character <= ' ')
        continue;
      if (g_hash_table_contains (seen, glyph))
        glyph->character = '\n';
      else
        g_hash_table_add (seen, glyph);
    }
}

/* On a right-to-left page no one selection has everything. It starts at the top right, but only
 * the bottom right is sure to reach the last block, and that leaves out the block's last line. */
static void
add_right_to_left (PopplerPage *page, double right, double bottom, gboolean with_fonts, GArray *all)
{
  PopplerRectangle corner = { right, bottom, right, bottom };
  cairo_region_t *last =
      poppler_page_get_selected_region (page, 1, POPPLER_SELECTION_LINE, &corner);
  cairo_rectangle_int_t line;

  cairo_region_get_extents (last, &line);
  cairo_region_destroy (last);

  add_selection (page, (PopplerRectangle){ right, -1, right, bottom }, with_fonts, all);
  add_selection (page, (PopplerRectangle){ right, -1, -1, bottom }, with_fonts, all);
  add_selection (page, (PopplerRectangle){ right, -1, line.x - 1, line.y + line.height },
                 with_fonts, all);
  blank_repeats (all);
}

GArray *
sb_text_layer_read (PopplerPage *page, gboolean with_fonts)
{
  GArray *glyphs = g_array_new (FALSE, FALSE, sizeof (SbGlyph));
  double width, height;

  poppler_page_get_size (page, &width, &height);
  if (add_selection (page, (PopplerRectangle){ -FAR_AWAY, -FAR_AWAY, FAR_AWAY, FAR_AWAY },
                     with_fonts, glyphs) ||
      glyphs->len == 1)
    {
      add_right_to_left (page, width * 2, height * 2, with_fonts, glyphs);
      sb_repair_ligatures (glyphs);
    }

  sb_repair_vertical (glyphs);
  return glyphs;
}
