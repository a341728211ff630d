/* SPDX-License-Identifier: MIT */

/* A frame is a patch: compressed as a PNG of its own would be, and drawn over what the frames
 * before it have left. So each is wrapped as a PNG for libvips, and drawn here. */

#include "common/picture/apng.h"

#include <string.h>

#include "common/picture/numbers.h"
#include "common/picture/pixels.h"
#include "common/picture/png.h"

#define IHDR_BYTES 13
#define ACTL_BYTES 8
#define FCTL_BYTES 26
#define SEQUENCE_BYTES 4
#define MAX_PALETTE_BYTES 768
#define RGBA 4

/* What becomes of a patch's area after it was shown. */
enum
{
  LEAVE,
  CLEAR,
  RESTORE,
};

struct SbApng
{
  VipsImage *header;
  SbChunk chunk;
  guchar *canvas;

  /* Of the frame that was given last. */
  VipsRect area;
  guint disposal;
  guchar *covered; /* the area's rows as they were before, or NULL for transparent ones */
};

static int
fail (void)
{
  vips_error ("apng", "%s", "a frame is missing or misplaced");
  return -1;
}

static gboolean
find_control (SbChunk *chunk)
{
  return sb_png_find (chunk, "fcTL") && chunk->length == FCTL_BYTES;
}

void
sb_apng_read_timing (VipsSource *source, VipsImage *header)
{
  g_autoptr (GArray) delays_ms = g_array_new (FALSE, FALSE, sizeof (int));
  SbChunk chunk = sb_png_start_source (source);
  guint32 n_declared, n_plays;

  if (!sb_png_find (&chunk, "acTL") || chunk.length != ACTL_BYTES)
    return;

  n_declared = sb_read_big_endian (chunk.data, 4);
  n_plays = sb_read_big_endian (chunk.data + 4, 4);
  for (chunk = sb_png_start_source (source); find_control (&chunk);)
    {
      guint per_second = sb_read_big_endian (chunk.data + 22, 2);
      double seconds =
          (double) sb_read_big_endian (chunk.data + 20, 2) / (per_second > 0 ? per_second : 100);

      g_array_append_vals (delays_ms, &(int){ (int) (seconds * 1000 + 0.5) }, 1);
    }

  /* By the declared number, a file that has lost frames fails when they are wanted. */
  if (n_declared < 2 || delays_ms->len == 0)
    return;
  vips_image_set_int (header, VIPS_META_N_PAGES, (int) MIN (n_declared, G_MAXINT));
  vips_image_set_int (header, "loop", (int) MIN (n_plays, G_MAXUINT16));
  vips_image_set_array_int (header, "delay", &g_array_index (delays_ms, int, 0),
                            (int) delays_ms->len);
}

SbApng *
sb_apng_new (VipsSource *source, VipsImage *header)
{
  SbApng *apng = g_new (SbApng, 1);

  *apng = (SbApng){ header, sb_png_start_source (source),
                    g_malloc0 (VIPS_IMAGE_N_PELS (header) * RGBA) };
  return apng;
}

void
sb_apng_free (SbApng *apng)
{
  g_free (apng->canvas);
  g_free (apng->covered);
  g_free (apng);
}

static gboolean
read_area (const SbApng *apng, const guchar *control, VipsRect *area)
{
  gint64 width = sb_read_big_endian (control + 4, 4), height = sb_read_big_endian (control + 8, 4);
  gint64 left = sb_read_big_endian (control + 12, 4), top = sb_read_big_endian (control + 16, 4);

  if (left + width > apng->header->Xsize || top + height > apng->header->Ysize)
    return FALSE;

  *area = (VipsRect){ (int) left, (int) top, (int) width, (int) height };
  return !vips_rect_isempty (area);
}

/* The file's own header and palette, with the size that @control gives. */
static void
start_patch (const SbApng *apng, const guchar *control, GByteArray *png)
{
  SbChunk chunk = sb_png_start (apng->chunk.file, apng->chunk.file_length);
  guchar header[IHDR_BYTES];

  g_byte_array_append (png, (const guchar *) SB_PNG_SIGNATURE, SB_PNG_SIGNATURE_BYTES);
  while (sb_png_next (&chunk) && !g_str_equal (chunk.type, "IDAT"))
    if (g_str_equal (chunk.type, "IHDR") && chunk.length == IHDR_BYTES)
      {
        memcpy (header, chunk.data, sizeof header);
        memcpy (header, control + 4, 8);
        sb_png_append (png, chunk.type, header, sizeof header);
      }
    else if (g_str_equal (chunk.type, "PLTE") || g_str_equal (chunk.type, "tRNS"))
      sb_png_append (png, chunk.type, chunk.data, MIN (chunk.length, MAX_PALETTE_BYTES));
}

