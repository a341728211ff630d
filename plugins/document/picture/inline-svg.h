/* SPDX-License-Identifier: MIT */

/* An <svg> in a web page, as a file of its own. */

#pragma once

#include <gumbo.h>

#include "document/model/report.h"

/* What a drawing may use of the page around it. */
typedef struct
{
  GHashTable *shapes; /* by its id, a GumboNode inside any <svg> */
  GString *styles;
  SbReport *report;

  /* Returns: (nullable): a data: URI for the picture at @url. */
  char *(*embed) (const char *url, gpointer user_data);
  gpointer user_data;
} SbSvgContext;

/* Fills in the shapes and the styles under @node. */
void sb_svg_context_gather (SbSvgContext *context, const GumboNode *node);

/* FALSE for one that only holds shapes for others to use. */
gboolean sb_svg_draws (const GumboNode *svg);

/* The size is that on the page, in pixels. A side of 0 follows from the other, or from the viewBox.
 */
GString *sb_svg_write (const SbSvgContext *context, const GumboNode *svg, double width,
                       double height);
