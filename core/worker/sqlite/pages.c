/* SPDX-License-Identifier: MIT */

#include "worker/sqlite/pages.h"

#include <sqlite3.h>
#include <string.h>

void
sb_pages_clear (SbPages *pages)
{
  g_clear_pointer (&pages->written, g_ptr_array_unref);
}

void
sb_pages_reset (SbPages *pages, gsize page_bytes, gint64 base_size)
{
  sb_pages_clear (pages);
  pages->written = g_ptr_array_new_with_free_func (g_free);
  pages->page_bytes = page_bytes;
  pages->size = pages->base_size = base_size;
}

static guint8 *
find_page (const SbPages *pages, gint64 position)
{
  gsize number = position / pages->page_bytes;

  return number < pages->written->len ? pages->written->pdata[number] : NULL;
}

static int
read_below (SbPages *pages, gint64 position, guint8 *into, gsize length)
{
  gsize present = CLAMP (pages->base_size - position, 0, (gint64) length);

  memset (into + present, 0, length - present);
  return present > 0 ? pages->read_base (pages->user_data, position, into, present) : SQLITE_OK;
}

int
sb_pages_read (SbPages *pages, gint64 position, guint8 *into, gsize length)
{
  const gint64 end = position + (gint64) length;
  int result = SQLITE_OK;

  while (position < end && result == SQLITE_OK)
    {
      const guint8 *page = find_page (pages, position);
      gsize offset = position % pages->page_bytes;
      gsize part = MIN (pages->page_bytes - offset, (gsize) (end - position));

      if (page != NULL)
        memcpy (into, page + offset, part);
      else
        result = read_below (pages, position, into, part);
      position += (gint64) part;
      into += part;
    }

  return result == SQLITE_OK && end > pages->size ? SQLITE_IOERR_SHORT_READ : result;
}

static int
add_page (SbPages *pages, gint64 start, gboolean is_overwritten)
{
  gsize number = start / pages->page_bytes;
  g_autofree guint8 *page = g_try_malloc (pages->page_bytes);
  int result = page == NULL     ? SQLITE_NOMEM
               : is_overwritten ? SQLITE_OK
                                : read_below (pages, start, page, pages->page_bytes);

  if (result != SQLITE_OK)
    return result;
  if (number >= G_MAXINT)
    return SQLITE_FULL;

  if (number >= pages->written->len)
    g_ptr_array_set_size (pages->written, (int) number + 1);
  pages->written->pdata[number] = g_steal_pointer (&page);
  return SQLITE_OK;
}

int
sb_pages_write (SbPages *pages, gint64 position, const guint8 *data, gsize length)
{
  const gint64 end = position + (gint64) length;

  while (position < end)
    {
      gsize offset = position % pages->page_bytes;
      gsize part = MIN (pages->page_bytes - offset, (gsize) (end - position));
      int result = find_page (pages, position) != NULL
                       ? SQLITE_OK
                       : add_page (pages, position - (gint64) offset, part == pages->page_bytes);

      if (result != SQLITE_OK)
        return result;

      memcpy (find_page (pages, position) + offset, data, part);
      position += (gint64) part;
      data += part;
      pages->size = MAX (pages->size, position);
    }

  return SQLITE_OK;
}

void
sb_pages_truncate (SbPages *pages, gint64 size)
{
  gsize n_left = (size + pages->page_bytes - 1) / pages->page_bytes;
  gsize offset = size % pages->page_bytes;
  guint8 *last;

  if (n_left < pages->written->len)
    g_ptr_array_set_size (pages->written, (int) n_left);
  if ((last = find_page (pages, size)) != NULL)
    memset (last + offset, 0, pages->page_bytes - offset);

  pages->size = size;
  pages->base_size = MIN (pages->base_size, size);
}
