/* SPDX-License-Identifier: MIT */

/* Follows Word's fields through a story, to tell whether text that is changed would last. */

#pragma once

#include <glib.h>
#include <libxml/tree.h>

#define SB_MAX_FIELD_DEPTH 8

typedef struct
{
  xmlNode *start;
  char name[16]; /* the first word of its code, in upper case */
  gboolean is_named;
  gboolean has_result;
} SbWordField;

/* The open fields. It can be copied, to come back to a place. */
typedef struct
{
  SbWordField open[SB_MAX_FIELD_DEPTH];
  guint depth;
} SbWordFields;

void sb_word_fields_begin (SbWordFields *fields, xmlNode *start);
void sb_word_fields_add_code (SbWordFields *fields, const char *code);
void sb_word_fields_separate (SbWordFields *fields);

/* Returns whether the field had a result. One without may draw something, such as a tick box. */
gboolean sb_word_fields_end (SbWordFields *fields);

gboolean sb_word_fields_is_in_code (const SbWordFields *fields);

/* Whether a change of the present text outlasts an update of the fields, once *@to_lock is locked
 * if that is set. */
gboolean sb_word_fields_keep_text (const SbWordFields *fields, xmlNode **to_lock);
