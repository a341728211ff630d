/* SPDX-License-Identifier: MIT */

/* A sheet's XML, one row at a time. A row that does not change is written as the bytes that were
 * read, which an XML parser does not give. Rows and columns count from 1. */

#pragma once

#include "document/package.h"
#include "document/table/excel.h"
#include "document/table/formula-text.h"

typedef enum
{
  SB_VALUE_EMPTY,
  SB_VALUE_TEXT,
  SB_VALUE_NUMBER,
  SB_VALUE_BOOLEAN,
  SB_VALUE_FORMULA,
  SB_VALUE_DATE,
} SbValueKind;

typedef struct
{
  SbValueKind kind;
  double number;
  const char *text; /* a formula's too, as it is stored */
  SbDateKind date_kind;
  gboolean is_array;  /* of a formula */
  const char *format; /* the number format that the call gives, or NULL */
} SbValue;

/* Some of the XML that was read. */
typedef struct
{
  const char *start;
  gsize length;
} SbSlice;

typedef enum
{
  SB_FORMULA_NONE,
  SB_FORMULA_PLAIN,
  SB_FORMULA_SHARED,
  SB_FORMULA_ARRAY,
  SB_FORMULA_DATA_TABLE,
} SbFormulaKind;

typedef struct
{
  guint column, style;
  guint metadata; /* "cm", which makes an array formula one that spills */
  SbSlice xml;    /* empty if the cell has changed, or has no address */
  SbSlice attributes, formula_attributes;
  SbSlice content; /* what follows the formula */
  gboolean has_value, is_number;

  SbFormulaKind kind;
  const char *formula; /* empty in the file for all of a shared formula's cells but one */
  guint group;         /* of a shared formula */
  SbArea area;         /* what the formula fills, or zeros */
  SbArea inputs[2];    /* of a data table */

  const SbValue *value; /* replaces the content */
  gboolean is_changed;  /* it may now have another value */
} SbRawCell;

typedef struct
{
  guint number;
  SbSlice xml; /* empty if the row has changed */
  SbSlice attributes;
  SbSlice extension; /* what follows the cells */
  GArray *cells;
  gboolean is_revealed;
} SbRawRow;

/* rows-read.c */

typedef struct SbRows SbRows;

/* Reads @part up to its first row; or @xml in its place, if that is not NULL. */
SbRows *sb_rows_open (const SbSource *source, SbPackage *package, const char *part, const char *xml,
                      GError **error);
void sb_rows_free (SbRows *rows);

/* *@row lasts until the next call, and is NULL after the last. */
gboolean sb_rows_next (SbRows *rows, SbRawRow **row, GError **error);

/* What is before the first row, and what is after the last, once that has been read. */
const char *sb_rows_get_head (const SbRows *rows);
const char *sb_rows_get_tail (const SbRows *rows);

/* What the names of elements start with, such as "x:" or "". */
const char *sb_rows_get_prefix (const SbRows *rows);

/* Takes the first attribute off @attributes. */
gboolean sb_slice_next_attribute (SbSlice *attributes, SbSlice *name, SbSlice *value);

/* Returns: an attribute's value, whose start is NULL if it is not there. */
SbSlice sb_slice_get (SbSlice attributes, const char *name);
guint sb_slice_to_number (SbSlice slice);

static inline gboolean
sb_slice_is (SbSlice slice, const char *text)
{
  return slice.length == strlen (text) && memcmp (slice.start, text, slice.length) == 0;
}

static inline gboolean
sb_slice_is_true (SbSlice slice)
{
  return sb_slice_is (slice, "1") || sb_slice_is (slice, "true");
}

/* rows-write.c */

void sb_raw_row_write (const SbRawRow *row, const char *prefix, GString *out);

/* Says that @cell must be written anew. */
void sb_raw_cell_touch (SbRawCell *cell, SbRawRow *row);

/* Takes the value from @cell, and leaves its formula. */
void sb_raw_cell_drop_value (SbRawCell *cell, SbRawRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbRows, sb_rows_free)
