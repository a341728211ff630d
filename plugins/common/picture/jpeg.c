/* SPDX-License-Identifier: MIT */

/* libjpeg has a fast Huffman decoder, which it uses while some kilobytes of input lie ahead.
 * libvips 8.14 feeds it 4 KB at a time, so here it gets the whole file. */

#include "common/picture/jpeg.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#define MAX_HELD_PIXELS 8e6
#define MAX_MAPPED_BYTES (64 << 20)

typedef struct
{
  struct jpeg_decompress_struct jpeg;
  struct jpeg_error_mgr errors;
  jmp_buf way_out;
} Decoder;

static void
give_up (j_common_ptr jpeg)
{
  longjmp (((Decoder *) jpeg)->way_out, 1);
}

/* A level below zero is a warning. */
static void
on_message (j_common_ptr jpeg, int level)
{
  if (level < 0)
    give_up (jpeg);
}

/* libjpeg rounds the size up. As in libvips, the last column and row are left out if they stand
 * for only a part of a pixel. */
static void
read_rows (struct jpeg_decompress_struct *jpeg, VipsImage *image)
{
  JSAMPARRAY row = jpeg->mem->alloc_sarray ((j_common_ptr) jpeg, JPOOL_IMAGE,
                                            jpeg->output_width * jpeg->output_components, 1);

  for (int y = 0; jpeg->output_scanline < jpeg->output_height; y++)
    if (jpeg_read_scanlines (jpeg, row, 1) == 1 && y < image->Ysize)
      memcpy (VIPS_IMAGE_ADDR (image, 0, y), row[0], VIPS_IMAGE_SIZEOF_LINE (image));
}

static gboolean
decode (Decoder *decoder, const guchar *bytes, gsize length, int shrink, VipsImage *image)
{
  struct jpeg_decompress_struct *jpeg = &decoder->jpeg;

  if (setjmp (decoder->way_out) != 0)
    return FALSE;

  jpeg_create_decompress (jpeg);
  jpeg_mem_src (jpeg, bytes, length);
  jpeg_read_header (jpeg, TRUE);
  jpeg->scale_denom = shrink;
  jpeg_start_decompress (jpeg);

  /* The file may have changed since its header was read. */
  if (jpeg->output_components != image->Bands || (int) jpeg->output_width < image->Xsize ||
      (int) jpeg->output_height < image->Ysize)
    return FALSE;

  read_rows (jpeg, image);
  return TRUE;
}

/* Has the metadata of @header, and room for the pixels. */
static VipsImage *
new_image_like (VipsImage *header, int width, int height)
{
  g_autoptr (SbImage) image = vips_image_new_memory ();

  if (vips_image_pipelinev (image, VIPS_DEMAND_STYLE_ANY, header, NULL) != 0)
    return NULL;

  image->Xsize = width;
  image->Ysize = height;
  return vips_image_write_prepare (image) == 0 ? g_steal_pointer (&image) : NULL;
}

VipsImage *
sb_jpeg_load_small (VipsSource *source, VipsImage *header, int shrink)
{
  int width = header->Xsize / shrink, height = header->Ysize / shrink;
  Decoder decoder = { 0 };
  g_autoptr (SbImage) image = NULL;
  const guchar *bytes;
  gsize length = 0;
  gboolean ok;

  if (header->Bands > 3 || (double) width * height > MAX_HELD_PIXELS ||
      vips_source_length (source) > MAX_MAPPED_BYTES ||
      (bytes = vips_source_map (source, &length)) == NULL ||
      (image = new_image_like (header, width, height)) == NULL)
    return NULL;

  decoder.jpeg.err = jpeg_std_error (&decoder.errors);
  decoder.errors.error_exit = give_up;
  decoder.errors.emit_message = on_message;
  ok = decode (&decoder, bytes, length, shrink, image);
  jpeg_destroy_decompress (&decoder.jpeg);
  return ok ? g_steal_pointer (&image) : NULL;
}
