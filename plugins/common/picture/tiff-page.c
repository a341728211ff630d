/* SPDX-License-Identifier: MIT */

/* A TIFF's header links to the directory of its first page, and each directory to the next. */

#include "common/picture/tiff-page.h"

#include <stdio.h>
#include <string.h>

#include "common/picture/numbers.h"

#define FIRST_LINK_AT 4
#define LINK_BYTES 4
#define COUNT_BYTES 2
#define ENTRY_BYTES 12

typedef struct
{
  const guchar *data;
  gint64 length, offset;
  gint64 link_to_page, link_from_page; /* where they are */
} View;

/* 0 beyond the end. */
static gint64
read_number (const View *view, gint64 at, gint64 n_bytes)
{
  if (at + n_bytes > view->length)
    return 0;
  return (view->data[0] == 'M' ? sb_read_big_endian : sb_read_little_endian) (view->data + at,
                                                                              n_bytes);
}

static gboolean
find_page (View *view, guint page)
{
  view->link_from_page = FIRST_LINK_AT;
  for (guint i = 0; i < page; i++)
    {
      gint64 directory = read_number (view, view->link_from_page, LINK_BYTES);

      if (directory == 0)
        return FALSE;
      view->link_to_page = view->link_from_page;
      view->link_from_page =
          directory + COUNT_BYTES + ENTRY_BYTES * read_number (view, directory, COUNT_BYTES);
    }

  return TRUE;
}

/* Puts @link in the place of the one at @at, as far as that is among the @length bytes just read.
 */
static void
replace_link (const View *view, guchar *buffer, gint64 length, gint64 at, const guchar *link)
{
  for (gint64 i = MAX (at, view->offset); i < MIN (at + LINK_BYTES, view->offset + length); i++)
    buffer[i - view->offset] = link[i - at];
}

static gint64
on_read (VipsSourceCustom *source, guchar *buffer, gint64 length, View *view)
{
  static const guchar no_link[LINK_BYTES];

  if (view->offset < 0 || (length = MIN (length, view->length - view->offset)) <= 0)
    return 0;

  memcpy (buffer, view->data + view->offset, length);
  replace_link (view, buffer, length, FIRST_LINK_AT, view->data + view->link_to_page);
  replace_link (view, buffer, length, view->link_from_page, no_link);
  view->offset += length;
  return length;
}

static gint64
on_seek (VipsSourceCustom *source, gint64 offset, int whence, View *view)
{
  view->offset = offset + (whence == SEEK_CUR   ? view->offset
                           : whence == SEEK_END ? view->length
                                                : 0);
  return view->offset;
}

VipsSource *
sb_tiff_page_open (GBytes *bytes, guint page)
{
  View view = { g_bytes_get_data (bytes, NULL), (gint64) g_bytes_get_size (bytes) };
  VipsSourceCustom *source;
  View *kept;

  if (page == 0 || view.length < FIRST_LINK_AT ||
      (memcmp (view.data, "II*", 4) != 0 && memcmp (view.data, "MM\0*", 4) != 0) ||
      !find_page (&view, page))
    return NULL;

  source = vips_source_custom_new ();
  kept = g_memdup2 (&view, sizeof view);
  g_signal_connect (source, "read", G_CALLBACK (on_read), kept);
  g_signal_connect (source, "seek", G_CALLBACK (on_seek), kept);
  g_object_set_data_full (G_OBJECT (source), "view", kept, g_free);
  return VIPS_SOURCE (source);
}
