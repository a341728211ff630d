/* SPDX-License-Identifier: MIT */

/* The method replaceText. */

#include "document/replace/replace.h"

#include "document/input.h"
#include "document/replace/word.h"

/* Each takes some 220 bytes, with its share of the rest. */
#define MAX_MILLION_NODES 3

void
sb_replacer_remark (SbReplacer *replacer, const char *remark)
{
  if (!g_ptr_array_find (replacer->remarks, remark, NULL))
    g_ptr_array_add (replacer->remarks, (gpointer) remark);
}

gboolean
sb_replacer_charge (SbReplacer *replacer, gsize n_nodes, GError **error)
{
  replacer->n_nodes += n_nodes;
  return replacer->n_nodes <= (gsize) MAX_MILLION_NODES * 1000 * 1000 ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "With its replacements, %s has over %d million XML nodes, which is too large to "
                  "edit. Make several smaller documents.",
                  replacer->source->path, MAX_MILLION_NODES);
}

static SbReplacer *
replacer_new (const SbSource *source)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  SbReplacer *replacer = g_new (SbReplacer, 1);

  *replacer = (SbReplacer){
    .source = source,
    .parts = g_array_new (FALSE, FALSE, sizeof (SbTextPart)),
    .slide_height = G_MAXINT64,
    .is_tracking = sb_option_is_true (source->job->options, "trackChanges"),
    .date = g_date_time_format (now, "%Y-%m-%dT%H:%M:%SZ"),
    .removed = g_ptr_array_new_with_free_func ((GDestroyNotify) xmlFreeNode),
    .controls = g_ptr_array_new (),
    .stored = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .seen = g_string_new (NULL),
    .remarks = g_ptr_array_new (),
  };
  return replacer;
}

static void
replacer_free (SbReplacer *replacer)
{
  /* Nodes go before the trees that hold their names. */
  g_ptr_array_unref (replacer->removed);
  g_clear_pointer (&replacer->rewrite, sb_rewrite_free);
  g_clear_pointer (&replacer->package, sb_package_free);
  g_clear_pointer (&replacer->keys, sb_keys_free);
  g_clear_pointer (&replacer->ids, g_hash_table_unref);
  g_array_unref (replacer->parts);
  g_ptr_array_unref (replacer->controls);
  g_hash_table_unref (replacer->stored);
  g_ptr_array_unref (replacer->remarks);
  g_string_free (replacer->seen, TRUE);
  g_free (replacer->date);
  g_free (replacer);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbReplacer, replacer_free)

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
  g_autoptr (SbReplacer) replacer = source != NULL ? replacer_new (source) : NULL;

  return replacer != NULL && check_format (replacer, error) && open_document (replacer, error) &&
         edit_parts (replacer, error) && sb_replacer_report (replacer, error) &&
         sb_rewrite_save (replacer->rewrite, error);
}
