/* SPDX-License-Identifier: MIT */

#include "document/pdf/scanned.h"

#include "document/pdf/picture.h"
#include "document/pdf/render.h"

#include <math.h>

#define OCR_DPI 300
#define GLANCE_SIDE 600
#define MAX_LISTED 20

/* A scan may have a stamp as its text layer, and a small one a page number. */
#define STAMP_COVER 0.5
#define NUMBER_CHARS 30
#define NUMBER_COVER 0.1

/* The least difference, of 255, between ink and paper. */
#define INK_CONTRAST 12

/* The share of the page that images cover. */
static double
measure_cover (PopplerPage *page)
{
  GList *images = poppler_page_get_image_mapping (page);
  double width, height, area = 0;

  for (GList *link = images; link != NULL; link = link->next)
    {
      const PopplerRectangle *box = &((PopplerImageMapping *) link->data)->area;

      area += fabs ((box->x2 - box->x1) * (box->y2 - box->y1));
    }

  poppler_page_free_image_mapping (images);
  poppler_page_get_size (page, &width, &height);
  return area / (width * height);
}

static double
limit_dpi (PopplerPage *page, double dpi, int max_side)
{
  double width, height;

  poppler_page_get_size (page, &width, &height);
  return MIN (dpi, max_side * 72 / MAX (width, height));
}

double
sb_page_choose_dpi (PopplerPage *page, double user_unit)
{
  return limit_dpi (page, OCR_DPI * MAX (user_unit, 1), SB_OCR_MAX_SIDE);
}

/* Letters may be drawn as outlines, so a page without text or images must be looked at. */
static gboolean
has_ink (PopplerPage *page)
{
  g_autoptr (GdkPixbuf) glance =
      sb_viewer_render (page, limit_dpi (page, OCR_DPI, GLANCE_SIDE), NULL);
  g_autoptr (GByteArray) grey = g_byte_array_new ();

  if (glance == NULL)
    return TRUE;

  sb_picture_pack (glance, TRUE, grey);
  for (guint i = 0; i < grey->len; i++)
    if (ABS (grey->data[i] - grey->data[0]) >= INK_CONTRAST)
      return TRUE;

  return FALSE;
}

gboolean
sb_page_is_picture (PopplerPage *page)
{
  return measure_cover (page) >= STAMP_COVER;
}

gboolean
sb_page_looks_scanned (PopplerPage *page, const SbPrint *layer)
{
  guint count = layer->n_characters;

  if (measure_cover (page) >= (count < NUMBER_CHARS ? NUMBER_COVER : STAMP_COVER))
    return TRUE;

  return count == 0 && has_ink (page);
}

void
sb_remark_pages (SbReport *report, const SbSource *source, const GArray *numbers,
                 const char *before, const char *after)
{
  g_autoptr (GString) list = g_string_new (numbers->len > 1 ? "pages " : "page ");

  for (guint i = 0; i < MIN (numbers->len, MAX_LISTED); i++)
    g_string_append_printf (list, "%s%u", i > 0 ? ", " : "", g_array_index (numbers, guint, i));
  if (numbers->len > MAX_LISTED)
    g_string_append_printf (list, " and %u more", numbers->len - MAX_LISTED);
  if (numbers->len > 0)
    sb_report_remark (report, "%s %s of %s. %s", before, list->str, source->path, after);
}
