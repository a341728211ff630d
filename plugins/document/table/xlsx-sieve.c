/* SPDX-License-Identifier: MIT */

/* Keeps the rows that are outside a window from the XML parser, which takes most of a sheet's time.
 * Only a row of plain values in the usual spelling is taken out. The reader gets all else: rows out
 * of order, the formulas that tell whether a workbook is stale, and the merges at the end. */

#include "document/table/values.h"
#include "document/table/xlsx.h"

#define ROW_START "<row r=\""
#define ROW_END "</row>"
#define CELL_START "<c r=\""

static inline gboolean
starts_with (const char *text, const char *start)
{
  while (*start != '\0' && *text == *start)
    text++, start++;
  return *start == '\0';
}

/* A cell may name another row than the one that it is in. */
static gboolean
is_in_row (const char *address, const char *number, gsize n_digits)
{
  while (g_ascii_isupper (*address))
    address++;
  return strncmp (address, number, n_digits) == 0 && address[n_digits] == '"';
}

static gboolean
is_plain_tag (const char *tag, const char *number, gsize n_digits)
{
  if (starts_with (tag, CELL_START))
    return is_in_row (tag + strlen (CELL_START), number, n_digits);

  return tag[1] == '/' || starts_with (tag, "<v>") || starts_with (tag, "<is>") ||
         starts_with (tag, "<t>") || starts_with (tag, "<t ");
}

/* Returns: (nullable): the end of @row, if it can be left out. The next must have its own number.
 */
static const char *
find_end (const char *row, SbArea window)
{
  const char *number = row + strlen (ROW_START), *tag = row;
  gsize n_digits = sb_count_digits (number);
  guint64 index = g_ascii_strtoull (number, NULL, 10);

  if (n_digits == 0 || (index >= window.top && index <= window.bottom))
    return NULL;

  while ((tag = strchr (tag + 1, '<')) != NULL && is_plain_tag (tag, number, n_digits))
    if (starts_with (tag, ROW_END))
      return starts_with (tag, ROW_END ROW_START) ? tag + strlen (ROW_END) : NULL;

  return NULL;
}

gsize
sb_xlsx_sift_rows (char *xml, gsize length, gpointer user_data)
{
  SbRowSieve *sieve = user_data;
  const char *kept = xml, *next = xml;
  char *out = xml;

  /* What looks like a row may be text from here on. */
  sieve->has_met_cdata |= xml[0] == '!' || memmem (xml, length, "<!", 2) != NULL;
  if (sieve->has_met_cdata)
    return length;

  for (const char *row; (row = strstr (next, ROW_START)) != NULL;)
    if ((next = find_end (row, sieve->window)) == NULL)
      next = row + 1;
    else
      {
        memmove (out, kept, row - kept);
        out += row - kept;
        kept = next;
      }

  memmove (out, kept, xml + length - kept);
  return out - xml + (xml + length - kept);
}
