/* SPDX-License-Identifier: MIT */

#include "base/bounds.h"
#include "document/table/sheet.h"
#include "document/workbook/rows.h"

#define PIECE_BYTES (256 * SB_KIB)
#define MAX_HELD_MB 64

struct SbRows
{
  const SbSource *source;
  const char *part;
  SbPartReader *reader; /* NULL once all is read */
  GString *buffer;
  gsize taken;
  char *head, *tail, *prefix;
  SbRawRow row;
  guint last_number;
  GStringChunk *formulas; /* of the row */
  GString *scratch;
};

typedef struct
{
  const char *start, *end;
  SbSlice name; /* without its prefix */
  SbSlice attributes;
  gboolean is_closing, is_empty;
} Tag;

/* The scanning functions return FALSE if the buffer ends too soon. It ends with a NUL. */

static const char *
find_tag (const char *p)
{
  while (p != NULL && (p = strchr (p, '<')) != NULL && (p[1] == '!' || p[1] == '?'))
    p = strstr (p + 2, p[1] == '?' ? "?>" : p[2] == '[' ? "]]>" : p[2] == '-' ? "-->" : ">");
  return p;
}

/* Steps @tag to the next one. */
static gboolean
next_tag (Tag *tag)
{
  const char *p = tag->start = find_tag (tag->end), *name;

  if (p == NULL)
    return FALSE;

  tag->is_closing = p[1] == '/';
  for (name = p += 1 + tag->is_closing; (guchar) *p > ' ' && *p != '>' && *p != '/'; p++)
    if (*p == ':')
      name = p + 1;
  tag->name = (SbSlice){ name, p - name };

  for (tag->attributes.start = p; *p != '>'; p++)
    if (*p == '\0' || ((*p == '"' || *p == '\'') && (p = strchr (p + 1, *p)) == NULL))
      return FALSE;

  tag->is_empty = p[-1] == '/' && p > tag->attributes.start;
  tag->attributes.length = p - tag->is_empty - tag->attributes.start;
  tag->end = p + 1;
  return TRUE;
}

/* Steps @tag, which opens an element, to the one that closes it. */
static gboolean
skip_element (Tag *tag)
{
  for (int depth = !tag->is_empty; depth > 0; depth += tag->is_closing ? -1 : !tag->is_empty)
    if (!next_tag (tag))
      return FALSE;

  return TRUE;
}

gboolean
sb_slice_next_attribute (SbSlice *attributes, SbSlice *name, SbSlice *value)
{
  const char *p = attributes->start, *end, *close;

  if (attributes->length == 0)
    return FALSE;

  for (end = p + attributes->length; p < end && (guchar) *p <= ' ';)
    p++;
  for (name->start = p; p < end && *p != '=' && (guchar) *p > ' ';)
    p++;
  for (name->length = p - name->start; p < end && *p != '"' && *p != '\'';)
    p++;
  if (p == end || (close = memchr (p + 1, *p, end - p - 1)) == NULL)
    return FALSE;

  *value = (SbSlice){ p + 1, close - p - 1 };
  *attributes = (SbSlice){ close + 1, end - close - 1 };
  return TRUE;
}

SbSlice
sb_slice_get (SbSlice attributes, const char *name)
{
  for (SbSlice key, value; sb_slice_next_attribute (&attributes, &key, &value);)
    if (sb_slice_is (key, name))
      return value;

  return (SbSlice){ NULL };
}

guint
sb_slice_to_number (SbSlice slice)
{
  guint64 number = 0;

  for (gsize i = 0; i < slice.length; i++)
    if (g_ascii_isdigit (slice.start[i]))
      number = MIN (number * 10 + slice.start[i] - '0', G_MAXINT);
  return number;
}

static guint
to_column (SbSlice address)
{
  guint column = 0;

  for (gsize i = 0; i < address.length && g_ascii_isalpha (address.start[i]); i++)
    column = MIN (column * 26 + (address.start[i] & ~0x20) - 'A' + 1, SB_SHEET_MAX_COLUMNS + 1);
  return column;
}

static SbArea
to_area (SbSlice address)
{
  g_autofree char *text = g_strndup (address.start, address.length);
  SbArea area;

  return text != NULL && sb_address_parse (text, NULL, &area) ? area : (SbArea){ 0 };
}

static void
add_text (GMarkupParseContext *context, const char *text, gsize length, gpointer out,
          GError **error)
{
  g_string_append_len (out, text, (gssize) length);
}

/* Returns: (transfer none): the text of an element, from its XML. */
static const char *
decode (SbRows *self, const char *start, const char *end)
{
  static const GMarkupParser parser = { .text = add_text };
  g_autoptr (GMarkupParseContext) context = NULL;

  if (start + strcspn (start, "&<") >= end)
    return g_string_chunk_insert_len (self->formulas, start, end - start);

  context = g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT,
                                        g_string_truncate (self->scratch, 0), NULL);
  if (g_markup_parse_context_parse (context, "<f>", -1, NULL) &&
      g_markup_parse_context_parse (context, start, end - start, NULL))
    g_markup_parse_context_parse (context, "</f>", -1, NULL);
  return g_string_chunk_insert (self->formulas, self->scratch->str);
}

