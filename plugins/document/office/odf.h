/* SPDX-License-Identifier: MIT */

/* What the parts of the ODT and ODP reader share. */

#pragma once

#include "document/office/story.h"

/* A flow's state. */
typedef struct
{
  gboolean has_slides;
  gboolean is_in_title;
  gboolean needs_label; /* the next paragraph, which starts an item */
  GHashTable *paragraph_styles, *text_styles;
  GHashTable *fonts;    /* the symbol fonts, by the name that styles use */
  GHashTable *lists;    /* by the name of their style */
  GHashTable *controls; /* what each shows, by its id */
} SbOdf;

/* No style can have this name. */
#define SB_ODF_OUTLINE " outline"

/* The definitions of styles, fonts and lists. */
extern const SbElement sb_odf_style_elements[];

/* Frames and form fields. */
extern const SbElement sb_odf_frame_elements[];

/* A level from 0, where the file counts from 1. */
guint sb_odf_get_level (const SbNode *node, const char *attribute);

/* Whether @node is in the namespace with @name, such as ":text:". */
static inline gboolean
sb_odf_is_in (const SbNode *node, const char *name)
{
  return strstr (node->space, name) != NULL;
}

/* Reads the shapes of a slide, or of its notes, in reading order. It leaves out the notes and
 * comments. */
SbElementReader sb_odf_read_slide;
