/* SPDX-License-Identifier: MIT */

/* libvips saves each frame as a PNG, and their chunks are put together here. */

#include "png-save.h"

#include "common/picture/png.h"

/* What a JPEG has before the EXIF that a PNG holds. */
#define EXIF_PREFIX_BYTES 6

typedef struct
{
  VipsImage *strip;
  GByteArray *out;
  GBytes *exif;
  int n_frames;
  guint32 sequence; /* numbers the chunks of the animation */
} Writer;

static void
append_number (GByteArray *out, guint32 number, gsize n_bytes)
{
  while (n_bytes > 0)
    g_byte_array_append (out, &(guchar){ number >> (8 * --n_bytes) }, 1);
}

static void
add_exif (Writer *writer)
{
  gsize length;
  const guchar *exif = g_bytes_get_data (writer->exif, &length);

  sb_png_append (writer->out, "eXIf", exif + EXIF_PREFIX_BYTES, length - EXIF_PREFIX_BYTES);
}

static void
add_animation_control (Writer *writer)
{
  g_autoptr (GByteArray) control = g_byte_array_new ();
  int n_plays = 0;

  vips_image_get_int (writer->strip, "loop", &n_plays);
  append_number (control, writer->n_frames, 4);
  append_number (control, n_plays, 4);
  sb_png_append (writer->out, "acTL", control->data, control->len);
}

static void
add_frame_control (Writer *writer, VipsImage *frame, int index)
{
  g_autoptr (GByteArray) control = g_byte_array_new ();
  int *delays_ms, n_delays;
  int unit_ms;

  /* A delay is a fraction of a second, of two numbers of 16 bits. */
  vips_image_get_array_int (writer->strip, "delay", &delays_ms, &n_delays);
  unit_ms = delays_ms[index] <= G_MAXUINT16 ? 1 : 1000;

  append_number (control, writer->sequence++, 4);
  append_number (control, frame->Xsize, 4);
  append_number (control, frame->Ysize, 4);
  append_number (control, 0, 4); /* left */
  append_number (control, 0, 4); /* top */
  append_number (control, delays_ms[index] / unit_ms, 2);
  append_number (control, 1000 / unit_ms, 2);
  append_number (control, 0, 2); /* it stays, and replaces the frame before */
  sb_png_append (writer->out, "fcTL", control->data, control->len);
}

static void
add_pixels (Writer *writer, const SbChunk *chunk, int index)
{
  g_autoptr (GByteArray) numbered = g_byte_array_new ();

  if (index > 0)
    append_number (numbered, writer->sequence++, 4);
  g_byte_array_append (numbered, chunk->data, chunk->length);
  sb_png_append (writer->out, index > 0 ? "fdAT" : "IDAT", numbered->data, numbered->len);
}

static int
add_frame (Writer *writer, int index)
{
  int height = writer->strip->Ysize / writer->n_frames;
  g_autoptr (SbImage) frame = NULL;
  g_autofree void *png = NULL;
  gsize length;
  SbChunk chunk;

  if (vips_crop (writer->strip, &frame, 0, index * height, writer->strip->Xsize, height, NULL) ||
      vips_pngsave_buffer (frame, &png, &length, NULL))
    return -1;

  /* The first frame gives the file its header and metadata. */
  for (chunk = sb_png_start (png, length);
       sb_png_next (&chunk) && !g_str_equal (chunk.type, "IDAT");)
    if (index == 0 && !(writer->exif != NULL && g_str_equal (chunk.type, "eXIf")))
      sb_png_append (writer->out, chunk.type, chunk.data, chunk.length);

  if (writer->exif != NULL && index == 0)
    add_exif (writer);
  if (writer->n_frames > 1 && index == 0)
    add_animation_control (writer);
  if (writer->n_frames > 1)
    add_frame_control (writer, frame, index);

  do
    add_pixels (writer, &chunk, index);
  while (sb_png_find (&chunk, "IDAT"));
  return 0;
}

int
sb_png_save (VipsImage *strip, VipsTarget *target, GBytes *exif)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();
  Writer writer = { strip, out, exif, strip->Ysize / vips_image_get_page_height (strip) };

  if (writer.n_frames == 1 && exif == NULL)
    return vips_pngsave_target (strip, target, NULL);

  g_byte_array_append (out, (const guchar *) SB_PNG_SIGNATURE, SB_PNG_SIGNATURE_BYTES);
  for (int i = 0; i < writer.n_frames; i++)
    {
      if (add_frame (&writer, i) || vips_target_write (target, out->data, out->len))
        return -1;
      g_byte_array_set_size (out, 0);
    }

  sb_png_append (out, "IEND", NULL, 0);
  return vips_target_write (target, out->data, out->len) || vips_target_end (target);
}