static void
read_formula (SbRows *self, SbRawCell *cell, const Tag *open, const Tag *close)
{
  SbSlice type = sb_slice_get (open->attributes, "t");

  cell->formula_attributes = open->attributes;
  cell->formula = open->is_empty ? "" : decode (self, open->end, close->start);
  cell->kind = sb_slice_is (type, "shared")      ? SB_FORMULA_SHARED
               : sb_slice_is (type, "array")     ? SB_FORMULA_ARRAY
               : sb_slice_is (type, "dataTable") ? SB_FORMULA_DATA_TABLE
                                                 : SB_FORMULA_PLAIN;
  cell->group = sb_slice_to_number (sb_slice_get (open->attributes, "si"));
  cell->area = to_area (sb_slice_get (open->attributes, "ref"));
  cell->inputs[0] = to_area (sb_slice_get (open->attributes, "r1"));
  cell->inputs[1] = to_area (sb_slice_get (open->attributes, "r2"));
}

static gboolean
read_content (SbRows *self, SbRawCell *cell, Tag *tag)
{
  for (cell->content.start = tag->end; next_tag (tag);)
    {
      Tag open = *tag;

      if (tag->is_closing)
        {
          cell->content.length = tag->start - cell->content.start;
          return TRUE;
        }
      if (!skip_element (tag))
        break;

      if (sb_slice_is (open.name, "f"))
        {
          read_formula (self, cell, &open, tag);
          cell->content.start = tag->end;
        }
      else
        cell->has_value |= tag->start > open.end && !sb_slice_is (open.name, "extLst");
    }

  return FALSE;
}

/* Returns: whether there is an address among them. */
static gboolean
read_cell_attributes (SbRawCell *cell)
{
  gboolean has_address = FALSE;

  for (SbSlice rest = cell->attributes, name, value;
       sb_slice_next_attribute (&rest, &name, &value);)
    if (sb_slice_is (name, "r"))
      {
        cell->column = to_column (value);
        has_address = TRUE;
      }
    else if (sb_slice_is (name, "s"))
      cell->style = sb_slice_to_number (value);
    else if (sb_slice_is (name, "t"))
      cell->is_number = sb_slice_is (value, "n");
    else if (sb_slice_is (name, "cm"))
      cell->metadata = sb_slice_to_number (value);

  return has_address;
}

static gboolean
read_cell (SbRows *self, Tag *tag)
{
  GArray *cells = self->row.cells;
  const char *start = tag->start;
  SbRawCell cell = {
    .column = cells->len > 0 ? g_array_index (cells, SbRawCell, cells->len - 1).column + 1 : 1,
    .attributes = tag->attributes,
    .is_number = TRUE,
  };
  gboolean has_address = read_cell_attributes (&cell);

  if (!tag->is_empty && !read_content (self, &cell, tag))
    return FALSE;

  cell.is_number &= cell.has_value;
  cell.xml = (SbSlice){ start, has_address ? tag->end - start : 0 };
  g_array_append_val (cells, cell);
  return TRUE;
}

static gboolean
read_cells (SbRows *self, Tag *tag)
{
  SbSlice *extension = &self->row.extension;

  for (extension->start = tag->end; next_tag (tag);)
    if (tag->is_closing)
      {
        extension->length = tag->start - extension->start;
        return TRUE;
      }
    else if (!sb_slice_is (tag->name, "c"))
      {
        if (!skip_element (tag))
          break;
      }
    else if (read_cell (self, tag))
      extension->start = tag->end;
    else
      break;

  return FALSE;
}

/* Steps @tag over a row, or to the end of the rows. */
static gboolean
scan_row (SbRows *self, Tag *tag)
{
  SbRawRow *row = &self->row;

  g_string_chunk_clear (self->formulas);
  *row = (SbRawRow){ .xml.start = tag->end, .cells = g_array_set_size (row->cells, 0) };
  if (!next_tag (tag))
    return FALSE;

  row->attributes = tag->attributes;
  if (tag->is_closing)
    return sb_slice_is (tag->name, "sheetData");
  return sb_slice_is (tag->name, "row") && (tag->is_empty || read_cells (self, tag));
}

static gboolean
scan_head (SbRows *self, Tag *tag)
{
  while (next_tag (tag))
    if (sb_slice_is (tag->name, "sheetData"))
      return TRUE;

  return FALSE;
}

static gboolean
fail_damaged (const SbRows *self, GError **error)
{
  return sb_source_fail (self->source, error,
                         "damaged, or not saved as Excel would: the rows of its part %s cannot be "
                         "edited. The user can open it in a spreadsheet and save it.",
                         self->part);
}

