/* SPDX-License-Identifier: MIT */

/* What the files that write a DOCX share. */

#pragma once

#include <libxml/xmlwriter.h>

#include "document/model/tree.h"

#define SB_DOCX_TWIPS_PER_POINT 20
#define SB_DOCX_INDENT_TWIPS 420
#define SB_DOCX_LEVELS 9

/* An entry of numbering.xml. Each list has its own, so that it starts anew. */
typedef struct
{
  const SbBlock *list;
  int level;
  int indent_twips;
  int start;
} SbDocxList;

typedef struct
{
  const SbDocument *document;
  const SbPaper *paper;
  xmlTextWriter *xml; /* the part being written */
  GPtrArray *links;   /* the relation "linkN" is at N */
  GArray *lists;      /* the numbering N is at N - 1 */
  guint n_drawings;
} SbDocx;

/* These take pairs of an attribute's name and value. */
void sb_docx_open (SbDocx *docx, const char *name, ...) G_GNUC_NULL_TERMINATED;
void sb_docx_add (SbDocx *docx, const char *name, ...) G_GNUC_NULL_TERMINATED;
void sb_docx_close (SbDocx *docx, guint count);

/* The digits last until the end of the enclosing block. */
#define SB_DIGITS(number) sb_docx_format_number ((char[24]){ 0 }, (gint64) (number))
const char *sb_docx_format_number (char buffer[24], gint64 number);

void sb_docx_write_body (SbDocx *docx);
