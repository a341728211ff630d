/* SPDX-License-Identifier: MIT */

/* A PDF is set as a stream of strips, each as wide as the text and never cut: a line, or a slice of
 * a table's row. Only those that must stay together are in memory. Lengths are in points. */

#pragma once

#include <pango/pangocairo.h>

#include "document/model/tree.h"

#define SB_INK 0x1f2328
#define SB_INK_MUTED 0x555d66
#define SB_INK_LINK 0x0b57b0
#define SB_INK_RULE 0xc9ced6
#define SB_INK_TINT 0xf1f3f5

#define SB_BODY_SIZE 10.5
#define SB_HAIRLINE 0.6

typedef enum
{
  SB_MARK_FILL,
  SB_MARK_LINE, /* y is its baseline */
  SB_MARK_PICTURE,
  SB_MARK_LINK,
  SB_MARK_ANCHOR,
} SbMarkKind;

typedef struct
{
  SbMarkKind kind;
  double x, y, width, height;
  guint32 color;
  gconstpointer subject; /* a PangoLayoutLine, an SbPicture, a link or an SbBlock */
  PangoLayout *layout;   /* owned; keeps a line alive */
} SbMark;

typedef struct
{
  double gap; /* above it, except at the top of a page */
  double height;
  gboolean keeps; /* on one page with the next */
  GArray *marks;
  GPtrArray *header; /* strips that go first if this one starts a page */
} SbStrip;

typedef struct
{
  double size, leading;
  guint32 color;
  gboolean is_bold, is_monospace;
} SbFace;

typedef struct
{
  const SbDocument *document;
  PangoContext *context;
  char *sans, *monospace;
  double max_figure_height;
  gunichar missing; /* the first character that no font has */
} SbSetter;

/* Takes @strip. */
typedef void (*SbStripFunc) (SbStrip *strip, gpointer user_data);

/* pdf-lines.c */
void sb_setter_init (SbSetter *setter, const SbDocument *document, double page_height);
void sb_setter_clear (SbSetter *setter);
void sb_setter_break_lines (SbSetter *setter, const SbBlock *block, const SbFace *face,
                            double width, SbStripFunc each, gpointer user_data);

/* The width of @block's longest line or, if @is_wrapped, of its longest word. */
double sb_setter_measure (SbSetter *setter, const SbBlock *block, const SbFace *face,
                          gboolean is_wrapped);

/* One line, at the origin. */
SbMark sb_setter_label (SbSetter *setter, const char *text, const SbFace *face);

/* pdf-table.c. Fails if the columns cannot fit. */
gboolean sb_setter_set_table (SbSetter *setter, const SbBlock *table, double width,
                              SbStripFunc each, gpointer user_data);

/* pdf-marks.c */
SbStrip *sb_strip_new (double height);
void sb_strip_unref (gpointer strip);
void sb_strip_add (SbStrip *strip, SbMark mark);
void sb_strip_shift (SbStrip *strip, double x, double y);

/* Goes beneath what is there. */
void sb_strip_fill (SbStrip *strip, double x, double y, double width, double height, guint32 color);

void sb_draw_picture (cairo_t *cairo, const SbMark *mark);
void sb_draw_line (cairo_t *cairo, const SbMark *mark);

/* pdf-pages.c */
typedef struct SbPager SbPager;

SbPager *sb_pager_new (SbSetter *setter, const SbPaper *paper);
void sb_pager_add (SbPager *pager, SbStrip *strip);
void sb_pager_break (SbPager *pager);

/* Frees @pager. */
cairo_status_t sb_pager_finish (SbPager *pager);
