/* SPDX-License-Identifier: MIT */

#include "document/replace/word-fields.h"

#include "document/replace/nodes.h"

/* Their result is typed, or repeats text that is replaced as well. */
#define LASTING "HYPERLINK FORMTEXT TOC REF STYLEREF"

static SbWordField *
get_innermost (SbWordFields *fields)
{
  return fields->depth > 0 && fields->depth <= SB_MAX_FIELD_DEPTH ? &fields->open[fields->depth - 1]
                                                                  : NULL;
}

void
sb_word_fields_begin (SbWordFields *fields, xmlNode *start)
{
  if (fields->depth++ < SB_MAX_FIELD_DEPTH)
    fields->open[fields->depth - 1] = (SbWordField){ start };
}

void
sb_word_fields_add_code (SbWordFields *fields, const char *code)
{
  SbWordField *field = get_innermost (fields);

  for (const char *p = code; field != NULL && !field->is_named && *p != '\0'; p++)
    if (g_ascii_isspace (*p))
      field->is_named = field->name[0] != '\0';
    else
      g_strlcat (field->name, (char[]){ g_ascii_toupper (*p), '\0' }, sizeof field->name);
}

void
sb_word_fields_separate (SbWordFields *fields)
{
  SbWordField *field = get_innermost (fields);

  if (field != NULL)
    field->has_result = TRUE;
}

gboolean
sb_word_fields_end (SbWordFields *fields)
{
  const SbWordField *field = get_innermost (fields);

  fields->depth -= fields->depth > 0;
  return field != NULL && field->has_result;
}

gboolean
sb_word_fields_is_in_code (const SbWordFields *fields)
{
  for (guint i = 0; i < MIN (fields->depth, SB_MAX_FIELD_DEPTH); i++)
    if (!fields->open[i].has_result)
      return TRUE;

  return FALSE;
}

gboolean
sb_word_fields_keep_text (const SbWordFields *fields, xmlNode **to_lock)
{
  for (guint i = 0; i < MIN (fields->depth, SB_MAX_FIELD_DEPTH); i++)
    {
      const SbWordField *field = &fields->open[i];

      if (g_str_equal (field->name, "MERGEFIELD"))
        *to_lock = field->start;
      else if (!sb_dom_get_flag (field->start, "fldLock", FALSE) &&
               !sb_names_have (LASTING, BAD_CAST field->name))
        return FALSE;
    }
  return fields->depth <= SB_MAX_FIELD_DEPTH;
}
