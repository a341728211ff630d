/* SPDX-License-Identifier: MIT */

/* A package's title, author and number of pages. */

#include "document/office/office.h"
#include "document/office/part.h"

typedef struct
{
  char *title;
  char *author;
  guint pages;
} Facts;

static void
facts_clear (Facts *facts)
{
  g_free (facts->title);
  g_free (facts->author);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Facts, facts_clear)

/* ODF's creator is whoever saved the file last, so the initial one comes first. */
static gboolean
read_fact (const SbNode *node, gpointer user_data, GError **error)
{
  Facts *facts = user_data;
  g_autofree char *text = sb_node_dup_text (node);
  char **fact = NULL;

  if (sb_node_is (node, "title"))
    fact = &facts->title;
  else if (sb_node_is (node, "initial-creator") ||
           (sb_node_is (node, "creator") && facts->author == NULL))
    fact = &facts->author;
  else if (sb_node_is (node, "Pages"))
    facts->pages = CLAMP (g_ascii_strtoll (text, NULL, 10), 0, G_MAXINT);
  else if (sb_node_is (node, "document-statistic"))
    facts->pages = sb_node_get_number (node, "page-count", 0, G_MAXINT);

  if (fact != NULL && *text != '\0')
    {
      g_free (*fact);
      *fact = g_steal_pointer (&text);
    }
  return TRUE;
}

static gboolean
count_page (const SbNode *node, gpointer user_data, GError **error)
{
  static const char *const lists[] = { "sldIdLst", "sheets", "presentation", "spreadsheet", NULL };
  static const char *const pages[] = { "sldId", "sheet", "page", "table", NULL };

  if (g_strv_contains (lists, node->parent->name) && g_strv_contains (pages, node->name))
    ((Facts *) user_data)->pages++;
  return TRUE;
}

/* With a sheet's rows among them, no sheet is held in memory. */
static const char *const page_containers[] = {
  "sldIdLst", "sheets",          "body",       "presentation", "spreadsheet",
  "table",    "table-row-group", "table-rows", NULL,
};

static gboolean
read_facts (const SbSource *source, SbPackage *package, const char *part, Facts *facts,
            GError **error)
{
  return part == NULL || !sb_package_has (package, part) ||
         sb_nodes_stream (source, package, part, (const char *[]){ "meta", NULL }, read_fact, facts,
                          error);
}

/* Returns: the main part. */
static char *
read_ooxml (const SbSource *source, SbPackage *package, Facts *facts, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (package, "", error);
  const char *const types[] = { "core-properties", "extended-properties", "extendedProperties" };

  for (gsize i = 0; relations != NULL && i < G_N_ELEMENTS (types); i++)
    if (!read_facts (source, package, sb_relations_find_type (relations, types[i]), facts, error))
      return NULL;

  return relations != NULL ? sb_ooxml_find_main_part (source, package, error) : NULL;
}

gboolean
sb_office_describe (const SbSource *source, GString *out, GError **error)
{
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  g_auto (Facts) facts = { NULL };
  g_autofree char *part = NULL;
  gboolean is_counted = source->format != SB_FORMAT_DOCX && source->format != SB_FORMAT_ODT;

  if (package == NULL)
    return FALSE;

  if (source->format < SB_FORMAT_ODT)
    part = read_ooxml (source, package, &facts, error);
  else if (read_facts (source, package, "meta.xml", &facts, error))
    part = g_strdup ("content.xml");

  if (is_counted)
    facts.pages = 0;
  if (part == NULL || (is_counted && !sb_nodes_stream (source, package, part, page_containers,
                                                       count_page, &facts, error)))
    return FALSE;

  sb_json_add_string (out, "title", facts.title);
  sb_json_add_string (out, "author", facts.author);
  if (is_counted || facts.pages > 0)
    sb_json_add_int (out, "pages", facts.pages);
  return TRUE;
}
