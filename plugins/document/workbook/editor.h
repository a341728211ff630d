/* SPDX-License-Identifier: MIT */

/* What the steps of an edit share. edit.c has their order. Rows and columns count from 1. */

#pragma once

#include "document/edit/rewrite.h"
#include "document/table/formats.h"
#include "document/workbook/rows.h"

typedef struct SbEditor SbEditor;
typedef struct SbBookStyles SbBookStyles;

/* A sheet of any kind. */
typedef struct
{
  SbEditor *editor;
  const char *name, *part;
  gboolean has_cells, is_hidden;
  const char *xml; /* of a new sheet, without rows */
  GPtrArray *relations;

  GArray *edits;      /* SbEdit */
  GPtrArray *growths; /* those of the editor that add rows here */

  xmlDoc *frame; /* all but the rows. See sb_tab_load_frame() */
  gboolean is_frame_changed, are_rows_changed;

  GPtrArray *marks; /* marks.c */
  GArray *runs;     /* stale.c */
} SbTab;

typedef struct
{
  guint row, column;
  SbValue value;
  gboolean is_appended, is_heading;
} SbEdit;

/* What Excel calls a table. */
typedef struct
{
  SbTab *tab;
  xmlNode *root;
  const char *name;
  GPtrArray *columns; /* the names */
} SbListObject;

typedef struct
{
  SbTab *tab;
  xmlNode *location;
  xmlNode *cache; /* the root of its definition, or NULL */
} SbPivot;

/* Rows that are appended to a list. The rows are those of the sheet as it was. */
typedef struct
{
  SbTab *tab;
  const SbListObject *table; /* or NULL */
  guint left, right;
  guint header;        /* the row of its headings */
  guint first;         /* where the data starts */
  guint last;          /* where it ends, which is above @first if there is none */
  guint end;           /* the last row that can be filled without moving anything */
  guint first_figures; /* the first row of the data that has a number, or else @first */
  guint total;         /* the row of its totals, or 0 */
  guint count;
  guint n_inserted;    /* after @end */
  GHashTable *columns; /* a heading → its column, or 0 if two have it */
} SbGrowth;

struct SbEditor
{
  const SbSource *source;
  SbPackage *package;
  SbRewrite *rewrite;
  const char *part; /* the workbook's */
  xmlNode *root;
  GPtrArray *relations;
  gboolean is_1904;

  GPtrArray *tabs;
  GHashTable *tabs_by_name;
  GPtrArray *tables, *pivots, *growths;
  GPtrArray *charts; /* their roots */
  SbBookStyles *styles;
  guint spill_metadata;

  gboolean has_growths, has_insertions;
  gboolean has_other_formulas; /* cells have got or lost one, or have moved */
  gboolean needs_calculation;
  GHashTable *stale_names, *range_names;

  GStringChunk *strings;
  GString *notes;
  GHashTable *noted;
};

/* structure.c */

SbEditor *sb_editor_new (const SbSource *source, GError **error);
void sb_editor_free (SbEditor *editor);

/* editor.c */

/* Takes @text, and keeps it until the edit is over. */
const char *sb_editor_keep (SbEditor *editor, char *text);

/* Adds a sentence to the result's message, once for each @format, and then says if there are more.
 */
