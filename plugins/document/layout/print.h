/* SPDX-License-Identifier: MIT */

/* What is printed on a page, before anything is known of its meaning: words and rules. A PDF and a
 * scan both come down to this. Lengths are in points, and y grows downwards. */

#pragma once

#include "document/model/tree.h"

typedef struct
{
  float left, top, right, bottom;
} SbArea;

typedef struct SbPrintedTable SbPrintedTable;

/* Characters of one style, as they stand from left to right. Its area is as high as its font. */
typedef struct
{
  SbArea area;
  const char *text;
  const char *link; /* as the file has it */
  guint style;
  guint has_space : 1;   /* after it, however narrow */
  guint is_turned : 1;   /* a whole line that runs another way than the page */
  guint is_logical : 1;  /* its text is in the order of reading, even if that is from the right */
  SbPrintedTable *table; /* it has no text, and keeps the place of a ruled table */
} SbWord;

/* A straight line at one y, or at one x. */
typedef struct
{
  float at, from, to;
} SbRule;

/* An area that gives a style or a link to the characters in it. */
typedef struct
{
  SbArea area;
  guint style;
  const char *link;
} SbZone;

typedef struct
{
  const char *author, *text;
} SbComment;

typedef struct
{
  GArray *words;
  GArray *across, *down; /* SbRule */
  GArray *curves;        /* the SbArea of each slanted or curved stroke, which betray a chart */
  GArray *dots;          /* an SbRule across each small shape that may be a bullet */
  GArray *zones;
  GArray *comments;
  GPtrArray *omitted; /* static strings for sb_report_omit() */
  GStringChunk *strings;
  guint n_characters, n_unmapped, n_pictures;
  gboolean is_right_to_left;
  gboolean is_recognized; /* its words are from OCR, now or by ocrPdf */
  gboolean is_partial;    /* ocrPdf left out the many that were unsure */
  float slant;            /* see sb_scan_notes_straighten() */
} SbPrint;

SbPrint *sb_print_new (void);
void sb_print_free (SbPrint *print);

/* Returns: the word, which is valid until the next is added. */
SbWord *sb_print_add_word (SbPrint *print, SbArea area, const char *text, gssize length);

/* Whether OCR is unsure of any word. */
gboolean sb_print_has_doubts (const SbPrint *print);

/* Adds the middle of @area, along its longer side. */
void sb_print_add_rule (SbPrint *print, SbArea area);

/* Turns all of it back by @turns quarters, so that text that ran that way runs to the right. */
void sb_print_turn (SbPrint *print, int turns);
SbArea sb_area_turn (SbArea area, int turns);

/* Of its words and rules. */
void sb_print_scale (SbPrint *print, float factor);

/* Joins the rules that continue each other, and sorts them by `at`, as the look-ups need. */
void sb_print_join_rules (SbPrint *print);

/* The index of the first rule at or beyond @at. */
guint sb_rules_seek (const GArray *rules, float at);

/* Returns: (nullable): the first rule between @low and @high that passes @point. */
const SbRule *sb_rules_find (const GArray *rules, float low, float high, float point);

static inline float
sb_area_width (SbArea area)
{
  return area.right - area.left;
}

static inline float
sb_area_height (SbArea area)
{
  return area.bottom - area.top;
}

static inline float
sb_area_x (SbArea area)
{
  return (area.left + area.right) / 2;
}

static inline float
sb_area_y (SbArea area)
{
  return (area.top + area.bottom) / 2;
}

static inline SbArea
sb_area_unite (SbArea a, SbArea b)
{
  return (SbArea){ MIN (a.left, b.left), MIN (a.top, b.top), MAX (a.right, b.right),
                   MAX (a.bottom, b.bottom) };
}

/* Whether the middle of @inner is in @outer. */
static inline gboolean
sb_area_holds (SbArea outer, SbArea inner)
{
  return sb_area_x (inner) >= outer.left && sb_area_x (inner) <= outer.right &&
         sb_area_y (inner) >= outer.top && sb_area_y (inner) <= outer.bottom;
}

/* For sorting. */
static inline int
sb_order (float a, float b)
{
  return (a > b) - (a < b);
}

int sb_compare_floats (gconstpointer a, gconstpointer b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPrint, sb_print_free)
