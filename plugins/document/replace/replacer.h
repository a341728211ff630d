/* SPDX-License-Identifier: MIT */

/* The state of one call, and what differs among the three kinds of markup. */

#pragma once

#include "document/edit/rewrite.h"
#include "document/replace/keys.h"
#include "document/replace/word-fields.h"

/* In a paragraph's text, these stand for what no match crosses. XML cannot hold them. */
#define SB_OBJECT_MARK '\1'
#define SB_PARAGRAPH_MARK '\2'

/* A "place" is where a match is left as it is, as a message names it. */
#define SB_PLACE_COMMENT "a comment"
#define SB_PLACE_FIELD "a field's result, which would be computed again"
#define SB_PLACE_FIELD_CODE "a field's code"
#define SB_PLACE_RUBY "text with a reading above it"

typedef struct
{
  xmlNode *root;
  const char *place; /* NULL if it may be changed */
  gboolean is_echo;  /* it repeats another part, and so is not counted */
} SbTextPart;

typedef struct
{
  const SbSource *source;
  SbPackage *package;
  SbRewrite *rewrite;
  SbKeys *keys;
  GArray *parts; /* of SbTextPart */
  gint64 slide_height;

  /* Where the walk is. */
  const SbTextPart *part;
  SbWordFields fields;
  const SbRowList *list; /* NULL outside a repeated row */
  GHashTable *item;
  gboolean is_tracking;
  xmlNode *insertion; /* the last revision that added text */

  char *date;      /* of the revisions */
  GHashTable *ids; /* that the document has, or NULL until one is needed */
  guint last_id;
  gsize n_nodes;
  guint n_figures;     /* changes from or to text with a digit */
  GPtrArray *removed;  /* nodes, kept because copies point to their namespaces */
  GPtrArray *controls; /* Word's content controls whose content has changed, with repeats */
  GHashTable *stored;  /* nodes of the data that controls are bound to → their new text */
  GString *seen;       /* the text of all paragraphs, as it was */
  GPtrArray *remarks;  /* static strings, for the message */
} SbReplacer;

/* A node that gives some of a paragraph's text. */
typedef struct
{
  xmlNode *node;
  gsize start, end;
  const char *place;   /* NULL if it may be changed */
  xmlNode *field;      /* a Word field to lock if it is changed, or NULL */
  gboolean is_fragile; /* it must be written again if the piece before it is */
} SbPiece;

typedef struct SbDialect SbDialect;

typedef struct
{
  SbReplacer *replacer;
  const SbDialect *dialect;
  GString *text;
  GArray *pieces;
  GPtrArray *objects; /* nodes that may have paragraphs of their own */
  GString *code;      /* of its fields */
  gboolean drops_space;
} SbPieces;

typedef enum
{
  SB_EDIT_KEEP,
  SB_EDIT_DELETE,
  SB_EDIT_DELETE_MORE, /* of a match that started in an earlier piece */
  SB_EDIT_INSERT,
} SbEditKind;

/* A piece becomes a list of these. None is empty. */
typedef struct
{
  SbEditKind kind;
  const char *text;
  gsize length;
} SbEdit;

typedef enum
{
  SB_COPY_OMIT, /* the attribute, or without one the element */
  SB_COPY_NUMBER,
  SB_COPY_RENAME,
  SB_COPY_REFUSE,
} SbCopyAction;

/* What cannot be in a document twice. Names are lists with spaces between. An array of rules ends
 * with one that names nothing. */
typedef struct
{
  SbCopyAction action;
  const char *elements; /* NULL for all */
  const char *attributes;
} SbCopyRule;

/* Rows that follow each other, and are repeated together. */
typedef struct
{
  xmlNode **rows;
  guint n_rows;
  const SbRowList *list;
} SbRowBlock;

struct SbDialect
{
  const char *namespace_word; /* that its namespaces have, in every edition */
  const char *paragraphs, *table, *row, *cell;
  const char *stale_flag; /* the attribute that has a formula computed on opening, or NULL */
  const char *row_span;   /* a cell's attribute, or NULL */
  const SbCopyRule *copy_rules;

  /* Adds @node, which is in a paragraph. */
  void (*read) (SbPieces *pieces, xmlNode *node);
  void (*write) (SbReplacer *replacer, const SbPiece *piece, const GArray *edits);

  /* The rest may be NULL. */

  /* Returns: (nullable): the place that @element makes of all that is in it. */
  const char *(*get_place) (const xmlNode *element);

  /* Without row_span: how many rows a @cell of the first of @rows covers. */
  guint (*count_span) (xmlNode *const *rows, guint n_rows, const xmlNode *cell);

  gboolean (*is_formula) (xmlNode *element);

  /* Called before @block is repeated, or removed for an empty list. */
  void (*prepare_rows) (SbReplacer *replacer, const SbRowBlock *block);
};

extern const SbDialect sb_word_dialect, sb_drawing_dialect, sb_odf_dialect;

/* replacer.c */

/* Borrows @source. */
SbReplacer *sb_replacer_new (const SbSource *source);
void sb_replacer_free (SbReplacer *replacer);

void sb_replacer_remark (SbReplacer *replacer, const char *remark);

/* Counts @n_nodes more against the limit. */
gboolean sb_replacer_charge (SbReplacer *replacer, gsize n_nodes, GError **error);

/* pieces.c */

SbPieces *sb_pieces_read (SbReplacer *replacer, const SbDialect *dialect, xmlNode *paragraph);
void sb_pieces_free (SbPieces *pieces);

/* For a dialect's read().  The piece lasts until the next. */
SbPiece *sb_pieces_add (SbPieces *pieces, xmlNode *node, const char *text);
void sb_pieces_add_children (SbPieces *pieces, xmlNode *node);
void sb_pieces_add_object (SbPieces *pieces, xmlNode *node);

/* The same as sb_pieces_add_children(), for text that stays in @place. */
void sb_pieces_add_fixed (SbPieces *pieces, xmlNode *node, const char *place);

/* The text that a piece has after @edits. */
char *sb_edits_apply (const GArray *edits);

/* parts.c */

/* Loads the parts that have text, and refuses a protected document. */
gboolean sb_replacer_load_parts (SbReplacer *replacer, GError **error);

/* Fills the placeholders in the file's title, and records the other keys that the edited parts
 * still have outside their paragraphs. */
void sb_replacer_survey (SbReplacer *replacer);

/* paragraph.c */

typedef gboolean (*SbTableFunc) (SbReplacer *replacer, const SbDialect *dialect, xmlNode *table,
                                 GError **error);

/* Replaces the keys in the paragraphs under @node, and leaves each table to @edit_table. */
gboolean sb_replacer_edit_paragraphs (SbReplacer *replacer, xmlNode *node, SbTableFunc edit_table,
                                      GError **error);

/* Adds to @found the keys that could be replaced under @node, but not in its tables. */
void sb_replacer_find_keys (SbReplacer *replacer, xmlNode *node, GPtrArray *found);

/* rows.c: replaces the keys in all that is under @node, and repeats the rows that have a list's. */
gboolean sb_replacer_edit (SbReplacer *replacer, xmlNode *node, GError **error);

/* outcome.c: writes the result's data, or fails if nothing was replaced. */
gboolean sb_replacer_report (SbReplacer *replacer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbReplacer, sb_replacer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPieces, sb_pieces_free)
