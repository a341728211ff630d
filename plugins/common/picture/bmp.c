/* SPDX-License-Identifier: MIT */

#include "common/picture/bmp.h"

#include <string.h>

#include "common/picture/numbers.h"

#define FILE_HEADER_BYTES 14
#define OS2_HEADER_BYTES 12
#define WINDOWS_HEADER_BYTES 40
#define CUT_SHORT "the file is shorter than its header says"

enum
{
  PLAIN,
  RUNS_OF_8_BITS,
  RUNS_OF_4_BITS,
  MASKS,
  MASKS_WITH_ALPHA = 6,
};

/* What follows a run's count of 0. Any other number counts pixels that are spelled out. */
enum
{
  END_OF_ROW,
  END_OF_IMAGE,
  JUMP,
};

typedef struct
{
  const guchar *bytes;
  gsize length;
  gsize header_bytes, pixels_at;
  gint64 width, height;
  gboolean is_top_down;
  guint depth, compression;
  double dots_per_mm[2];
  guint32 masks[4];
  guchar palette[256][3];
} Bitmap;

static int
fail (const char *reason)
{
  vips_error ("bmp", "%s", reason);
  return -1;
}

/* 0 beyond the end. */
static guint32
get (const Bitmap *bitmap, gsize at, gsize n_bytes)
{
  return at + n_bytes <= bitmap->length ? sb_read_little_endian (bitmap->bytes + at, n_bytes) : 0;
}

/* The header has grown over the years, and a short one lacks the later fields. */
static guint32
get_field (const Bitmap *bitmap, gsize at)
{
  return at < FILE_HEADER_BYTES + bitmap->header_bytes ? get (bitmap, at, 4) : 0;
}

static int
read_header (VipsSource *source, Bitmap *bitmap)
{
  gboolean is_os2;

  if ((bitmap->bytes = vips_source_map (source, &bitmap->length)) == NULL)
    return -1;

  bitmap->pixels_at = get (bitmap, 10, 4);
  bitmap->header_bytes = get (bitmap, 14, 4);
  if (MAX (get (bitmap, 2, 4), bitmap->pixels_at) > bitmap->length)
    return fail (CUT_SHORT);

  is_os2 = bitmap->header_bytes == OS2_HEADER_BYTES;
  bitmap->width = (gint32) get (bitmap, 18, is_os2 ? 2 : 4);
  bitmap->height = (gint32) (is_os2 ? get (bitmap, 20, 2) : get (bitmap, 22, 4));
  bitmap->is_top_down = bitmap->height < 0;
  bitmap->height = MIN (ABS (bitmap->height), G_MAXINT);
  bitmap->depth = get (bitmap, is_os2 ? 24 : 28, 2);
  bitmap->compression = get_field (bitmap, 30);
  for (gsize i = 0; i < 2; i++)
    {
      guint32 per_metre = get_field (bitmap, 38 + 4 * i);

      bitmap->dots_per_mm[i] = per_metre > 0 ? per_metre / 1000.0 : 72 / 25.4;
    }

  return bitmap->width > 0 && bitmap->height > 0 ? 0 : fail ("the image has no size");
}

static gboolean
is_known (const Bitmap *bitmap)
{
  guint depth = bitmap->depth;

  switch (bitmap->compression)
    {
    case PLAIN:
      return depth == 24 || (depth > 0 && 32 % depth == 0);
    case RUNS_OF_8_BITS:
      return depth == 8;
    case RUNS_OF_4_BITS:
      return depth == 4;
    case MASKS:
    case MASKS_WITH_ALPHA:
      return depth == 16 || depth == 32;
    default:
      return FALSE;
    }
}

static void
read_palette (Bitmap *bitmap)
{
  gsize entry_bytes = bitmap->header_bytes == OS2_HEADER_BYTES ? 3 : 4;
  gsize at = FILE_HEADER_BYTES + bitmap->header_bytes;

  for (gsize i = 0; i < G_N_ELEMENTS (bitmap->palette); i++, at += entry_bytes)
    for (gsize band = 0; band < 3; band++)
      bitmap->palette[i][band] = get (bitmap, at + 2 - band, 1);
}

/* A mask tells which bits of a pixel are red, green, blue or alpha. */
static void
read_masks (Bitmap *bitmap)
{
  static const guint32 of_16_bits[] = { 0x7c00, 0x3e0, 0x1f };
  static const guint32 of_more[] = { 0xff0000, 0xff00, 0xff };
  gsize at = FILE_HEADER_BYTES + WINDOWS_HEADER_BYTES;

  if (bitmap->compression == PLAIN)
    {
      memcpy (bitmap->masks, bitmap->depth == 16 ? of_16_bits : of_more, sizeof of_more);
      return;
    }

  for (gsize band = 0; band < 3; band++, at += 4)
    bitmap->masks[band] = get (bitmap, at, 4);
  bitmap->masks[3] =
      bitmap->compression == MASKS_WITH_ALPHA ? get (bitmap, at, 4) : get_field (bitmap, at);
}

static guchar *
find_pixel (const Bitmap *bitmap, VipsImage *image, gint64 x, gint64 row)
{
  return VIPS_IMAGE_ADDR (image, x, bitmap->is_top_down ? row : bitmap->height - 1 - row);
}

/* Of the pixels that are packed from @bytes on, the palette's colour for number @x. */
static const guchar *
look_up (const Bitmap *bitmap, const guchar *bytes, gsize x)
{
  gsize bit = x * bitmap->depth;

  return bitmap
      ->palette[bytes[bit / 8] >> (8 - bitmap->depth - bit % 8) & ((1 << bitmap->depth) - 1)];
}

