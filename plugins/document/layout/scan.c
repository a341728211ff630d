/* SPDX-License-Identifier: MIT */

#include "document/layout/scan.h"

#include "document/pdf/picture.h"

#include <math.h>

/* In degrees. */
#define MAX_TILT 8
#define COARSE_STEP 0.2
#define FINE_STEP 0.02

#define MAX_SAMPLES 60000

typedef struct
{
  int x, y;
} Point;

SbScan *
sb_scan_new (GdkPixbuf *flat)
{
  GByteArray *grey = g_byte_array_new ();
  SbScan *scan = g_new (SbScan, 1);

  sb_picture_pack (flat, TRUE, grey);
  *scan = (SbScan){ g_byte_array_free (grey, FALSE), gdk_pixbuf_get_width (flat),
                    gdk_pixbuf_get_height (flat) };
  scan->paper =
      sb_scan_measure_shade (scan, (SbArea){ 0, 0, (float) scan->width, (float) scan->height });

  /* Such as a screenshot of a dark window. */
  if (scan->paper < 80)
    {
      for (gsize i = 0; i < (gsize) scan->width * scan->height; i++)
        scan->pixels[i] = 255 - scan->pixels[i];
      scan->paper = 255 - scan->paper;
    }

  return scan;
}

SbScan *
sb_scan_copy (const SbScan *scan)
{
  SbScan *copy = g_memdup2 (scan, sizeof *scan);

  copy->pixels = g_memdup2 (scan->pixels, (gsize) scan->width * scan->height);
  return copy;
}

void
sb_scan_free (SbScan *scan)
{
  g_free (scan->pixels);
  g_free (scan);
}

guint8
sb_scan_measure_shade (const SbScan *scan, SbArea area)
{
  gsize counts[256] = { 0 }, total = 0, below = 0;
  guint8 shade = 0;

  for (int y = (int) area.top; y < (int) area.bottom; y++)
    for (int x = (int) area.left; x < (int) area.right; x++, total++)
      counts[scan->pixels[(gsize) y * scan->width + x]]++;

  while (shade < 255 && (below += counts[shade]) * 2 <= total)
    shade++;
  return shade;
}

/* The lower edges of ink, which lie on baselines and rules. Of many, an even share is kept. */
static GArray *
sample_edges (const SbScan *scan)
{
  GArray *points = g_array_new (FALSE, FALSE, sizeof (Point));
  gsize size = (gsize) scan->width * (scan->height - 1), n_seen = 0, stride = 1;

  for (gsize i = 0; i < size; i++)
    {
      if (!sb_scan_is_ink (scan, i) || sb_scan_is_ink (scan, i + scan->width) ||
          n_seen++ % stride != 0)
        continue;

      g_array_append_val (points, ((Point){ (int) (i % scan->width), (int) (i / scan->width) }));
      if (points->len == MAX_SAMPLES)
        {
          for (gsize j = 0; j < MAX_SAMPLES / 2; j++)
            g_array_index (points, Point, j) = g_array_index (points, Point, 2 * j);
          g_array_set_size (points, MAX_SAMPLES / 2);
          stride *= 2;
        }
    }

  return points;
}

/* Seen along the lines of text, the points pile up in the fewest rows. */
static double
measure_sharpness (const SbScan *scan, const GArray *points, double degrees)
{
  double slope = tan (degrees * G_PI / 180), sum = 0;
  int count = scan->height + 2 * scan->width + 1;
  g_autofree guint *rows = g_new0 (guint, count);

  for (guint i = 0; i < points->len; i++)
    {
      Point point = g_array_index (points, Point, i);

      rows[(int) (point.y + scan->width - point.x * slope)]++;
    }

  for (int i = 1; i < count; i++)
    sum += pow (rows[i - 1] + rows[i], 2);
  return sum;
}

static double
find_sharpest (const SbScan *scan, const GArray *points, double around, double reach, double step)
{
  double best = around, most = measure_sharpness (scan, points, around);
  int count = (int) (reach / step);

  for (int i = -count; i <= count; i++)
    {
      double sharpness = measure_sharpness (scan, points, around + i * step);

      if (sharpness > most)
        {
          most = sharpness;
          best = around + i * step;
        }
    }

  return best;
}

static guint8
interpolate (const SbScan *scan, double x, double y)
{
  const guint8 *above, *below;
  double across, down;

  if (x < 0 || y < 0 || x >= scan->width - 1 || y >= scan->height - 1)
    return scan->paper;

  above = scan->pixels + (gsize) y * scan->width + (gsize) x;
  below = above + scan->width;
  across = x - (int) x;
  down = y - (int) y;
  return (guint8) lrint ((above[0] * (1 - across) + above[1] * across) * (1 - down) +
                         (below[0] * (1 - across) + below[1] * across) * down);
}

/* The page grows, so that its corners are kept. */
static cairo_matrix_t
rotate (SbScan *scan, double degrees)
{
  double sine = sin (degrees * G_PI / 180), cosine = cos (degrees * G_PI / 180);
  int width = scan->width + (int) (scan->height * fabs (sine));
  int height = scan->height + (int) (scan->width * fabs (sine));
  guint8 *pixels = g_malloc ((gsize) width * height);
  cairo_matrix_t back = { cosine, sine, -sine, cosine, scan->width / 2.0, scan->height / 2.0 };

  cairo_matrix_translate (&back, -width / 2.0, -height / 2.0);
  for (int row = 0; row < height; row++)
    for (int column = 0; column < width; column++)
      pixels[(gsize) row * width + column] =
          interpolate (scan, column * back.xx + row * back.xy + back.x0,
                       column * back.yx + row * back.yy + back.y0);

  g_free (scan->pixels);
  *scan = (SbScan){ pixels, width, height, scan->paper };
  return back;
}

cairo_matrix_t
sb_scan_straighten (SbScan *scan)
{
  g_autoptr (GArray) points = sample_edges (scan);
  double tilt = find_sharpest (scan, points, 0, MAX_TILT, COARSE_STEP);

  /* Turning blurs, so it must gain something. */
  tilt = find_sharpest (scan, points, tilt, COARSE_STEP, FINE_STEP);
  if (measure_sharpness (scan, points, tilt) > measure_sharpness (scan, points, 0) * 1.1)
    return rotate (scan, tilt);

  return (cairo_matrix_t){ .xx = 1, .yy = 1 };
}
