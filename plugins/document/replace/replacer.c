/* SPDX-License-Identifier: MIT */

#include "document/replace/replacer.h"

/* Each takes some 220 bytes, with its share of the rest. */
#define MAX_MILLION_NODES 3

SbReplacer *
sb_replacer_new (const SbSource *source)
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

void
sb_replacer_free (SbReplacer *replacer)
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