void sb_editor_note (SbEditor *editor, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Returns: (transfer none): a sheet that @editor frees. */
SbTab *sb_editor_add_tab (SbEditor *editor, const char *name, const char *part);
void sb_tab_free (SbTab *tab);

/* These ignore letter case, as Excel does, and may return NULL. */
SbTab *sb_editor_find_tab (const SbEditor *editor, const char *name);
SbListObject *sb_editor_find_table (const SbEditor *editor, const char *name);

/* A sheet with cells, or a failure that lists them. NULL stands for the only visible one. */
SbTab *sb_editor_need_tab (const SbEditor *editor, const char *name, GError **error);

xmlNode *sb_editor_get_first_name (const SbEditor *editor);

/* Returns: (transfer none): the root of the sheet, whose sheetData has only SB_ROWS_MARK. */
#define SB_ROWS_MARK "<?sunaba-rows?>"
xmlNode *sb_tab_load_frame (SbTab *tab, GError **error);
SbRows *sb_tab_open_rows (const SbTab *tab, GError **error);

/* Such as "Sales!B2". It lasts until the edit is over. */
const char *sb_tab_name_area (const SbTab *tab, SbArea area);
const char *sb_tab_name_cell (const SbTab *tab, guint row, guint column);

/* The attribute "ref", or zeros. */
SbArea sb_get_ref (const xmlNode *node);
void sb_set_ref (xmlNode *node, SbArea area);

/* Without its header and its totals. */
SbArea sb_table_get_body (const SbListObject *table);

/* parts.c: the package's lists of its parts. */

/* Lists a new part of the workbook, of a @type such as "worksheet". Returns: the relation's id. */
const char *sb_editor_list_part (SbEditor *editor, const char *part, const char *type,
                                 GError **error);
gboolean sb_editor_remove_part (SbEditor *editor, const char *part, GError **error);

/* A name that no part has, from one such as "worksheets/sheet" and a number from @number on. */
const char *sb_editor_name_part (SbEditor *editor, const char *stem, guint number);

/* Returns: (transfer none): the root of the workbook's part of @type. If there is none, it is made
 * with the root @name around @content. */
xmlNode *sb_editor_load_or_add (SbEditor *editor, const char *type, const char *name,
                                const char *content, GError **error);

/* values.c */

/* Reads @json into the value of @edit. A formula may name the columns of @table alone. */
gboolean sb_edit_read_value (SbEdit *edit, const SbTab *tab, const SbListObject *table, SbJson json,
                             GError **error);

/* The room that it needs, in widths of a digit. */
guint sb_value_measure (const SbValue *value);

/* formulas.c */

/* Finds the cells of Sales[Amount]. For Sales[@Amount], they are those of every row. */
const SbListObject *sb_editor_resolve_columns (const SbEditor *editor, const SbLexeme *lexeme,
                                               SbArea *area, gboolean *is_this_row);

/* Refuses a formula with a sheet, a table or a column that is not there. */
gboolean sb_editor_check_formula (const SbEditor *editor, const char *formula, GError **error);

/* Returns: (transfer none): those that sb_formula_needs_array() takes. */
GHashTable *sb_editor_get_range_names (SbEditor *editor);

/* Sets editor->spill_metadata. */
gboolean sb_editor_allow_spills (SbEditor *editor, GError **error);

/* cells.c, append.c and new-sheets.c: each reads its option. */

gboolean sb_editor_read_cells (SbEditor *editor, SbJson cells, GError **error);
gboolean sb_editor_append_rows (SbEditor *editor, SbJson lists, GError **error);
gboolean sb_editor_add_sheets (SbEditor *editor, SbJson sheets, GError **error);

/* Makes room in a column that has the default width. The unit is the width of a digit. */
void sb_tab_widen_column (SbTab *tab, guint column, guint width);

/* growth.c */

/* Makes edits of @rows, and tells where they land in the result's open list. */
gboolean sb_growth_add_rows (SbGrowth *growth, SbJson rows, GError **error);
SbGrowth *sb_growth_new (SbTab *tab);
void sb_growth_free (SbGrowth *growth);

/* list.c */

/* Finds the list's columns, rows and headings. @corner is a cell of its header, or zeros. */
gboolean sb_growth_find_list (SbGrowth *growth, SbArea corner, GError **error);

/* move.c: where things are once the rows are appended. */

typedef enum
{
  SB_HOLDER_CELL,   /* a cell's formula, or any other that stands alone */
  SB_HOLDER_RULE,   /* a formula that is filled over a range, as a validation's */
  SB_HOLDER_NAME,   /* its relative references count from wherever it is used */
  SB_HOLDER_SERIES, /* a chart's figures */
  SB_HOLDER_FORMAT, /* the cells that something applies to, which new rows inherit */
  SB_HOLDER_PLACE,  /* cells that only move */
} SbHolderKind;

typedef struct
{
  SbEditor *editor;
  SbHolderKind kind;
  const SbTab *tab; /* of references that name no sheet */
  guint row, column;
  const char *above; /* the formula of the cell above, or NULL */
} SbHolder;

guint sb_tab_move_row (const SbTab *tab, guint row);
SbArea sb_tab_move_area (const SbTab *tab, SbArea area);
char *sb_holder_move (const SbHolder *holder, const char *formula);

/* Where the new rows are. */
SbArea sb_growth_get_area (const SbGrowth *growth);

/* @formula, so many @rows further down. What is the same in the formula @above it stays. */
char *sb_growth_fill_formula (const SbGrowth *growth, const char *formula, const char *above,
                              guint rows);

/* move-parts.c */

/* The "row" or "col" of a drawing's corner. These count from 0. */
guint sb_corner_get (const xmlNode *corner, const char *name);

gboolean sb_editor_move_parts (SbEditor *editor, GError **error);

/* guards.c */

/* Sorts the edits, and refuses those that the sheet does not allow. */
gboolean sb_tab_check_edits (SbTab *tab, GError **error);

gboolean sb_tab_has_edit (const SbTab *tab, guint row, guint column);
gboolean sb_tab_is_protected (const SbTab *tab);
gboolean sb_tab_fail_protected (const SbTab *tab, SbArea area, GError **error);

/* Refuses to change a part of the array formula in @cell. */
gboolean sb_tab_check_array (const SbTab *tab, const SbRawCell *cell, guint row, GError **error);

/* Refuses to insert rows through the middle of @what. */
gboolean sb_tab_check_unsplit (const SbTab *tab, SbArea area, const char *what, GError **error);

/* Refuses to append rows to another list if they would run into @table, or split it. */
gboolean sb_table_check_room (const SbListObject *table, GError **error);

/* styles.c */

typedef enum
{
  SB_SHOWS_ANYTHING,
  SB_SHOWS_NUMBER,
  SB_SHOWS_DATE,
} SbShows;

SbBookStyles *sb_book_styles_new (SbEditor *editor);
void sb_book_styles_free (SbBookStyles *styles);

/* The others need this first. */
gboolean sb_book_styles_load (SbBookStyles *styles, GError **error);
SbShows sb_book_styles_get_shows (SbBookStyles *styles, guint style);
gboolean sb_book_styles_is_locked (const SbBookStyles *styles, guint style);

/* These change *@style to one that is the same in all else. */
gboolean sb_book_styles_set_format (SbBookStyles *styles, guint *style, const char *code,
                                    GError **error);
gboolean sb_book_styles_embolden (SbBookStyles *styles, guint *style, GError **error);

/* draft.c and draft-rows.c: a sheet's rows as they are after the edit, but for stale values. */

typedef struct SbDraft SbDraft;

SbDraft *sb_draft_open (SbTab *tab, GError **error);
void sb_draft_free (SbDraft *draft);
const SbRows *sb_draft_get_rows (const SbDraft *draft);

/* As sb_rows_next(). Each cell of a shared formula has its own text. */
gboolean sb_draft_next (SbDraft *draft, SbRawRow **row, GError **error);

/* marks.c: the cells that may have another value than before. */

/* Returns: whether any of them is new. */
gboolean sb_tab_mark (SbTab *tab, SbArea area);
gboolean sb_tab_is_marked (const SbTab *tab, SbArea area);

/* Gives @each the marked pieces of @area's columns, while it returns TRUE. It must not mark. */
typedef gboolean SbMarkFunc (guint top, guint bottom, gpointer user_data);
gboolean sb_tab_visit_marks (const SbTab *tab, SbArea area, SbMarkFunc *each, gpointer user_data);

/* stale.c: which saved values may depend on a change. */

/* Goes through the draft, for its changes and its formulas. Sets @extent to where it has cells. */
gboolean sb_tab_survey (SbTab *tab, SbArea *extent, GError **error);
void sb_editor_spread_marks (SbEditor *editor);

/* For a formula that is on no sheet. */
gboolean sb_editor_is_stale (SbEditor *editor, const char *formula);

/* caches.c */

/* Marks what depends on the changes, and deals with the copies in charts and pivot tables. */
void sb_editor_outdate (SbEditor *editor);
gboolean sb_editor_ask_for_calculation (SbEditor *editor, GError **error);

/* save.c */

gboolean sb_editor_save (SbEditor *editor, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbEditor, sb_editor_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbDraft, sb_draft_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbGrowth, sb_growth_free)
