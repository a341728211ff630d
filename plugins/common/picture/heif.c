/* SPDX-License-Identifier: MIT */

#include "common/picture/heif.h"

#include <string.h>

#include "common/picture/numbers.h"

#define HEAD_BYTES 8
#define LONG_HEAD_BYTES 16

/* Some boxes start with a version and flags. */
#define VERSION_BYTES 4

/* The part of a box that is still to be read. Beyond its end come zeros, and no boxes. */
typedef struct
{
  const guchar *data;
  gsize length;
} Box;

static guint32
take_number (Box *box, gsize n_bytes)
{
  guint32 number = n_bytes <= box->length ? sb_read_big_endian (box->data, n_bytes) : 0;

  if (n_bytes < box->length)
    *box = (Box){ box->data + n_bytes, box->length - n_bytes };
  else
    *box = (Box){ NULL };
  return number;
}

/* Returns: (nullable): the type of @child, in four letters. If it is not whole, it is not taken. */
static const guchar *
take_child (Box *parent, Box *child)
{
  Box head = *parent;
  guint64 size = take_number (&head, 4);
  gsize head_bytes = size == 1 ? LONG_HEAD_BYTES : HEAD_BYTES;
  const guchar *type = head.data;

  take_number (&head, 4);
  if (size == 0)
    size = parent->length;
  else if (size == 1)
    {
      size = (guint64) take_number (&head, 4) << 32;
      size |= take_number (&head, 4);
    }
  if (size < head_bytes || size > parent->length)
    return NULL;

  *child = (Box){ parent->data + head_bytes, size - head_bytes };
  *parent = (Box){ parent->data + size, parent->length - size };
  return type;
}

static Box
find (Box parent, const char *wanted)
{
  Box child;

  for (const guchar *type; (type = take_child (&parent, &child)) != NULL;)
    if (memcmp (type, wanted, 4) == 0)
      return child;
  return (Box){ NULL };
}

static Box
open_file (VipsSource *source)
{
  gsize length = 0;
  const guchar *bytes = vips_source_map (source, &length);

  return (Box){ bytes, bytes != NULL ? length : 0 };
}

gboolean
sb_heif_is_truncated (const guchar *bytes, gsize length)
{
  Box rest = { bytes, length }, child;
  gboolean has_pixels = FALSE;

  for (const guchar *type; (type = take_child (&rest, &child)) != NULL;)
    has_pixels |= memcmp (type, "mdat", 4) == 0;

  /* Some phones append data that is no box. */
  return rest.length >= HEAD_BYTES && (!has_pixels || memcmp (rest.data + 4, "mdat", 4) == 0);
}

int
sb_heif_count_frames (VipsSource *source)
{
  static const char *const path[] = { "moov", "trak", "mdia", "minf", "stbl", "stsz" };
  Box box = open_file (source);
  guint32 count;

  for (gsize i = 0; i < G_N_ELEMENTS (path); i++)
    box = find (box, path[i]);

  take_number (&box, VERSION_BYTES);
  take_number (&box, 4); /* the size of a frame */
  count = take_number (&box, 4);
  return (int) MIN (count, G_MAXINT);
}

/* Returns the set of the numbers, from 1, of the properties that the main image has. */
static GHashTable *
list_main_properties (Box meta)
{
  GHashTable *numbers = g_hash_table_new (NULL, NULL);
  Box main_item = find (meta, "pitm"), links = find (find (meta, "iprp"), "ipma");
  gsize main_id_bytes = take_number (&main_item, VERSION_BYTES) >> 24 == 0 ? 2 : 4;
  guint32 main_id = take_number (&main_item, main_id_bytes);
  guint32 version = take_number (&links, VERSION_BYTES);
  gboolean is_wide = version & 1;

  for (take_number (&links, 4); links.length > 0;)
    {
      guint32 id = take_number (&links, version >> 24 == 0 ? 2 : 4);

      for (guint count = take_number (&links, 1); count > 0; count--)
        {
          guint number = take_number (&links, is_wide ? 2 : 1) & (is_wide ? 0x7fff : 0x7f);

          if (id == main_id)
            g_hash_table_add (numbers, GUINT_TO_POINTER (number));
        }
    }

  return numbers;
}

SbNclx
sb_heif_read_nclx (VipsSource *source)
{
  Box meta = find (open_file (source), "meta"), properties, property;
  g_autoptr (GHashTable) of_main = NULL;
  SbNclx nclx = { 0 };
  const guchar *type;

  take_number (&meta, VERSION_BYTES);
  of_main = list_main_properties (meta);
  properties = find (find (meta, "iprp"), "ipco");

  /* An image of tiles may leave the description to them, and they come first. */
  for (guint number = 1; (type = take_child (&properties, &property)) != NULL; number++)
    if (memcmp (type, "colr", 4) == 0 && property.length >= 8 &&
        memcmp (property.data, "nclx", 4) == 0 &&
        (nclx.primaries == 0 || g_hash_table_contains (of_main, GUINT_TO_POINTER (number))))
      nclx = (SbNclx){ sb_read_big_endian (property.data + 4, 2),
                       sb_read_big_endian (property.data + 6, 2) };

  return nclx;
}
