/* SPDX-License-Identifier: MIT */

/* What the parts of the ODS reader share. */

#pragma once

#include "document/office/node.h"
#include "document/table/runs.h"
#include "document/table/sheet.h"

/* A few bytes can ask for any number of spaces. Text stops soon after this many bytes. */
#define SB_ODS_MAX_TEXT_BYTES (16 << 20)

typedef struct
{
  guint sets;  /* the SbStyle that it decides, on or off */
  guint style; /* those that are on */
  gboolean is_hidden;
  const char *master_page;
} SbOdsStyle;

typedef struct
{
  SbBook *book;
  SbSheet *sheet;
  GHashTable *styles; /* name → SbOdsStyle */
  SbRuns *runs;
  guint row, column; /* where extras go */
  gboolean is_in_margin, has_field;
} SbOds;

/* Takes a <style:style>. Its parent must come before it. */
void sb_ods_add_style (SbOds *ods, const SbNode *node);

/* @name may be NULL. One that is unknown gives a style that decides nothing. */
const SbOdsStyle *sb_ods_get_style (const SbOds *ods, const char *name);

/* Fills the runs with the paragraphs of @node, which is in the style @base. Returns how many. */
guint sb_ods_read_paragraphs (SbOds *ods, const SbNode *node, guint base);

/* Adds the comments, links and drawings at any depth below @node to the sheet. */
void sb_ods_read_extras (SbOds *ods, const SbNode *node);

/* Adds the headers and footers of a <style:master-page> to the sheet. */
void sb_ods_read_margins (SbOds *ods, const SbNode *page);

guint sb_ods_get_repeats (const SbNode *node, const char *name);
