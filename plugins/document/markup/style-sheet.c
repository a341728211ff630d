/* SPDX-License-Identifier: MIT */

#include "document/markup/style-sheet.h"

#include "document/model/tree.h"
#include "document/office/symbols.h"

#define SPACES " \t\r\n\f"

/* A rank's parts, from the weakest. Below them is the rule's place in its sheet. */
#define RANK_SHEET (G_GUINT64_CONSTANT (1) << 32)
#define RANK_TAG (G_GUINT64_CONSTANT (1) << 48)
#define RANK_CLASS (RANK_TAG << 1)
#define RANK_INLINE (RANK_TAG << 2)
#define RANK_IMPORTANT (RANK_TAG << 3)

struct SbStyleSheet
{
  GHashTable *styles; /* by selector */
  guint n_rules;
};

gconstpointer
sb_css_find_symbol_font (const char *families)
{
  g_autofree char *first = g_strndup (families, strcspn (families, ",!"));

  return sb_symbol_font_find (first);
}

/* In the shorthand `font`, the families follow the size. */
static gconstpointer
read_font (const char *value)
{
  const char *families = value + strcspn (value, ",'\"");

  while (families > value && !g_ascii_isdigit (families[-1]))
    families--;
  return sb_css_find_symbol_font (families + strcspn (families, SPACES));
}

static gconstpointer
read_height (const char *value)
{
  return GUINT_TO_POINTER (g_str_has_prefix (value, "super") ? SB_STYLE_RAISED
                           : g_str_has_prefix (value, "sub") ? SB_STYLE_LOWERED
                                                             : 0);
}

static gconstpointer
read_line (const char *value)
{
  return GUINT_TO_POINTER (strstr (value, "line-through") != NULL ? SB_STYLE_STRUCK : 0);
}

static gconstpointer
read_numbering (const char *value)
{
  gboolean is_upper = strstr (value, "upper-") != NULL;

  if (strstr (value, "-roman") != NULL)
    return GUINT_TO_POINTER (is_upper ? 'I' : 'i');
  if (strstr (value, "-alpha") != NULL || strstr (value, "-latin") != NULL)
    return GUINT_TO_POINTER (is_upper ? 'A' : 'a');
  return NULL;
}

static const struct
{
  const char *name;
  SbCssProperty property;
  gconstpointer (*read) (const char *value);
} properties[] = {
  { "vertical-align", SB_CSS_HEIGHT, read_height },
  { "text-decoration", SB_CSS_LINE, read_line },
  { "text-decoration-line", SB_CSS_LINE, read_line },
  { "font-family", SB_CSS_FONT, sb_css_find_symbol_font },
  { "font", SB_CSS_FONT, read_font },
  { "list-style-type", SB_CSS_NUMBERING, read_numbering },
  { "list-style", SB_CSS_NUMBERING, read_numbering },
};

static void
set (SbCssStyle *style, SbCssProperty property, gconstpointer value, guint64 rank)
{
  if (rank < style->ranks[property])
    return;

  style->values[property] = value;
  style->ranks[property] = rank;
}

static void
merge (SbCssStyle *style, const SbCssStyle *other, guint64 added_rank)
{
  for (SbCssProperty i = 0; other != NULL && i < SB_CSS_N_PROPERTIES; i++)
    if (other->ranks[i] > 0)
      set (style, i, other->values[i], other->ranks[i] + added_rank);
}

/* Returns whether any of them is of a property that counts. */
static gboolean
read_declarations (SbCssStyle *style, const char *text, guint64 rank)
{
  g_autofree char *lower = g_ascii_strdown (text, -1);
  gboolean is_found = FALSE;

  for (char *rest = lower, *value; (value = strsep (&rest, ";")) != NULL;)
    {
      char *name = strsep (&value, ":");

      g_strstrip (name);
      for (gsize i = 0; value != NULL && i < G_N_ELEMENTS (properties); i++)
        if (g_str_equal (name, properties[i].name))
          {
            set (style, properties[i].property, properties[i].read (g_strchug (value)),
                 rank + (strstr (value, "important") != NULL ? RANK_IMPORTANT : 0));
            is_found = TRUE;
          }
    }

  return is_found;
}