/* Returns: (nullable): the RGBA pixels of the frame whose control chunk was read last. */
static guchar *
decode_patch (const SbApng *apng)
{
  g_autoptr (GByteArray) png = g_byte_array_new ();
  g_autoptr (SbStream) source = NULL;
  g_autoptr (SbImage) stored = NULL;
  g_autoptr (SbImage) srgb = NULL;
  g_autoptr (SbImage) rgba = NULL;
  SbChunk chunk = apng->chunk;

  start_patch (apng, chunk.data, png);
  while (sb_png_next (&chunk) && !g_str_equal (chunk.type, "fcTL"))
    if (g_str_equal (chunk.type, "IDAT"))
      sb_png_append (png, "IDAT", chunk.data, chunk.length);
    else if (g_str_equal (chunk.type, "fdAT") && chunk.length >= SEQUENCE_BYTES)
      sb_png_append (png, "IDAT", chunk.data + SEQUENCE_BYTES, chunk.length - SEQUENCE_BYTES);
  sb_png_append (png, "IEND", NULL, 0);

  if ((source = vips_source_new_from_memory (png->data, png->len)) == NULL ||
      vips_pngload_source (source, &stored, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on",
                           VIPS_FAIL_ON_TRUNCATED, NULL) ||
      sb_pixels_to_srgb (stored, &srgb) || sb_pixels_add_alpha (srgb, &rgba, TRUE))
    return NULL;
  return vips_image_write_to_memory (rgba, NULL);
}

static guchar *
find_row (const SbApng *apng, int y)
{
  return apng->canvas +
         ((gsize) (apng->area.top + y) * apng->header->Xsize + apng->area.left) * RGBA;
}

static void
dispose (SbApng *apng)
{
  gsize row_bytes = (gsize) apng->area.width * RGBA;

  for (int y = 0; apng->disposal != LEAVE && y < apng->area.height; y++)
    if (apng->covered != NULL)
      memcpy (find_row (apng, y), apng->covered + y * row_bytes, row_bytes);
    else
      memset (find_row (apng, y), 0, row_bytes);
  g_clear_pointer (&apng->covered, g_free);
}

static void
blend_row (guchar *below, const guchar *above, int width)
{
  for (int x = 0; x < width; x++, below += RGBA, above += RGBA)
    {
      guint upper = above[3] * 255, lower = below[3] * (255 - above[3]), both = upper + lower;

      if (upper == 0)
        continue;
      for (int band = 0; band < 3; band++)
        below[band] = (above[band] * upper + below[band] * lower + both / 2) / both;
      below[3] = (both + 127) / 255;
    }
}

static void
draw (SbApng *apng, const guchar *patch, gboolean is_blended)
{
  gsize row_bytes = (gsize) apng->area.width * RGBA;

  if (apng->disposal == RESTORE)
    apng->covered = g_malloc (row_bytes * apng->area.height);

  for (int y = 0; y < apng->area.height; y++, patch += row_bytes)
    {
      if (apng->covered != NULL)
        memcpy (apng->covered + y * row_bytes, find_row (apng, y), row_bytes);
      if (is_blended)
        blend_row (find_row (apng, y), patch, apng->area.width);
      else
        memcpy (find_row (apng, y), patch, row_bytes);
    }
}

static int
show (const SbApng *apng, VipsImage **out)
{
  VipsImage *header = apng->header;
  g_autoptr (SbImage) canvas =
      vips_image_new_from_memory (apng->canvas, VIPS_IMAGE_N_PELS (header) * RGBA, header->Xsize,
                                  header->Ysize, RGBA, VIPS_FORMAT_UCHAR);
  static const char *const fields[] = { VIPS_META_ICC_NAME, VIPS_META_ORIENTATION };

  if (canvas == NULL)
    return -1;

  canvas->Type = VIPS_INTERPRETATION_sRGB;
  canvas->Xres = header->Xres;
  canvas->Yres = header->Yres;
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      g_auto (GValue) value = G_VALUE_INIT;

      if (vips_image_get_typeof (header, fields[i]) != 0 &&
          vips_image_get (header, fields[i], &value) == 0)
        vips_image_set (canvas, fields[i], &value);
    }

  return vips_extract_band (canvas, out, 0, "n", vips_image_hasalpha (header) ? RGBA : 3, NULL);
}

int
sb_apng_next (SbApng *apng, VipsImage **out)
{
  g_autofree guchar *patch = NULL;

  dispose (apng);
  if (!find_control (&apng->chunk) || !read_area (apng, apng->chunk.data, &apng->area))
    return fail ();
  if ((patch = decode_patch (apng)) == NULL)
    return -1;

  apng->disposal = apng->chunk.data[24];
  draw (apng, patch, apng->chunk.data[25] != 0);
  return show (apng, out);
}
