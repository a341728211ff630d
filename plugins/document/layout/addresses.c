/* SPDX-License-Identifier: MIT */

/* Two addresses side by side look just like a table, but their lines do not belong together. */

#include "document/layout/addresses.h"

#define MAX_LINES 9

/* An invoice has labels and their values beside the address. */
#define MAX_COLUMNS 3

/* A number before a town, unless it may be a year; or a code as in the USA and Australia, Britain,
 * Canada, or Japan. */
static const char postcode[] =
    "\\A([A-Z]{1,2}-)?(?!(19|20)\\d\\d )(\\d{4,5}|\\d{3} \\d\\d|\\d\\d-\\d{3}) \\p{Lu}\\p{L}|"
    "\\p{L},? [A-Z]{2,3},? (\\d{5}(-\\d{4})?|(?!19|20)\\d{4})\\z|"
    "\\b[A-Z]{1,2}\\d[A-Z\\d]? \\d[A-Z]{2}\\z|\\b[A-Z]\\d[A-Z] \\d[A-Z]\\d\\z|\\A〒";

static gboolean
has_postcode (const SbPiece *piece)
{
  static GRegex *regex;
  g_autoptr (GString) text = g_string_new (piece->words[0]->text);

  for (guint i = 1; i < piece->n_words; i++)
    g_string_append (g_string_append_c (text, ' '), piece->words[i]->text);
  return g_regex_match (sb_regex_once (&regex, postcode), text->str, 0, NULL);
}

static gboolean
has_digit (const SbPiece *piece)
{
  for (guint i = 0; i < piece->n_words; i++)
    if (strpbrk (piece->words[i]->text, "0123456789") != NULL)
      return TRUE;

  return FALSE;
}

/* A list of places has a postcode in each row. An address has one, and a street's number too. */
static gboolean
starts_with_address (const SbPrintedTable *table)
{
  guint n_postcodes = 0, n_streets = 0;

  for (guint i = 0; i < table->entries->len; i++)
    {
      const SbEntry *entry = sb_printed_table_entry (table, i);

      if (entry->column > 0 || !has_digit (&entry->piece))
        continue;
      if (has_postcode (&entry->piece))
        n_postcodes++;
      else
        n_streets += !entry->is_number;
    }

  return n_postcodes == 1 && n_streets > 0;
}

gboolean
sb_address_find (const SbPrintedTable *table, float *x)
{
  guint n_beside = 0, n_figures = 0;

  if (table->columns->len > MAX_COLUMNS || table->lines->count > MAX_LINES ||
      table->print->is_right_to_left)
    return FALSE;

  for (guint i = 0; i < table->entries->len; i++)
    {
      const SbEntry *entry = sb_printed_table_entry (table, i);

      n_beside += entry->column > 0;
      n_figures += entry->column > 0 && entry->is_number;
    }

  /* Only the first column counts: an address in a later one may be the value of a label. */
  *x = sb_printed_table_column (table, 1)->left;
  return n_figures * 2 < n_beside && starts_with_address (table);
}
