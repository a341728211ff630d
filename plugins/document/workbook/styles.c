/* SPDX-License-Identifier: MIT */

/* A cell's style is an index into the workbook's <cellXfs>. New ones go at the end. */

#include "document/table/xlsx.h"
#include "document/workbook/editor.h"

#define TEXT_FORMAT 49
#define FIRST_OWN_FORMAT 164
#define SOME_DAY 45000

static const char plain_styles[] =
    "<fonts count='1'><font><sz val='11'/><name val='Calibri'/></font></fonts>"
    "<fills count='2'><fill><patternFill patternType='none'/></fill>"
    "<fill><patternFill patternType='gray125'/></fill></fills>"
    "<borders count='1'><border/></borders><cellStyleXfs count='1'><xf/></cellStyleXfs>"
    "<cellXfs count='1'><xf numFmtId='0' fontId='0' fillId='0' borderId='0' xfId='0'/></cellXfs>";

/* The children of a styleSheet, in their order. */
static const char *const lists[] = {
  "numFmts",    "fonts", "fills",       "borders", "cellStyleXfs", "cellXfs",
  "cellStyles", "dxfs",  "tableStyles", "colors",  "extLst",       NULL,
};

typedef struct
{
  xmlNode *node;
  gboolean is_known;
  SbShows shows;
  guint bold; /* the style that was made of it */
} Style;

struct SbBookStyles
{
  SbEditor *editor;
  xmlNode *root; /* NULL if the workbook has none */
  GArray *styles;
  GHashTable *formatted; /* a style and a number format → the style that was made of them */
  guint n_new_formats;
};

SbBookStyles *
sb_book_styles_new (SbEditor *editor)
{
  return g_memdup2 (
      &(SbBookStyles){ editor, NULL, g_array_new (FALSE, TRUE, sizeof (Style)),
                       g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) },
      sizeof (SbBookStyles));
}

void
sb_book_styles_free (SbBookStyles *self)
{
  g_array_unref (self->styles);
  g_hash_table_unref (self->formatted);
  g_free (self);
}

/* Some programs wrap an entry in the choices of markup compatibility. */
static xmlNode *
unwrap (xmlNode *entry)
{
  return xmlFirstElementChild (sb_dom_child (entry, "Fallback")) ?: entry;
}

static gboolean
load_or_add (SbBookStyles *self, GError **error)
{
  if (self->root != NULL)
    return TRUE;

  self->root = sb_editor_load_or_add (self->editor, "styles", "styleSheet", plain_styles, error);
  for (xmlNode *node = xmlFirstElementChild (sb_dom_child (self->root, "cellXfs")); node != NULL;
       node = xmlNextElementSibling (node))
    g_array_append_vals (self->styles, &(Style){ unwrap (node) }, 1);
  return self->root != NULL;
}

gboolean
sb_book_styles_load (SbBookStyles *self, GError **error)
{
  return sb_relations_find_type (self->editor->relations, "styles") == NULL ||
         load_or_add (self, error);
}

static Style *
get_style (const SbBookStyles *self, guint index)
{
  return index < self->styles->len ? &g_array_index (self->styles, Style, index) : NULL;
}

static xmlNode *
get_first_format (const SbBookStyles *self)
{
  return sb_dom_child (sb_dom_child (self->root, "numFmts"), "numFmt");
}

static SbShows
classify (const SbBookStyles *self, guint id)
{
  const char *code = NULL;
  g_autofree char *shown = NULL;
  SbXlsxFormat *format;
  SbCellType type;

  for (xmlNode *node = get_first_format (self); node != NULL; node = sb_dom_twin (node))
    if (sb_dom_get_number (node, "numFmtId", 0) == id)
      code = sb_dom_get (node, "formatCode");

  format = sb_xlsx_format_new (id, code);
  shown = sb_xlsx_format_apply (format, SOME_DAY, FALSE, &type);
  sb_xlsx_format_free (format);
  if (shown != NULL && type == SB_CELL_DATE)
    return SB_SHOWS_DATE;
  return (code != NULL ? strpbrk (code, "0#?") != NULL : id != 0 && id != TEXT_FORMAT)
             ? SB_SHOWS_NUMBER
             : SB_SHOWS_ANYTHING;
}

SbShows
sb_book_styles_get_shows (SbBookStyles *self, guint index)
{
  Style *style = get_style (self, index);

  if (style == NULL)
    return SB_SHOWS_ANYTHING;

  if (!style->is_known)
    style->shows = classify (self, sb_dom_get_number (style->node, "numFmtId", 0));
  style->is_known = TRUE;
  return style->shows;
}

gboolean
sb_book_styles_is_locked (const SbBookStyles *self, guint index)
{
  const Style *style = get_style (self, index);

  return style == NULL ||
         sb_dom_get_flag (sb_dom_child (style->node, "protection"), "locked", TRUE);
}

