/* SPDX-License-Identifier: MIT */

#include "document/office/part.h"

struct SbPart
{
  SbFlow *flow;
  char *name;
  SbNodes *nodes;
  const SbNode *root;
  GHashTable *entries; /* by id */
  GPtrArray *relations;
  GHashTable *related; /* the same, by id */
};

SbPart *
sb_part_new (SbFlow *flow, const char *name)
{
  return g_memdup2 (&(SbPart){ flow, g_strdup (name) }, sizeof (SbPart));
}

void
sb_part_free (SbPart *part)
{
  g_free (part->name);
  g_clear_pointer (&part->nodes, sb_nodes_free);
  g_clear_pointer (&part->entries, g_hash_table_unref);
  g_clear_pointer (&part->relations, g_ptr_array_unref);
  g_clear_pointer (&part->related, g_hash_table_unref);
  g_free (part);
}

const SbNode *
sb_part_get_root (SbPart *part)
{
  if (part == NULL)
    return NULL;

  if (part->nodes == NULL && part->flow->error == NULL)
    {
      part->nodes = sb_nodes_new (part->flow->document->source, part->flow->package);
      part->root = sb_nodes_load (part->nodes, part->name, &part->flow->error);
    }

  return part->root;
}

static gboolean
load_relations (SbPart *part)
{
  if (part == NULL)
    return FALSE;
  if (part->relations != NULL || part->flow->error != NULL)
    return part->relations != NULL;

  part->relations =
      sb_package_list_all_relations (part->flow->package, part->name, &part->flow->error);
  part->related = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; part->relations != NULL && i < part->relations->len; i++)
    g_hash_table_insert (part->related, ((SbRelation *) part->relations->pdata[i])->id,
                         part->relations->pdata[i]);

  return part->relations != NULL;
}

const SbRelation *
sb_part_find (SbPart *part, const char *id)
{
  return id != NULL && load_relations (part) ? g_hash_table_lookup (part->related, id) : NULL;
}

const char *
sb_part_next (SbPart *part, const char *type, guint *index)
{
  while (load_relations (part) && *index < part->relations->len)
    {
      const SbRelation *relation = part->relations->pdata[(*index)++];

      if (!relation->is_external && g_str_equal (relation->type, type))
        return relation->part;
    }

  return NULL;
}

SbPart *
sb_part_open_related (SbPart *part, const char *type)
{
  const char *name = sb_part_next (part, type, &(guint){ 0 });

  return name != NULL && sb_package_has (part->flow->package, name) ? sb_part_new (part->flow, name)
                                                                    : NULL;
}

const SbNode *
sb_part_find_entry (SbPart *part, const char *id)
{
  if (id == NULL || sb_part_get_root (part) == NULL)
    return NULL;

  if (part->entries == NULL)
    {
      part->entries = g_hash_table_new (g_str_hash, g_str_equal);
      for (const SbNode *entry = part->root->first; entry != NULL; entry = entry->next)
        if (sb_node_get (entry, "id") != NULL)
          g_hash_table_insert (part->entries, (gpointer) sb_node_get (entry, "id"),
                               (gpointer) entry);
    }

  return g_hash_table_lookup (part->entries, id);
}

char *
sb_ooxml_find_main_part (const SbSource *source, SbPackage *package, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (package, "", error);
  const char *part =
      relations != NULL ? sb_relations_find_type (relations, "officeDocument") : NULL;

  if (relations != NULL && part == NULL)
    sb_source_fail (source, error, "damaged: it names no main part. Get it again.");
  return g_strdup (part);
}
