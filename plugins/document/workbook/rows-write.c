/* SPDX-License-Identifier: MIT */

#include "document/table/values.h"
#include "document/workbook/rows.h"

void
sb_raw_cell_touch (SbRawCell *cell, SbRawRow *row)
{
  cell->xml.length = row->xml.length = 0;
}

void
sb_raw_cell_drop_value (SbRawCell *cell, SbRawRow *row)
{
  cell->content.length = 0;
  cell->has_value = FALSE;
  sb_raw_cell_touch (cell, row);
}

static void
append_slice (GString *out, SbSlice slice)
{
  if (slice.length > 0)
    g_string_append_len (out, slice.start, (gssize) slice.length);
}

/* @bracket is "<" or "</". */
static GString *
append_tag (GString *out, const char *bracket, const char *prefix, const char *rest)
{
  return g_string_append (g_string_append (g_string_append (out, bracket), prefix), rest);
}

static void
append_number (GString *out, const char *name, guint number)
{
  if (number > 0)
    {
      sb_address_append_cell (append_tag (out, " ", name, "=\""), number, 0);
      g_string_append_c (out, '"');
    }
}

static void
append_area (GString *out, const char *name, SbArea area)
{
  g_autofree char *address = area.top > 0 ? sb_address_format (NULL, area) : NULL;

  if (address != NULL)
    g_string_append_printf (out, " %s=\"%s\"", name, address);
}

static gboolean
is_among (SbSlice name, const char *const *names)
{
  while (*names != NULL && !sb_slice_is (name, *names))
    names++;
  return *names != NULL;
}

static void
copy_attributes (GString *out, SbSlice attributes, const char *const *except)
{
  for (SbSlice name, value; sb_slice_next_attribute (&attributes, &name, &value);)
    if (!is_among (name, except))
      g_string_append_len (g_string_append_c (out, ' '), name.start, attributes.start - name.start);
}

static void
append_text (GString *out, const char *text)
{
  g_autofree char *escaped = sb_excel_escape_text (text);
  g_autofree char *xml = g_markup_escape_text (escaped, -1);

  g_string_append (out, xml);
}

static void
write_formula (const SbRawCell *cell, const char *prefix, GString *out)
{
  static const char *const types[] = {
    [SB_FORMULA_PLAIN] = "",
    [SB_FORMULA_SHARED] = " t=\"shared\"",
    [SB_FORMULA_ARRAY] = " t=\"array\"",
    [SB_FORMULA_DATA_TABLE] = " t=\"dataTable\"",
  };
  gboolean is_shared = cell->kind == SB_FORMULA_SHARED;
  g_autofree char *text =
      g_markup_escape_text (is_shared && cell->area.top == 0 ? "" : cell->formula, -1);

  g_string_append (append_tag (out, "<", prefix, "f"), types[cell->kind]);
  append_area (out, "ref", cell->area);
  append_area (out, "r1", cell->inputs[0]);
  append_area (out, "r2", cell->inputs[1]);
  copy_attributes (out, cell->formula_attributes,
                   (const char *[]){ "t", "ref", "r1", "r2", is_shared ? NULL : "si", NULL });
  append_tag (g_string_append (g_string_append_c (out, '>'), text), "</", prefix, "f>");
}

/* Text goes into the cell itself, so that the table of shared strings stays as it is. */
static void
write_value (const SbValue *value, const char *prefix, GString *out)
{
  if (value->kind == SB_VALUE_TEXT)
    {
      append_tag (out, "<", prefix, "is>");
      append_text (append_tag (out, "<", prefix, "t xml:space=\"preserve\">"), value->text);
      append_tag (append_tag (out, "</", prefix, "t>"), "</", prefix, "is>");
    }
  else if (value->kind != SB_VALUE_EMPTY && value->kind != SB_VALUE_FORMULA)
    {
      sb_number_append (value->number, append_tag (out, "<", prefix, "v>"));
      append_tag (out, "</", prefix, "v>");
    }
}

static void
write_cell (const SbRawCell *cell, guint row, const char *prefix, GString *out)
{
  SbValueKind kind = cell->value != NULL ? cell->value->kind : SB_VALUE_EMPTY;
  gboolean keeps_type = cell->content.length > 0;

  sb_address_append_cell (append_tag (out, "<", prefix, "c r=\""), row, cell->column);
  append_number (g_string_append_c (out, '"'), "s", cell->style);
  append_number (out, "cm", cell->metadata);
  copy_attributes (out, cell->attributes,
                   (const char *[]){ "r", "s", "cm", keeps_type ? NULL : "t", "vm", NULL });
  g_string_append (out, kind == SB_VALUE_TEXT      ? " t=\"inlineStr\">"
                        : kind == SB_VALUE_BOOLEAN ? " t=\"b\">"
                                                   : ">");
  if (cell->kind != SB_FORMULA_NONE)
    write_formula (cell, prefix, out);
  if (cell->value != NULL)
    write_value (cell->value, prefix, out);
  append_slice (out, cell->content);
  append_tag (out, "</", prefix, "c>");
}

/* "spans" is an optional hint, which a new cell would make wrong. */
static void
write_changed_row (const SbRawRow *row, const char *prefix, GString *out)
{
  const char *except[] = { "r", "spans", row->is_revealed ? "hidden" : NULL, "collapsed", NULL };

  append_number (append_tag (out, "<", prefix, "row"), "r", row->number);
  copy_attributes (out, row->attributes, except);
  g_string_append_c (out, '>');
  for (guint i = 0; i < row->cells->len; i++)
    {
      const SbRawCell *cell = &g_array_index (row->cells, SbRawCell, i);

      if (cell->xml.length > 0)
        append_slice (out, cell->xml);
      else
        write_cell (cell, row->number, prefix, out);
    }
  append_slice (out, row->extension);
  append_tag (out, "</", prefix, "row>");
}

void
sb_raw_row_write (const SbRawRow *row, const char *prefix, GString *out)
{
  if (row->xml.length > 0)
    append_slice (out, row->xml);
  else
    write_changed_row (row, prefix, out);
}
