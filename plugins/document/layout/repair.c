/* SPDX-License-Identifier: MIT */

#include "document/layout/repair.h"

#include <math.h>

/* Where the baseline is in the box of a font that has no metrics, from the top. */
#define BASELINE (0.95F / 1.3F)

/* In ems. */
#define DIGIT_WIDTH 0.55F
#define ASCENT 0.9F
#define DESCENT 0.25F

#define MIN_STACKED 8
#define LAM 0x644

static gboolean
is_square (gunichar character)
{
  return character > 0x2e7f && g_unichar_iswide (character) && g_unichar_isalpha (character);
}

void
sb_repair_heights (SbGlyph *first, SbGlyph *end)
{
  float em = 0, height = sb_area_height (first->area), baseline;

  if (g_ascii_isalpha (MIN (first->character, 0x7f)) &&
      g_ascii_isalpha (MIN (end[-1].character, 0x7f)))
    return;

  for (const SbGlyph *glyph = first; glyph < end; glyph++)
    if (is_square (glyph->character))
      em = MAX (em, sb_area_width (glyph->area));
    else if (glyph->character >= '0' && glyph->character <= '9')
      em = MAX (em, sb_area_width (glyph->area) / DIGIT_WIDTH);
  if (height < em * 2.2F || height > em * 3)
    return;

  baseline = first->area.top + height * BASELINE;
  for (SbGlyph *glyph = first; glyph < end; glyph++)
    {
      glyph->area.top = baseline - em * ASCENT;
      glyph->area.bottom = baseline + em * DESCENT;
    }
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  SbArea first = ((const SbGlyph *) a)->area, second = ((const SbGlyph *) b)->area;
  int order = sb_order (roundf (second.left), roundf (first.left));

  return order != 0 ? order : sb_order (first.bottom, second.bottom);
}

static gboolean
is_under (const SbGlyph *above, const SbGlyph *glyph)
{
  float width = sb_area_width (above->area);

  return fabsf (glyph->area.left - above->area.left) < width / 10 &&
         fabsf (glyph->area.bottom - above->area.bottom - width) < width / 10;
}

/* Returns how many of the square glyphs have no neighbour to their right, less those that have. */
static int
count_loose (const GArray *glyphs)
{
  int balance = 0;

  for (const SbGlyph *glyph = (SbGlyph *) glyphs->data, *end = glyph + glyphs->len - 1; glyph < end;
       glyph++)
    if (is_square (glyph->character))
      balance += glyph[1].character > ' ' && glyph[1].area.left > glyph->area.left &&
                         glyph[1].area.left - glyph->area.right < sb_area_width (glyph->area) / 5
                     ? -1
                     : 1;
  return balance;
}

/* Whether poppler knows that the font is vertical. It then keeps a column's glyphs together. */
static gboolean
is_in_columns (const GArray *glyphs)
{
  guint count = 0;

  for (guint i = 1; i < glyphs->len; i++)
    {
      const SbGlyph *glyph = &g_array_index (glyphs, SbGlyph, i);

      count += is_square (glyph->character) && glyph[-1].character > ' ' &&
               glyph[-1].area.left == glyph->area.left && glyph[-1].area.bottom == glyph->area.top;
    }

  return count * 2 > glyphs->len;
}

/* Returns the glyphs without the blanks. poppler may have piled some of a column into one box, in
 * which only the last has a width. */
static GArray *
unpile (const GArray *array)
{
  const SbGlyph *glyphs = (SbGlyph *) array->data;
  GArray *result = g_array_new (FALSE, FALSE, sizeof (SbGlyph));

  for (guint first = 0, last = 0; first < array->len; first = ++last)
    {
      if (glyphs[first].character <= ' ')
        continue;

      while (sb_area_width (glyphs[last].area) == 0 && glyphs[last + 1].character > ' ')
        last++;
      for (guint i = first; i <= last; i++)
        {
          SbGlyph glyph = glyphs[i];
          float width = sb_area_width (glyphs[last].area);

          glyph.area.right = glyph.area.left + width;
          glyph.area.top += width * (float) (i - first);
          glyph.area.bottom -= width * (float) (last - i);
          g_array_append_val (result, glyph);
        }
    }

  return result;
}

void
sb_repair_vertical (GArray *glyphs)
{
  const SbGlyph line_end = { .character = '\n' };
  g_autoptr (GArray) array = NULL;
  guint n_stacked = 0;
  SbGlyph *sorted;

  if (count_loose (glyphs) < MIN_STACKED || is_in_columns (glyphs))
    return;

  array = unpile (glyphs);
  g_array_sort (array, compare_places);
  sorted = (SbGlyph *) array->data;
  for (guint i = 1; i < array->len; i++)
    n_stacked += is_under (&sorted[i - 1], &sorted[i]);
  if (n_stacked * 2 < array->len)
    return;

  g_array_set_size (glyphs, 0);
  for (guint i = 0; i < array->len; i++)
    {
      SbGlyph glyph = sorted[i];

      glyph.area.bottom = glyph.area.top + sb_area_height (glyph.area) * BASELINE;
      glyph.area.top = glyph.area.bottom - sb_area_width (glyph.area);
      if (i > 0 && !is_under (&sorted[i - 1], &sorted[i]))
        g_array_append_val (glyphs, line_end);
      g_array_append_val (glyphs, glyph);
    }
  g_array_append_val (glyphs, line_end);
}

static gboolean
is_alef (gunichar c)
{
  return c == 0x622 || c == 0x623 || c == 0x625 || c == 0x627;
}

/* The halves of the ligature are equally wide, and wider than a lam and an alef that happen to be.
 * At the start of a longer word, the two are the article. */
static gboolean
is_lam_alef (const SbGlyph *glyph, gboolean ends_word)
{
  float width = sb_area_width (glyph->area);

  return glyph->character == LAM && is_alef (glyph[1].character) &&
         fabsf (sb_area_width (glyph[1].area) - width) < width / 25 &&
         width > sb_area_height (glyph->area) / 5 && (ends_word || glyph[2].character > ' ');
}

void
sb_repair_ligatures (GArray *glyphs)
{
  for (SbGlyph *glyph = (SbGlyph *) glyphs->data, *end = glyph + glyphs->len - 1; glyph < end;
       glyph++)
    if (is_lam_alef (glyph, glyph == (SbGlyph *) glyphs->data || glyph[-1].character <= ' '))
      {
        glyph->character = glyph[1].character;
        (++glyph)->character = LAM;
      }
}
