/* SPDX-License-Identifier: MIT */

/* A scanned page, and what makes it easier for OCR. */

#pragma once

#include "document/layout/print.h"

#include <cairo.h>
#include <gdk-pixbuf/gdk-pixbuf.h>

typedef struct
{
  guint8 *pixels; /* grey, row by row */
  int width, height;
  guint8 paper; /* the usual shade */
} SbScan;

/* @flat has no alpha. */
SbScan *sb_scan_new (GdkPixbuf *flat);
SbScan *sb_scan_copy (const SbScan *scan);
void sb_scan_free (SbScan *scan);

/* The median shade in @area. */
guint8 sb_scan_measure_shade (const SbScan *scan, SbArea area);

/* Undoes a tilt of a few degrees. Returns the way back, from its new pixels to the old. */
cairo_matrix_t sb_scan_straighten (SbScan *scan);

/* Erases rules and shading, which OCR takes for letters, and adds them to @print, in pixels. */
void sb_scan_lift_rules (SbScan *scan, SbPrint *print);

/* Shading counts too. */
static inline gboolean
sb_scan_is_ink (const SbScan *scan, gsize index)
{
  return scan->pixels[index] * 100 < scan->paper * 82;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbScan, sb_scan_free)
