/* SPDX-License-Identifier: MIT */

/* A chart as its title, its other texts and a table of its figures. */

#pragma once

#include "document/model/tree.h"
#include "document/office/node.h"
#include "document/table/sheet.h"

#define SB_CHART_MAY_BE_STALE "The figures of charts are as saved, and may be stale."

/* Adds an SB_NOTE_CHART to @parent. @part is the target of a relation of the type "chart" or
 * "chartEx". What is left out is reported at @page, which may be 0. */
gboolean sb_chart_read (SbDocument *document, SbPackage *package, const char *part, SbBlock *parent,
                        guint page, GError **error);

/* The same for a chart of the workbook @book. A series without saved figures has those of its
 * cells. */
gboolean sb_chart_read_in_book (SbDocument *document, SbPackage *package, const char *part,
                                const SbBook *book, SbBlock *parent, guint page, GError **error);

/* The same for the <chart:chart> of an ODF object. */
gboolean sb_chart_read_odf (SbDocument *document, const SbNode *chart, SbBlock *parent, guint page,
                            GError **error);
