/* SPDX-License-Identifier: MIT */

/* How large a result may be. */

#include "base/bounds.h"
#include "document/table/formats.h"

/* Of readCells. */
#define MAX_CELLS 100000
#define MAX_RESULT_MB 32

gboolean
sb_book_check_size (const SbBook *book, gsize result_bytes, GError **error)
{
  return result_bytes <= SB_MAX_PAYLOAD_BYTES - SB_MIB ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "The cells of %s take more than the %zu MB that a result may have. Make a CSV "
                  "of it with document.convert, and read that as a stream.",
                  book->path, SB_MAX_PAYLOAD_BYTES / SB_MIB);
}

static gboolean
fail_size (const SbBook *book, const char *limit, GError **error)
{
  return sb_fail (error, SB_ERROR_TOO_LARGE,
                  "That part of %s has over %s. Give a smaller range, such as \"1:1000\", or get "
                  "all the values with document.readTable.",
                  book->path, limit);
}

gboolean
sb_book_check_count (const SbBook *book, guint n_cells, GError **error)
{
  return n_cells <= MAX_CELLS || fail_size (book, "100,000 cells", error);
}

gboolean
sb_book_check_text (const SbBook *book, gsize result_bytes, GError **error)
{
  return result_bytes <= MAX_RESULT_MB * SB_MIB ||
         fail_size (book, G_STRINGIFY (MAX_RESULT_MB) " MB of text", error);
}
