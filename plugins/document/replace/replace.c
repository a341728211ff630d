/* SPDX-License-Identifier: MIT */

/* The method replaceText. */

#include "document/replace/replace.h"

#include "document/input.h"
#include "document/replace/word.h"

static const char *
get_way_out (SbFormat format)
{
  switch (format)
    {
    case SB_FORMAT_DOCX:
    case SB_FORMAT_PPTX:
    case SB_FORMAT_ODT:
    case SB_FORMAT_ODP:
      return NULL;
    case SB_FORMAT_XLSX:
      return "editWorkbook changes a workbook's cells.";
    case SB_FORMAT_PDF:
      return "fillForm fills in a PDF's form.";
    case SB_FORMAT_DOC:
    case SB_FORMAT_RTF:
    case SB_FORMAT_PPT:
      return "The user can save a copy as DOCX or PPTX.";
    default:
      return "Plain text can be changed with node:fs.";
    }
}

static gboolean
check_format (const SbReplacer *replacer, GError **error)
{
  const SbSource *source = replacer->source;
  const char *way_out = get_way_out (source->format);

  if (way_out != NULL)
    return sb_source_fail (source, error, "not a DOCX, PPTX, ODT or ODP file, but %s. %s",
                           sb_format_name (source->format), way_out);

  return !replacer->is_tracking || source->format == SB_FORMAT_DOCX ||
         sb_source_fail (source, error,
                         "not a Word file, and only there are changes tracked. Leave out "
                         "trackChanges.");
}

static gboolean
open_document (SbReplacer *replacer, GError **error)
{
  const SbSource *source = replacer->source;

  replacer->keys = sb_keys_new (sb_json_get (source->job->options, "replacements"), error);
  if (replacer->keys != NULL)
    replacer->package = sb_package_open (source, error);
  if (replacer->package != NULL)
    replacer->rewrite = sb_rewrite_new (source, replacer->package, error);

  return replacer->rewrite != NULL && sb_replacer_load_parts (replacer, error);
}

static gboolean
edit_parts (SbReplacer *replacer, GError **error)
{
  for (guint i = 0; i < replacer->parts->len; i++)
    {
      replacer->part = &g_array_index (replacer->parts, SbTextPart, i);
      replacer->fields.depth = 0;
      if (!sb_replacer_edit (replacer, replacer->part->root, error))
        return FALSE;
    }
  if (!sb_controls_settle (replacer, error))
    return FALSE;

  sb_replacer_survey (replacer);
  return TRUE;
}

gboolean
sb_method_replace_text (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_autoptr (SbReplacer) replacer = source != NULL ? sb_replacer_new (source) : NULL;

  return replacer != NULL && check_format (replacer, error) && open_document (replacer, error) &&
         edit_parts (replacer, error) && sb_replacer_report (replacer, error) &&
         sb_rewrite_save (replacer->rewrite, error);
}