/* A selector of another kind is kept too, under a name that no element asks for. */
static void
add_selector (SbStyleSheet *sheet, char *selector, const SbCssStyle *declared)
{
  gsize tag_length = strcspn (selector, ".");
  SbCssStyle *style;

  for (gsize i = 0; i < tag_length; i++)
    selector[i] = g_ascii_tolower (selector[i]);
  if ((style = g_hash_table_lookup (sheet->styles, selector)) == NULL)
    g_hash_table_insert (sheet->styles, g_strdup (selector), style = g_new0 (SbCssStyle, 1));

  merge (style, declared,
         (tag_length > 0 ? RANK_TAG : 0) + (selector[tag_length] == '.' ? RANK_CLASS : 0));
}

static void
add_rule (SbStyleSheet *sheet, char *selectors, const char *declarations)
{
  SbCssStyle declared = { 0 };

  if (!read_declarations (&declared, declarations, ++sheet->n_rules))
    return;

  for (char *selector; (selector = strsep (&selectors, ",")) != NULL;)
    add_selector (sheet, g_strstrip (selector) + (g_str_has_prefix (selector, "*.") ? 1 : 0),
                  &declared);
}

/* Also blanks what would be taken for structure inside a string, and the marks of an HTML comment,
 * in which Word wraps its sheets. */
static void
blank_comments (char *css)
{
  char quote = '\0';

  for (char *p = css; *p != '\0'; p++)
    if (*p == '\\' && p[1] != '\0')
      p++;
    else if (quote != '\0' && (*p == quote || *p == '\n'))
      quote = '\0';
    else if (quote != '\0')
      *p = strchr ("{};", *p) != NULL ? ' ' : *p;
    else if (*p == '"' || *p == '\'')
      quote = *p;
    else if (p[0] == '/' && p[1] == '*')
      {
        const char *end = strstr (p + 2, "*/");

        memset (p, ' ', end != NULL ? (gsize) (end + 2 - p) : strlen (p));
      }
    else if (strncmp (p, "<!--", 4) == 0 || strncmp (p, "-->", 3) == 0)
      memset (p, ' ', *p == '<' ? 4 : 3);
}

/* Returns the brace that closes the block, or the text's end. */
static char *
find_block_end (char *inside)
{
  for (guint depth = 1; *inside != '\0'; inside++)
    if (*inside == '{')
      depth++;
    else if (*inside == '}' && --depth == 0)
      break;

  return inside;
}

/* What is under an at-rule holds only on some devices, so it is passed over. */
SbStyleSheet *
sb_style_sheet_new (const char *css)
{
  SbStyleSheet *sheet = g_new0 (SbStyleSheet, 1);
  g_autofree char *text = g_strdup (css + (g_str_has_prefix (css, "\uFEFF") ? 3 : 0));

  sheet->styles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  blank_comments (text);
  for (char *rule = text, *next; *rule != '\0'; rule = next)
    {
      char *open = rule + strcspn (rule, "{;");
      char *close = *open == '{' ? find_block_end (open + 1) : open;

      next = close + (*close != '\0');
      *open = *close = '\0';
      if (close > open && rule[strspn (rule, SPACES)] != '@')
        add_rule (sheet, rule, open + 1);
    }

  return sheet;
}

void
sb_style_sheet_free (SbStyleSheet *sheet)
{
  g_hash_table_unref (sheet->styles);
  g_free (sheet);
}

static void
match_selector (SbCssStyle *style, const GPtrArray *sheets, const char *selector)
{
  for (guint i = 0; i < sheets->len; i++)
    merge (style, g_hash_table_lookup (((SbStyleSheet *) sheets->pdata[i])->styles, selector),
           i * RANK_SHEET);
}

static void
match_classes (SbCssStyle *style, const GPtrArray *sheets, const char *tag, const char *classes)
{
  g_autoptr (GString) selector = g_string_new (tag);
  gsize tag_length = selector->len;

  for (gsize length; *(classes += strspn (classes, SPACES)) != '\0'; classes += length)
    {
      length = strcspn (classes, SPACES);
      g_string_append_c (g_string_truncate (selector, tag_length), '.');
      g_string_append_len (selector, classes, (gssize) length);
      match_selector (style, sheets, selector->str);
      match_selector (style, sheets, selector->str + tag_length);
    }
}

SbCssStyle
sb_style_sheets_match (const GPtrArray *sheets, const char *tag, const char *classes,
                       const char *declarations)
{
  SbCssStyle style = { 0 };

  if (*tag != '\0')
    match_selector (&style, sheets, tag);
  if (classes != NULL && sheets->len > 0)
    match_classes (&style, sheets, tag, classes);
  if (declarations != NULL)
    read_declarations (&style, declarations, RANK_INLINE);

  return style;
}
