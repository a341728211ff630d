/* SPDX-License-Identifier: MIT */

/* A package's title, author and number of pages. */

#include "document/office/flow.h"
#include "document/office/office.h"
#include "document/office/readers.h"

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
static void
read_fact (SbFlow *flow)
{
  Facts *facts = sb_flow_get_state (flow);
  g_autofree char *text = g_strdup ((const char *) sb_flow_get_node (flow)->content);
  char **fact = NULL;

  if (sb_flow_is_in (flow, "title"))
    fact = &facts->title;
  else if (sb_flow_is_in (flow, "initial-creator") ||
           (sb_flow_is_in (flow, "creator") && facts->author == NULL))
    fact = &facts->author;
  else if (sb_flow_is_in (flow, "Pages"))
    facts->pages = CLAMP (g_ascii_strtoll (text, NULL, 10), 0, G_MAXINT);

  if (fact != NULL && *g_strstrip (text) != '\0')
    {
      g_free (*fact);
      *fact = g_steal_pointer (&text);
    }
}

static void
read_statistics (SbFlow *flow)
{
  ((Facts *) sb_flow_get_state (flow))->pages =
      sb_flow_get_number (flow, "page-count", 0, G_MAXINT);
}

static const SbElement fact_elements[] = {
  { SB_ELEMENT_TEXT, read_fact },
  { "document-statistic", read_statistics },
  { SB_ELEMENT_LAST },
};

static void
count_page (SbFlow *flow)
{
  ((Facts *) sb_flow_get_state (flow))->pages++;
  sb_flow_skip (flow);
}

static const SbElement page_elements[] = {
  { "sldId", count_page }, { "sheet", count_page }, { "extLst", sb_flow_skip },
  { "page", count_page },  { "table", count_page }, { "dde-links", sb_flow_skip },
  { SB_ELEMENT_LAST },
};

static gboolean
read_facts (SbFlow *flow, SbPackage *package, const char *part, GError **error)
{
  return part == NULL || !sb_package_has (package, part) ||
         sb_flow_read (flow, part, fact_elements, error);
}

/* Returns: the main part. */
static char *
read_ooxml (const SbSource *source, SbPackage *package, SbFlow *flow, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (package, "", error);
  const char *const types[] = { "core-properties", "extended-properties", "extendedProperties" };

  for (gsize i = 0; relations != NULL && i < G_N_ELEMENTS (types); i++)
    if (!read_facts (flow, package, sb_relations_find_type (relations, types[i]), error))
      return NULL;

  return relations != NULL ? sb_ooxml_find_main_part (source, package, error) : NULL;
}

gboolean
sb_office_describe (const SbSource *source, GString *out, GError **error)
{
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  g_auto (Facts) facts = { NULL };
  g_autoptr (SbFlow) flow = sb_flow_new (source, package, &facts);
  g_autofree char *part = NULL;
  gboolean is_counted = source->format != SB_FORMAT_DOCX && source->format != SB_FORMAT_ODT;

  if (package == NULL)
    return FALSE;

  if (source->format < SB_FORMAT_ODT)
    part = read_ooxml (source, package, flow, error);
  else if (read_facts (flow, package, "meta.xml", error))
    part = g_strdup ("content.xml");

  if (is_counted)
    facts.pages = 0;
  if (part == NULL || (is_counted && !sb_flow_read (flow, part, page_elements, error)))
    return FALSE;

  sb_json_add_string (out, "title", facts.title);
  sb_json_add_string (out, "author", facts.author);
  if (is_counted || facts.pages > 0)
    sb_json_add_int (out, "pages", facts.pages);
  return TRUE;
}
