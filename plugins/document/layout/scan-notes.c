/* SPDX-License-Identifier: MIT */

#include "document/layout/scan-notes.h"

#include <math.h>

/* A key of the form's own dictionary, which is never compressed or encrypted. */
#define KEY "/SunabaScan"

/* No tilted scan leans further. */
#define MAX_SLANT 0.2
#define FAR_AWAY 1e6

static void
write_area (GString *out, SbArea area)
{
  g_string_append_printf (out, "%.1f %.1f %.1f %.1f ", area.left, area.top, area.right,
                          area.bottom);
}

void
sb_scan_notes_write (qpdf_data q, qpdf_oh form, const SbPrint *print, const GArray *unsure)
{
  g_autoptr (GString) rules = g_string_new (NULL);
  g_autoptr (GString) words = g_string_new (NULL);

  for (guint i = 0; i < print->across->len; i++)
    {
      SbRule rule = g_array_index (print->across, SbRule, i);

      write_area (rules, (SbArea){ rule.from, rule.at, rule.to, rule.at });
    }
  for (guint i = 0; i < print->down->len; i++)
    {
      SbRule rule = g_array_index (print->down, SbRule, i);

      write_area (rules, (SbArea){ rule.at, rule.from, rule.at, rule.to });
    }
  for (guint i = 0; i < unsure->len; i++)
    write_area (words, g_array_index (unsure, SbArea, i));

  sb_pdf_set (q, qpdf_oh_get_dict (q, form), KEY, "<< /Rules [%s] /Unsure [%s] /Reading /%s >>",
              rules->str, words->str, print->is_partial ? "Partial" : "Whole");
}

gboolean
sb_scan_notes_may_be_in (GBytes *file)
{
  gsize size;
  const char *data = g_bytes_get_data (file, &size);

  return size > 0 && memmem (data, size, KEY, strlen (KEY)) != NULL;
}

/* @list has four numbers for each. Returns them as they lie in the view. */
static GArray *
read_areas (qpdf_data q, qpdf_oh list, const cairo_matrix_t *to_view)
{
  GArray *areas = g_array_new (FALSE, FALSE, sizeof (SbArea));

  for (int i = 0; i + 4 <= sb_pdf_length (q, list); i += 4)
    {
      double n[4];

      for (int j = 0; j < 4; j++)
        n[j] = sb_pdf_number (q, sb_pdf_item (q, list, i + j));
      cairo_matrix_transform_point (to_view, &n[0], &n[1]);
      cairo_matrix_transform_point (to_view, &n[2], &n[3]);
      if (fabs (n[0]) + fabs (n[1]) + fabs (n[2]) + fabs (n[3]) < FAR_AWAY)
        g_array_append_val (areas,
                            ((SbArea){ (float) MIN (n[0], n[2]), (float) MIN (n[1], n[3]),
                                       (float) MAX (n[0], n[2]), (float) MAX (n[1], n[3]) }));
    }

  return areas;
}

/* The lines of a tilted scan are level, but its columns still lean. Takes that out of @matrix, and
 * returns how far the lines move along for each step down the page. */
static float
remove_slant (cairo_matrix_t *matrix)
{
  gboolean runs_across = fabs (matrix->xx) > fabs (matrix->yx);
  double slant = runs_across ? matrix->xy / matrix->yy : -matrix->yy / matrix->xy;
  cairo_matrix_t back = { .xx = 1, .yy = 1 };

  if (!(fabs (slant) < MAX_SLANT))
    return 0;

  if (runs_across)
    back.xy = -slant;
  else
    back.yx = slant;
  cairo_matrix_multiply (matrix, matrix, &back);
  return (float) slant;
}

guint
sb_scan_notes_read (qpdf_data q, qpdf_oh form, const cairo_matrix_t *to_view, SbPrint *print)
{
  qpdf_oh notes = sb_pdf_get (q, form, KEY);
  qpdf_oh rule_list = sb_pdf_get (q, notes, "/Rules"), word_list = sb_pdf_get (q, notes, "/Unsure");
  cairo_matrix_t straight = *to_view;
  g_autoptr (GArray) rules = NULL;
  g_autoptr (GArray) unsure = NULL;

  if (!qpdf_oh_is_dictionary (q, notes))
    return 0;

  print->is_recognized = TRUE;
  print->is_partial |= sb_pdf_is (q, notes, "/Reading", "/Partial");
  print->slant = remove_slant (&straight);

  rules = read_areas (q, rule_list, &straight);
  for (guint i = 0; i < rules->len; i++)
    sb_print_add_rule (print, g_array_index (rules, SbArea, i));
  unsure = read_areas (q, word_list, to_view);
  for (guint i = 0; i < unsure->len; i++)
    g_array_append_val (print->zones,
                        ((SbZone){ g_array_index (unsure, SbArea, i), SB_STYLE_DOUBTFUL }));

  return sb_pdf_length (q, rule_list) + sb_pdf_length (q, word_list);
}

void
sb_scan_notes_straighten (SbPrint *print)
{
  for (guint i = 0; print->slant != 0 && i < print->words->len; i++)
    {
      SbArea *area = &g_array_index (print->words, SbWord, i).area;
      float shift = print->slant * sb_area_y (*area);

      area->left -= shift;
      area->right -= shift;
    }
}