/* Reads as much again as it holds, so that a long row is not scanned over and over. */
static gboolean
refill (SbRows *self, GError **error)
{
  gsize held = g_string_erase (self->buffer, 0, (gssize) self->taken)->len;
  int room = (int) MAX (held, PIECE_BYTES), length;

  self->taken = 0;
  if (self->reader == NULL || held > MAX_HELD_MB * SB_MIB)
    return fail_damaged (self, error);

  length = sb_part_reader_read (
      self->reader, g_string_set_size (self->buffer, held + room)->str + held, room, error);
  g_string_truncate (self->buffer, held + MAX (length, 0));
  if (length == 0)
    g_clear_pointer (&self->reader, sb_part_reader_free);
  return length >= 0;
}

static gboolean
take (SbRows *self, gboolean (*scan) (SbRows *, Tag *), Tag *tag, GError **error)
{
  for (;;)
    {
      *tag = (Tag){ .end = self->buffer->str + self->taken };
      if (scan (self, tag))
        return TRUE;
      if (!refill (self, error))
        return FALSE;
    }
}

static gboolean
read_tail (SbRows *self, const char *closing, GError **error)
{
  while (self->reader != NULL)
    if (!refill (self, error))
      return FALSE;

  self->tail = g_strconcat (closing, self->buffer->str + self->taken, NULL);
  return TRUE;
}

static gboolean
read_head (SbRows *self, GError **error)
{
  g_autofree char *closing = NULL;
  Tag tag;

  if (!take (self, scan_head, &tag, error))
    return FALSE;

  self->taken = tag.end - self->buffer->str;
  self->prefix = g_strndup (tag.start + 1, tag.name.start - tag.start - 1);
  self->head = g_strdup_printf ("%.*s>", (int) self->taken - 1 - tag.is_empty, self->buffer->str);
  if (g_regex_match_simple ("\\A[^>]*encoding\\s*=\\s*.(?!utf-?8|us-ascii)\\w", self->head,
                            G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return fail_damaged (self, error);

  closing = g_strdup_printf ("</%ssheetData>", self->prefix);
  return !tag.is_empty || read_tail (self, closing, error);
}

SbRows *
sb_rows_open (const SbSource *source, SbPackage *package, const char *part, const char *xml,
              GError **error)
{
  g_autoptr (SbRows) self = g_new (SbRows, 1);

  *self = (SbRows){
    .source = source,
    .part = part,
    .reader = xml == NULL ? sb_part_reader_new (package, part) : NULL,
    .buffer = g_string_new (xml),
    .row.cells = g_array_new (FALSE, FALSE, sizeof (SbRawCell)),
    .formulas = g_string_chunk_new (512),
    .scratch = g_string_new (NULL),
  };
  return read_head (self, error) ? g_steal_pointer (&self) : NULL;
}

void
sb_rows_free (SbRows *self)
{
  g_clear_pointer (&self->reader, sb_part_reader_free);
  g_string_free (self->buffer, TRUE);
  g_string_free (self->scratch, TRUE);
  g_string_chunk_free (self->formulas);
  g_array_unref (self->row.cells);
  g_free (self->head);
  g_free (self->tail);
  g_free (self->prefix);
  g_free (self);
}

static gboolean
is_in_order (const SbRawRow *row, guint previous)
{
  guint column = 0;

  for (guint i = 0; i < row->cells->len; i++)
    {
      if (g_array_index (row->cells, SbRawCell, i).column <= column)
        return FALSE;
      column = g_array_index (row->cells, SbRawCell, i).column;
    }

  return row->number > previous && row->number <= SB_SHEET_MAX_ROWS &&
         column <= SB_SHEET_MAX_COLUMNS;
}

/* A row without a number is where its first cell says, or else the next. */
static guint
find_number (const SbRawRow *row, guint previous)
{
  SbSlice number = sb_slice_get (row->attributes, "r");

  if (number.start == NULL && row->cells->len > 0)
    number = sb_slice_get (g_array_index (row->cells, SbRawCell, 0).attributes, "r");
  return number.start != NULL ? sb_slice_to_number (number) : previous + 1;
}

gboolean
sb_rows_next (SbRows *self, SbRawRow **row, GError **error)
{
  guint previous = self->last_number;
  Tag tag;

  *row = NULL;
  if (self->tail != NULL)
    return TRUE;
  if (!take (self, scan_row, &tag, error))
    return FALSE;
  if (sb_slice_is (tag.name, "sheetData"))
    return read_tail (self, "", error);

  *row = &self->row;
  self->row.number = self->last_number = find_number (*row, previous);
  self->row.xml.length = tag.end - self->row.xml.start;
  self->taken += self->row.xml.length;
  return is_in_order (*row, previous) || fail_damaged (self, error);
}

const char *
sb_rows_get_head (const SbRows *self)
{
  return self->head;
}

const char *
sb_rows_get_tail (const SbRows *self)
{
  return self->tail;
}

const char *
sb_rows_get_prefix (const SbRows *self)
{
  return self->prefix;
}