static guchar
apply_mask (guint32 pixel, guint32 mask)
{
  if (mask == 0)
    return 0;
  if (mask >> __builtin_ctz (mask) == 0xff)
    return pixel >> __builtin_ctz (mask);
  return ((guint64) (pixel & mask) * 255 + mask / 2) / mask;
}

static void
unpack_row (const Bitmap *bitmap, const guchar *in, guchar *out, int n_bands)
{
  gsize pixel_bytes = bitmap->depth / 8;

  for (gint64 x = 0; x < bitmap->width; x++, out += n_bands)
    if (bitmap->depth <= 8)
      memcpy (out, look_up (bitmap, in, x), 3);
    else
      {
        guint32 pixel = sb_read_little_endian (in + x * pixel_bytes, pixel_bytes);

        for (int band = 0; band < n_bands; band++)
          out[band] = apply_mask (pixel, bitmap->masks[band]);
      }
}

static int
unpack_rows (const Bitmap *bitmap, VipsImage *image)
{
  gsize row_bytes = (bitmap->width * bitmap->depth + 7) / 8;
  gsize stride = VIPS_ROUND_UP (row_bytes, 4);

  if (stride * (bitmap->height - 1) + row_bytes > bitmap->length - bitmap->pixels_at)
    return fail (CUT_SHORT);

  for (gint64 row = 0; row < bitmap->height; row++)
    unpack_row (bitmap, bitmap->bytes + bitmap->pixels_at + row * stride,
                find_pixel (bitmap, image, 0, row), image->Bands);
  return 0;
}

/* Draws @count pixels, which repeat the first @period of those at @bytes. */
static void
draw_run (const Bitmap *bitmap, VipsImage *image, gint64 x, gint64 row, const guchar *bytes,
          guint count, guint period)
{
  for (guint i = 0; i < count && x + i < bitmap->width; i++)
    memcpy (find_pixel (bitmap, image, x + i, row), look_up (bitmap, bytes, i % period), 3);
}

static int
unpack_runs (const Bitmap *bitmap, VipsImage *image)
{
  gsize at = bitmap->pixels_at;
  gint64 x = 0, row = 0;

  /* What the runs jump over is black. */
  memset (VIPS_IMAGE_ADDR (image, 0, 0), 0, VIPS_IMAGE_SIZEOF_IMAGE (image));
  while (row < bitmap->height)
    {
      guint count = get (bitmap, at, 1), code = get (bitmap, at + 1, 1);
      gsize extra_bytes = count > 0 || code < JUMP ? 0
                          : code == JUMP           ? 2
                                                   : (code * bitmap->depth + 15) / 16 * 2;
      const guchar *run = bitmap->bytes + at;

      if ((at += 2 + extra_bytes) > bitmap->length)
        return fail (CUT_SHORT);

      if (count > 0 || code > JUMP)
        {
          guint n_pixels = count > 0 ? count : code;

          draw_run (bitmap, image, x, row, run + (count > 0 ? 1 : 2), n_pixels,
                    count > 0 ? 8 / bitmap->depth : n_pixels);
          x += n_pixels;
        }
      else if (code == END_OF_IMAGE)
        break;
      else
        {
          x = code == JUMP ? x + run[2] : 0;
          row += code == JUMP ? run[3] : 1;
        }
    }

  return 0;
}

/* Without a mask for it, the fourth byte of a pixel is alpha only if a program has used it. */
static gboolean
uses_fourth_byte (const Bitmap *bitmap)
{
  gsize end = MIN (bitmap->length, bitmap->pixels_at + bitmap->width * bitmap->height * 4);

  for (gsize at = bitmap->pixels_at + 3; at < end; at += 4)
    if (bitmap->bytes[at] != 0)
      return TRUE;
  return FALSE;
}

int
sb_bmp_measure (VipsSource *source, VipsRect *size)
{
  Bitmap bitmap = { NULL };

  if (read_header (source, &bitmap) != 0)
    return -1;

  *size = (VipsRect){ 0, 0, (int) bitmap.width, (int) bitmap.height };
  return 0;
}

int
sb_bmp_load (VipsSource *source, VipsImage **out)
{
  g_autoptr (SbImage) image = vips_image_new_memory ();
  Bitmap bitmap = { NULL };
  gboolean has_runs;

  if (read_header (source, &bitmap) != 0)
    return -1;
  if (!is_known (&bitmap))
    return fail ("its depth or compression is unknown");

  if (bitmap.depth <= 8)
    read_palette (&bitmap);
  else
    read_masks (&bitmap);
  if (bitmap.depth == 32 && bitmap.compression == PLAIN && uses_fourth_byte (&bitmap))
    bitmap.masks[3] = 0xff000000;

  vips_image_init_fields (image, (int) bitmap.width, (int) bitmap.height,
                          bitmap.masks[3] != 0 ? 4 : 3, VIPS_FORMAT_UCHAR, VIPS_CODING_NONE,
                          VIPS_INTERPRETATION_sRGB, bitmap.dots_per_mm[0], bitmap.dots_per_mm[1]);
  has_runs = bitmap.compression == RUNS_OF_8_BITS || bitmap.compression == RUNS_OF_4_BITS;
  if (vips_image_write_prepare (image) != 0 ||
      (has_runs ? unpack_runs : unpack_rows) (&bitmap, image) != 0)
    return -1;

  *out = g_steal_pointer (&image);
  return 0;
}
