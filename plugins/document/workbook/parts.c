/* SPDX-License-Identifier: MIT */

/* A part of a workbook is listed twice: by its content type, and as a relation. */

#include "document/workbook/editor.h"

#define CONTENT_TYPE "application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml"

/* Of the workbook's folder, with its slash. */
static int
measure_folder (const SbEditor *self)
{
  const char *slash = strrchr (self->part, '/');

  return slash != NULL ? (int) (slash + 1 - self->part) : 0;
}

/* Both are about to change. */
static gboolean
load_lists (SbEditor *self, xmlNode **types, xmlNode **relations, GError **error)
{
  int length = measure_folder (self);
  g_autofree char *list =
      g_strdup_printf ("%.*s_rels/%s.rels", length, self->part, self->part + length);

  if ((*types = sb_rewrite_load (self->rewrite, "[Content_Types].xml", error)) == NULL ||
      (*relations = sb_rewrite_load (self->rewrite, list, error)) == NULL)
    return FALSE;

  sb_rewrite_touch (*types);
  sb_rewrite_touch (*relations);
  return TRUE;
}

static xmlNode *
find_child (const xmlNode *parent, const char *attribute, const char *value)
{
  for (xmlNode *child = parent->children; child != NULL; child = child->next)
    if (g_ascii_strcasecmp (sb_dom_get (child, attribute) ?: "", value) == 0)
      return child;

  return NULL;
}

/* Office's two editions start the types of relations differently. */
static char *
spell_type (const SbEditor *self, const char *type)
{
  return g_strconcat (strstr ((const char *) self->root->ns->href, "purl.oclc.org") != NULL
                          ? "http://purl.oclc.org/ooxml/officeDocument"
                          : "http://schemas.openxmlformats.org/officeDocument/2006",
                      "/relationships/", type, NULL);
}

static const char *
find_free_id (SbEditor *self, xmlNode *relations)
{
  for (gulong number = xmlChildElementCount (relations) + 1;; number++)
    {
      g_autofree char *id = g_strdup_printf ("rId%lu", number);

      if (find_child (relations, "Id", id) == NULL)
        return sb_editor_keep (self, g_steal_pointer (&id));
    }
}

const char *
sb_editor_list_part (SbEditor *self, const char *part, const char *type, GError **error)
{
  g_autofree char *path = g_strconcat ("/", part, NULL), *relation_type = spell_type (self, type);
  g_autofree char *content_type = g_strdup_printf (CONTENT_TYPE, type);
  xmlNode *types, *relations, *node;
  const char *id;

  if (!load_lists (self, &types, &relations, error))
    return NULL;

  node = find_child (types, "PartName", path) ?: sb_dom_add (types, "Override", NULL);
  sb_dom_set (node, "PartName", path);
  sb_dom_set (node, "ContentType", content_type);

  id = find_free_id (self, relations);
  node = sb_dom_add (relations, "Relationship", NULL);
  sb_dom_set (node, "Id", id);
  sb_dom_set (node, "Type", relation_type);
  sb_dom_set (node, "Target", part + measure_folder (self));
  return id;
}

gboolean
sb_editor_remove_part (SbEditor *self, const char *part, GError **error)
{
  g_autofree char *path = g_strconcat ("/", part, NULL);
  xmlNode *types, *relations;

  if (!load_lists (self, &types, &relations, error))
    return FALSE;

  sb_rewrite_remove (self->rewrite, part);
  sb_dom_remove (find_child (types, "PartName", path));
  for (guint i = 0; i < self->relations->len; i++)
    {
      const SbRelation *relation = self->relations->pdata[i];

      if (g_str_equal (relation->part, part))
        sb_dom_remove (find_child (relations, "Id", relation->id));
    }
  return TRUE;
}

static gboolean
has_part (gconstpointer tab, gconstpointer part)
{
  return g_strcmp0 (((const SbTab *) tab)->part, part) == 0;
}

const char *
sb_editor_name_part (SbEditor *self, const char *stem, guint number)
{
  for (;; number++)
    {
      g_autofree char *part =
          g_strdup_printf ("%.*s%s%.0u.xml", measure_folder (self), self->part, stem, number);

      if (!sb_package_has (self->package, part) &&
          !g_ptr_array_find_with_equal_func (self->tabs, part, has_part, NULL))
        return sb_editor_keep (self, g_steal_pointer (&part));
    }
}

xmlNode *
sb_editor_load_or_add (SbEditor *self, const char *type, const char *name, const char *content,
                       GError **error)
{
  const char *part = sb_relations_find_type (self->relations, type);
  g_autofree char *open = g_markup_printf_escaped ("<%s xmlns=\"%s\">", name, self->root->ns->href);
  g_autofree char *xml = g_strdup_printf ("%s%s</%s>", open, content, name);
  g_autoptr (GBytes) bytes = g_bytes_new (xml, strlen (xml));

  if (part == NULL)
    {
      part = sb_editor_name_part (self, name, 0);
      if (sb_editor_list_part (self, part, type, error) == NULL)
        return NULL;
      sb_rewrite_put (self->rewrite, part, bytes);
    }
  return sb_rewrite_load (self->rewrite, part, error);
}
