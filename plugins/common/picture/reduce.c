/* SPDX-License-Identifier: MIT */

/* libvips 8.14 filters across a row one sample at a time, which takes a quarter of the time of
 * making a photo smaller. This filters in vectors, both down and across. */

#include "common/picture/reduce.h"

#include <math.h>
#include <string.h>

#define BANDS 3
#define LOBES 3

/* From here on, libvips saves time by averaging blocks first. */
#define MAX_FACTOR 4
#define MAX_TAPS (2 * LOBES * MAX_FACTOR + 4)
#define SPARE_SAMPLES (3 * BANDS + 1)

#ifdef __x86_64__
#define VECTORS __attribute__ ((target_clones ("avx2", "default")))
#else
#define VECTORS
#endif

/* A pixel, and the first sample of the next. */
typedef float Pixel __attribute__ ((vector_size (4 * sizeof (float))));

/* The input's rows or columns that make one of the result. */
typedef struct
{
  int first;
  int n_taps;
  float weights[MAX_TAPS];
} Filter;

typedef struct
{
  VipsImage *in;
  Filter *columns;
  Filter *rows;
} Reduction;

static double
lanczos (double x)
{
  return x == 0 ? 1 : LOBES * sin (G_PI * x) * sin (G_PI * x / LOBES) / (G_PI * G_PI * x * x);
}

/* What lies outside the image counts as its edge. */
static void
init_filter (Filter *filter, double centre, double factor, int length)
{
  int from = ceil (centre - LOBES * factor), to = floor (centre + LOBES * factor);
  double sum = 0;

  filter->first = MAX (from, 0);
  filter->n_taps = MIN (to, length - 1) - filter->first + 1;
  for (int i = from; i <= to; i++)
    {
      double weight = lanczos ((i - centre) / factor);

      filter->weights[CLAMP (i, 0, length - 1) - filter->first] += (float) weight;
      sum += weight;
    }

  for (int i = 0; i < filter->n_taps; i++)
    filter->weights[i] /= (float) sum;
}

static Filter *
new_filters (int from_length, int to_length)
{
  Filter *filters = g_new0 (Filter, to_length);
  double factor = (double) from_length / to_length;

  for (int i = 0; i < to_length; i++)
    init_filter (&filters[i], (i + 0.5) * factor - 0.5, factor, from_length);
  return filters;
}

VECTORS static void
add_row (float *restrict sums, const guchar *restrict row, float weight, gsize n_samples)
{
  for (gsize i = 0; i < n_samples; i++)
    sums[i] += weight * (float) row[i];
}

static inline Pixel
weigh (const float *sums, const Filter *filter, gsize tap)
{
  Pixel pixel;

  memcpy (&pixel, sums + tap * BANDS, sizeof pixel);
  return pixel * filter->weights[tap];
}

/* @sums start at the input's column @left. Taking four taps at a time, it reads up to
 * SPARE_SAMPLES too many, whose weight is zero. It writes one too many. */
VECTORS static void
filter_across (const float *sums, int left, const Filter *filters, int n_pixels, float *out)
{
  for (const Filter *filter = filters; filter < filters + n_pixels; filter++, out += BANDS)
    {
      const float *from = sums + (gsize) (filter->first - left) * BANDS;
      Pixel sum = { 0 };

      for (int i = 0; i < filter->n_taps; i += 4)
        sum += (weigh (from, filter, i) + weigh (from, filter, i + 1)) +
               (weigh (from, filter, i + 2) + weigh (from, filter, i + 3));
      memcpy (out, &sum, sizeof sum);
    }
}

VECTORS static void
round_row (guchar *restrict out, const float *restrict row, gsize n_samples)
{
  for (gsize i = 0; i < n_samples; i++)
    {
      int value = (int) (row[i] + 0.5F);

      out[i] = CLAMP (value, 0, 255);
    }
}

static int
fill (VipsRegion *region, void *state, void *user_data, void *unused, gboolean *stop)
{
  const Reduction *reduction = user_data;
  const VipsRect *area = &region->valid;
  const Filter *columns = reduction->columns + area->left, *last = columns + area->width - 1;
  gsize n_samples = (gsize) (last->first + last->n_taps - columns->first) * BANDS;
  g_autofree float *sums = g_new (float, n_samples + SPARE_SAMPLES);
  g_autofree float *row = g_new0 (float, VIPS_REGION_N_ELEMENTS (region) + 1);

  for (int y = area->top; y < VIPS_RECT_BOTTOM (area); y++)
    {
      const Filter *rows = &reduction->rows[y];

      memset (sums, 0, (n_samples + SPARE_SAMPLES) * sizeof *sums);
      for (int i = 0; i < rows->n_taps; i++)
        add_row (sums, VIPS_IMAGE_ADDR (reduction->in, columns->first, rows->first + i),
                 rows->weights[i], n_samples);
      filter_across (sums, columns->first, columns, area->width, row);
      round_row (VIPS_REGION_ADDR (region, area->left, y), row, VIPS_REGION_N_ELEMENTS (region));
    }

  return 0;
}

static void
reduction_free (gpointer data)
{
  g_autofree Reduction *reduction = data;

  g_object_unref (reduction->in);
  g_free (reduction->columns);
  g_free (reduction->rows);
}

static gboolean
is_moderate (int from_length, int to_length)
{
  return to_length <= from_length && from_length < to_length * MAX_FACTOR;
}

gboolean
sb_reduce_suits (VipsImage *in, int width, int height)
{
  return in->dtype == VIPS_IMAGE_SETBUF && in->data != NULL && in->Bands == BANDS &&
         in->BandFmt == VIPS_FORMAT_UCHAR && is_moderate (in->Xsize, width) &&
         is_moderate (in->Ysize, height);
}

int
sb_reduce (VipsImage *in, VipsImage **out, int width, int height)
{
  g_autoptr (SbImage) image = vips_image_new ();
  Reduction *reduction = g_new (Reduction, 1);

  *reduction = (Reduction){ g_object_ref (in), new_filters (in->Xsize, width),
                            new_filters (in->Ysize, height) };
  g_object_set_data_full (G_OBJECT (image), "reduction", reduction, reduction_free);
  if (vips_image_pipelinev (image, VIPS_DEMAND_STYLE_THINSTRIP, in, NULL) != 0)
    return -1;

  image->Xsize = width;
  image->Ysize = height;
  if (vips_image_generate (image, NULL, fill, NULL, reduction, NULL) != 0)
    return -1;

  *out = g_steal_pointer (&image);
  return 0;
}
