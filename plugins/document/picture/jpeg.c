/* SPDX-License-Identifier: MIT */

/* A JPEG is a row of segments. Each starts with 0xff, a marker and its length. */

#include "document/picture/jpeg.h"

#include <string.h>

#define HEAD_BYTES 4

enum
{
  BASELINE_FRAME = 0xc0,
  PROGRESSIVE_FRAME = 0xc2,
  HUFFMAN_TABLES = 0xc4,
  FIRST_RESTART = 0xd0,
  LAST_RESTART = 0xd7,
  END = 0xd9,
  SCAN = 0xda,
  QUANTISATION_TABLES = 0xdb,
  RESTART_INTERVAL = 0xdd,
  JFIF = 0xe0,
  PROFILE = 0xe2,
  ADOBE = 0xee,
};

/* These two tell how the channels are coded. What follows their fixed part is dropped. */
#define JFIF_BYTES 14
#define ADOBE_BYTES 12

/* Its name, and which of how many pieces it is. */
#define PROFILE_NAME "ICC_PROFILE"
#define PROFILE_HEAD_BYTES (sizeof PROFILE_NAME + 2)

typedef struct
{
  guint8 marker;
  const guint8 *body;
  gsize length;
} Segment;

static void
append (SbJpeg *jpeg, const Segment *segment, gsize length)
{
  guint8 head[] = { 0xff, segment->marker, (length + 2) >> 8, length + 2 };

  g_byte_array_append (jpeg->bytes, head, sizeof head);
  g_byte_array_append (jpeg->bytes, segment->body, length);
}

static gboolean
is_named (const Segment *segment, guint8 marker, const char *name, gsize min_length)
{
  return segment->marker == marker && segment->length >= min_length &&
         memcmp (segment->body, name, strlen (name)) == 0;
}

static void
take_segment (SbJpeg *jpeg, const Segment *segment)
{
  const guint8 *body = segment->body;
  guint8 marker = segment->marker;

  if (is_named (segment, JFIF, "JFIF", JFIF_BYTES))
    {
      /* It ends with the size of its thumbnail. */
      append (jpeg, segment, JFIF_BYTES);
      memset (jpeg->bytes->data + jpeg->bytes->len - 2, 0, 2);
    }
  else if (is_named (segment, ADOBE, "Adobe", ADOBE_BYTES))
    {
      append (jpeg, segment, ADOBE_BYTES);
      jpeg->is_inverted = TRUE;
    }
  else if (is_named (segment, PROFILE, PROFILE_NAME, PROFILE_HEAD_BYTES))
    {
      append (jpeg, segment, segment->length);
      g_byte_array_append (jpeg->profile, body + PROFILE_HEAD_BYTES,
                           segment->length - PROFILE_HEAD_BYTES);
    }
  else if (marker >= BASELINE_FRAME && marker <= PROGRESSIVE_FRAME && segment->length >= 6 &&
           body[0] == 8)
    {
      append (jpeg, segment, segment->length);
      jpeg->height = body[1] << 8 | body[2];
      jpeg->width = body[3] << 8 | body[4];
      jpeg->channels = body[5];
    }
  else if (marker == HUFFMAN_TABLES || marker == QUANTISATION_TABLES ||
           marker == RESTART_INTERVAL || marker == SCAN)
    append (jpeg, segment, segment->length);
}

/* Returns where the next segment starts, or @size. In a scan's data, 0xff is followed by 0 or by a
 * restart marker. */
static gsize
find_marker (const guint8 *data, gsize size, gsize at)
{
  for (const guint8 *p; at + 1 < size && (p = memchr (data + at, 0xff, size - at - 1)) != NULL;
       at = p + 1 - data)
    if (p[1] != 0 && p[1] != 0xff && (p[1] < FIRST_RESTART || p[1] > LAST_RESTART))
      return p - data;

  return size;
}

/* Metadata may also stand between the scans. Returns whether the end was reached. */
static gboolean
take_segments (SbJpeg *jpeg, const guint8 *data, gsize size)
{
  gsize at = find_marker (data, size, 2);

  while (at + HEAD_BYTES <= size && data[at + 1] != END)
    {
      gsize end = at + 2 + (data[at + 2] << 8 | data[at + 3]);
      Segment segment = { data[at + 1], data + at + HEAD_BYTES, end - at - HEAD_BYTES };

      if (end < at + HEAD_BYTES || end > size)
        return FALSE;

      take_segment (jpeg, &segment);
      at = find_marker (data, size, end);
      if (segment.marker == SCAN)
        g_byte_array_append (jpeg->bytes, data + end, at - end);
    }

  return at < size && data[at + 1] == END;
}

SbJpeg *
sb_jpeg_new (GBytes *file)
{
  g_autoptr (SbJpeg) jpeg = g_new (SbJpeg, 1);
  gsize size;
  const guint8 *data = g_bytes_get_data (file, &size);

  *jpeg = (SbJpeg){ g_byte_array_new (), g_byte_array_new () };
  if (size < 2 || memcmp (data, "\xff\xd8", 2) != 0)
    return NULL;

  g_byte_array_append (jpeg->bytes, data, 2);
  if (!take_segments (jpeg, data, size) || jpeg->height == 0 || jpeg->channels == 2 ||
      jpeg->channels > 4)
    return NULL;

  g_byte_array_append (jpeg->bytes, (const guint8[]){ 0xff, END }, 2);
  jpeg->is_inverted = jpeg->is_inverted && jpeg->channels == 4;
  return g_steal_pointer (&jpeg);
}

void
sb_jpeg_free (SbJpeg *jpeg)
{
  g_byte_array_unref (jpeg->bytes);
  g_byte_array_unref (jpeg->profile);
  g_free (jpeg);
}
