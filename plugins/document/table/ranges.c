/* SPDX-License-Identifier: MIT */

/* Finds what a user calls a sheet or a range. As in Excel, case does not matter. */

#include "document/table/formats.h"

#define MAX_LISTED_NAMES 30

gboolean
sb_names_equal (const char *a, const char *b)
{
  g_autofree char *folded_a = g_utf8_casefold (a, -1), *folded_b = g_utf8_casefold (b, -1);

  return g_str_equal (folded_a, folded_b);
}

SbSheet *
sb_book_find_sheet (const SbBook *book, const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = 0; i < book->sheets->len; i++)
    {
      SbSheet *sheet = book->sheets->pdata[i];

      if (sheet->name != NULL && sb_names_equal (sheet->name, name))
        return sheet;
      sb_json_add_string (known, NULL, sheet->name);
    }

  sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s has no sheet \"%s\". Its sheets: %s.", book->path,
           name, known->len > 0 ? known->str : "none");
  return NULL;
}

/* A name that is local to @sheet comes first, then a global one, then one that only one other sheet
 * has. */
static const SbName *
find_name (const SbBook *book, const SbSheet *sheet, const char *text)
{
  const SbName *global = NULL, *other = NULL;
  guint n_others = 0;

  for (guint i = 0; i < book->names->len; i++)
    {
      const SbName *name = &g_array_index (book->names, SbName, i);

      if (!sb_names_equal (name->name, text))
        continue;
      if (name->sheet == NULL)
        global = name;
      else if (name->sheet == sheet)
        return name;
      else if (n_others++ == 0)
        other = name;
    }

  return global ?: n_others == 1 ? other : NULL;
}

static gboolean
fail_range (const SbBook *book, const char *text, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);
  g_autofree char *shown = sb_excerpt (text);

  for (guint i = 0; i < MIN (book->names->len, MAX_LISTED_NAMES); i++)
    {
      const SbName *name = &g_array_index (book->names, SbName, i);
      gboolean is_local = name->sheet != NULL && name->columns == NULL;

      g_string_append_printf (known, "%s%s%s%s", i > 0 ? ", " : "",
                              is_local ? name->sheet->name : "", is_local ? "!" : "", name->name);
    }

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "The range \"%s\" is not in %s. Give one such as \"B2\", \"A1:C9\" or "
                  "\"Sales!A:B\", or for a whole sheet, give sheet. Its names and tables: %s.",
                  shown, book->path, known->len > 0 ? known->str : "none");
}

static gboolean
is_one_reference (const char *formula)
{
  SbLexeme lexeme = { .end = formula };

  return sb_formula_next (&lexeme) && lexeme.kind == SB_LEXEME_REFERENCE && *lexeme.end == '\0';
}

/* @text is a name, which may follow a sheet's. */
static gboolean
resolve_name (const SbBook *book, const char *text, char **sheet_name, SbArea *area, GError **error)
{
  const char *mark = strrchr (text, '!');
  g_autofree char *corner =
      mark != NULL ? g_strdup_printf ("%.*s!A1", (int) (mark - text), text) : NULL;
  g_autofree char *scope = NULL;
  const SbSheet *sheet = book->chosen;
  const SbName *name;

  if (corner != NULL && sb_address_parse (corner, &scope, area) &&
      (sheet = sb_book_find_sheet (book, scope, error)) == NULL)
    return FALSE;
  if ((name = find_name (book, sheet, mark != NULL ? mark + 1 : text)) == NULL)
    return fail_range (book, text, error);
  if (!is_one_reference (name->text) || !sb_address_parse (name->text, sheet_name, area))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The name %s stands for %s, which is not one range. Give the cells' address.",
                    name->name, name->text);

  if (*sheet_name == NULL && name->sheet != NULL)
    *sheet_name = g_strdup (name->sheet->name);
  return TRUE;
}

gboolean
sb_book_find_range (const SbBook *book, const char *text, const SbSheet **sheet, SbArea *area,
                    GError **error)
{
  g_autofree char *name = NULL;

  if (!sb_address_parse (text, &name, area) && !resolve_name (book, text, &name, area, error))
    return FALSE;
  if (name == NULL)
    return TRUE;
  if ((*sheet = sb_book_find_sheet (book, name, error)) == NULL)
    return FALSE;

  return book->choice.text == NULL || book->chosen == *sheet ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "The range %s is on \"%s\", and sheet is %.*s. Leave out sheet.", text,
                  (*sheet)->name, (int) book->choice.length, book->choice.text);
}