static xmlNode *
get_list (SbBookStyles *self, const char *name)
{
  const char *const *later = lists;

  while (!g_str_equal (*later++, name))
    continue;
  return sb_dom_child (self->root, name) ?: sb_dom_add (self->root, name, later);
}

/* Adds an entry to a list: a copy of @model, or an empty one if that is NULL. */
static xmlNode *
add_entry (xmlNode *list, const char *name, const xmlNode *model)
{
  xmlNode *entry = model != NULL
                       ? xmlAddChild (list, xmlDocCopyNode ((xmlNode *) model, list->doc, 1))
                       : sb_dom_add (list, name, NULL);

  sb_dom_set_number (list, "count", xmlChildElementCount (list));
  sb_rewrite_touch (list);
  return entry;
}

static guint
find_or_add_format (SbBookStyles *self, const char *code)
{
  guint id = FIRST_OWN_FORMAT;
  xmlNode *node;

  for (node = get_first_format (self); node != NULL; node = sb_dom_twin (node))
    if (g_strcmp0 (sb_dom_get (node, "formatCode"), code) == 0)
      return sb_dom_get_number (node, "numFmtId", 0);

  /* Conditional formats have theirs outside the list. */
  for (node = self->root; node != NULL; node = sb_dom_following (NULL, node))
    if (sb_dom_is (node, "numFmt"))
      id = MAX (id, sb_dom_get_number (node, "numFmtId", 0) + 1);

  node = add_entry (get_list (self, "numFmts"), "numFmt", NULL);
  sb_dom_set_number (node, "numFmtId", id);
  sb_dom_set (node, "formatCode", code);
  self->n_new_formats++;
  return id;
}

static guint
add_style (SbBookStyles *self, const xmlNode *model)
{
  g_array_append_vals (self->styles,
                       &(Style){ add_entry (get_list (self, "cellXfs"), "xf", model) }, 1);
  return self->styles->len - 1;
}

static guint
derive (SbBookStyles *self, guint index, const char *property, guint value, const char *flag)
{
  guint derived = add_style (self, get_style (self, index)->node);

  sb_dom_set_number (get_style (self, derived)->node, property, value);
  sb_dom_set (get_style (self, derived)->node, flag, "1");
  return derived;
}

/* A style that is not there is the first. */
static gboolean
prepare (SbBookStyles *self, guint *index, GError **error)
{
  if (!load_or_add (self, error))
    return FALSE;

  if (self->styles->len == 0)
    add_style (self, NULL);
  if (*index >= self->styles->len)
    *index = 0;
  return TRUE;
}

gboolean
sb_book_styles_set_format (SbBookStyles *self, guint *index, const char *code, GError **error)
{
  g_autofree char *key = g_strdup_printf ("%u %s", *index, code);
  guint derived = GPOINTER_TO_UINT (g_hash_table_lookup (self->formatted, key));

  if (!prepare (self, index, error))
    return FALSE;

  if (derived == 0)
    {
      guint id = g_ascii_strcasecmp (code, "General") == 0 ? 0 : find_or_add_format (self, code);

      if (id == sb_dom_get_number (get_style (self, *index)->node, "numFmtId", 0))
        return TRUE;
      derived = derive (self, *index, "numFmtId", id, "applyNumberFormat");
      g_hash_table_insert (self->formatted, g_steal_pointer (&key), GUINT_TO_POINTER (derived));
    }

  *index = derived;
  return self->n_new_formats <= SB_EXCEL_MAX_FORMATS ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "A call can add %d different number formats. Use fewer.", SB_EXCEL_MAX_FORMATS);
}

static guint
add_bold_font (SbBookStyles *self, guint index)
{
  xmlNode *fonts = get_list (self, "fonts"), *model = xmlFirstElementChild (fonts), *font;

  for (guint i = sb_dom_get_number (get_style (self, index)->node, "fontId", 0);
       i > 0 && model != NULL; i--)
    model = xmlNextElementSibling (model);

  font = add_entry (fonts, "font", unwrap (model));
  sb_dom_remove (sb_dom_child (font, "b"));
  sb_dom_add (font, "b", (const char *[]){ "i", "strike", "u", "sz", "color", "name", NULL });
  return xmlChildElementCount (fonts) - 1;
}

gboolean
sb_book_styles_embolden (SbBookStyles *self, guint *index, GError **error)
{
  guint derived;

  if (!prepare (self, index, error))
    return FALSE;

  derived = get_style (self, *index)->bold
                ?: derive (self, *index, "fontId", add_bold_font (self, *index), "applyFont");
  get_style (self, *index)->bold = derived;
  *index = derived;
  return TRUE;
}
