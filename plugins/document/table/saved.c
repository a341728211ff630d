/* SPDX-License-Identifier: MIT */

/* Reads a table of any format as it was saved, without calculating. */

#include "document/table/formats.h"

static gboolean
read_any (const SbSource *source, SbBook *book, GError **error)
{
  switch (source->format)
    {
    case SB_FORMAT_XLSX:
      return sb_xlsx_read (source, book, error);
    case SB_FORMAT_ODS:
      return sb_ods_read (source, book, error);
    case SB_FORMAT_CSV:
    case SB_FORMAT_TEXT:
    case SB_FORMAT_MARKDOWN:
      return sb_csv_read (source, book, error);
    case SB_FORMAT_XLS:
      return sb_source_fail (source, error,
                             "in Excel's old format. Make an XLSX of it with document.convert.");
    default:
      return sb_source_fail (source, error,
                             "%s, not CSV, TSV, XLSX or ODS. document.extractText gives its text.",
                             sb_format_name (source->format));
    }
}

static gboolean
fail_choice (const SbBook *book, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < book->sheets->len; i++)
    {
      const SbSheet *sheet = book->sheets->pdata[i];

      if (sheet->name != NULL)
        sb_json_add_string (names, NULL, sheet->name);
    }

  if (names->len == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s has no sheets to choose from.",
                    book->path);
  if (book->choice.text == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s has only hidden sheets. Give sheet, one of %s.", book->path, names->str);
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s has no sheet %.*s. Give a number from 1 to %u, or one of %s.", book->path,
                  (int) book->choice.length, book->choice.text, book->sheets->len, names->str);
}

gboolean
sb_book_fill (SbBook *book, const SbSource *source, GError **error)
{
  if (!read_any (source, book, error))
    return FALSE;
  if (book->chosen == NULL && !(book->flags & SB_BOOK_ALL_SHEETS))
    return fail_choice (book, error);

  sb_book_sort (book);
  return TRUE;
}

SbBook *
sb_book_read_saved (const SbSource *source, SbBookFlags flags, GError **error)
{
  g_autoptr (SbBook) book = sb_book_new (source->path);

  book->flags = flags;
  if (!(flags & SB_BOOK_ALL_SHEETS))
    book->choice = sb_json_get (source->job->options, "sheet");
  return sb_book_fill (book, source, error) ? g_steal_pointer (&book) : NULL;
}
