/* SPDX-License-Identifier: MIT */

/* Tells a table of data from one that only places the parts of a page or a mail. */

#include "document/markup/html-reader.h"

/* In characters, without spaces. */
#define MAX_SHORT_CELL 100
#define MAX_NESTED_CONTENT 400

typedef struct
{
  gsize length;
  gboolean has_table, has_heading, has_code;
} Content;

typedef struct
{
  guint n_cells;
  guint n_records;      /* rows of several short cells */
  guint n_flat_records; /* those of them that hold no table */
  gboolean has_header;  /* a short <th> beside another cell */
  gboolean has_structure;
  gboolean has_article; /* a long cell with tables or headings of its own */
} Survey;

static void
measure (const GumboNode *element, Content *content)
{
  for (guint i = 0; i < element->v.element.children.length; i++)
    {
      const GumboNode *child = element->v.element.children.data[i];
      GumboTag tag = sb_html_get_tag (child);

      /* Nothing more can be learned, and tables inside are measured again. */
      if (content->has_table && content->length > MAX_NESTED_CONTENT)
        return;

      content->has_table |= tag == GUMBO_TAG_TABLE;
      content->has_heading |= tag == GUMBO_TAG_H1 || tag == GUMBO_TAG_H2;
      content->has_code |= tag == GUMBO_TAG_PRE;
      if (child->type == GUMBO_NODE_TEXT)
        for (const char *p = child->v.text.text; *p != '\0'; p = g_utf8_next_char (p))
          content->length += !g_unichar_isspace (g_utf8_get_char (p));
      else if (tag != GUMBO_TAG_LAST && tag != GUMBO_TAG_SCRIPT && tag != GUMBO_TAG_STYLE)
        measure (child, content);
    }
}

static void
survey_row (const GumboNode *row, Survey *survey)
{
  guint n_cells = 0, n_filled = 0;
  gboolean is_short = TRUE, is_flat = TRUE, has_header = FALSE;

  for (guint i = 0; i < row->v.element.children.length; i++)
    {
      const GumboNode *cell = row->v.element.children.data[i];
      GumboTag tag = sb_html_get_tag (cell);
      Content content = { 0 };

      if (tag != GUMBO_TAG_TD && tag != GUMBO_TAG_TH)
        continue;

      measure (cell, &content);
      n_cells++;
      n_filled += content.length > 0;
      is_short &= content.length <= MAX_SHORT_CELL;
      is_flat &= !content.has_table;
      has_header |= tag == GUMBO_TAG_TH && !content.has_table && content.length > 0 &&
                    content.length <= MAX_SHORT_CELL;
      survey->n_cells += tag == GUMBO_TAG_TH ? 2 : 1;
      survey->has_structure |= content.has_table || content.has_heading || content.has_code;
      survey->has_article |=
          (content.has_table || content.has_heading) && content.length > MAX_NESTED_CONTENT;
    }

  survey->has_header |= has_header && n_cells > 1;
  survey->n_records += is_short && n_filled > 1;
  survey->n_flat_records += is_short && n_filled > 1 && is_flat;
}

static void
survey_rows (const GumboNode *element, Survey *survey)
{
  for (guint i = 0; i < element->v.element.children.length; i++)
    {
      const GumboNode *child = element->v.element.children.data[i];
      GumboTag tag = sb_html_get_tag (child);

      if (tag == GUMBO_TAG_TR)
        survey_row (child, survey);
      else if (tag == GUMBO_TAG_THEAD || tag == GUMBO_TAG_TBODY || tag == GUMBO_TAG_TFOOT)
        survey_rows (child, survey);
    }
}

/* Mail also sets its columns in <th>, and then says that they are for presentation. */
gboolean
sb_html_is_data_table (const GumboNode *table)
{
  Survey survey = { 0 };

  survey_rows (table, &survey);
  if (!survey.has_structure)
    return survey.n_cells > 1;

  return (survey.has_header && !sb_html_has_attribute (table, "role", "presentation")) ||
         (survey.n_records > 1 && survey.n_flat_records > 0 && !survey.has_article);
}
