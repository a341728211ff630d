/* SPDX-License-Identifier: MIT */

/* libxml2 goes through an element's children for each step of each path. So the plain steps that a
 * path starts with, which are all that Word writes, are looked up in an index. */

#include "document/replace/data-paths.h"

#include <libxml/xpath.h>
#include <libxml/xpathInternals.h>

#define MAX_XPATH_STEPS 1000000

#define NAME "([A-Za-z_\\x80-\\xff][\\w.\\x80-\\xff-]*+)"
#define STEP "\\G/(?:" NAME ":)?" NAME "(?:\\[([1-9]\\d{0,8})\\])?(?=/|\\z)"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlXPathContext, xmlXPathFreeContext)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlXPathObject, xmlXPathFreeObject)

struct SbDataPaths
{
  GRegex *step;
  GHashTable *parents;  /* those whose children are in `children` */
  GHashTable *children; /* Key → GPtrArray of elements */
};

typedef struct
{
  const xmlNode *parent;
  const xmlChar *space;
  const xmlChar *name;
} Key;

static guint
key_hash (gconstpointer data)
{
  const Key *key = data;

  return g_direct_hash (key->parent) ^ g_str_hash (key->name) ^
         (key->space != NULL ? 31 * g_str_hash (key->space) : 0);
}

static gboolean
key_equal (gconstpointer first, gconstpointer second)
{
  const Key *a = first, *b = second;

  return a->parent == b->parent && xmlStrEqual (a->name, b->name) &&
         xmlStrEqual (a->space, b->space);
}

SbDataPaths *
sb_data_paths_new (void)
{
  SbDataPaths paths = {
    g_regex_new (STEP, G_REGEX_RAW, 0, NULL),
    g_hash_table_new (NULL, NULL),
    g_hash_table_new_full (key_hash, key_equal, g_free, (GDestroyNotify) g_ptr_array_unref),
  };

  return g_memdup2 (&paths, sizeof paths);
}

void
sb_data_paths_free (SbDataPaths *paths)
{
  g_regex_unref (paths->step);
  g_hash_table_unref (paths->parents);
  g_hash_table_unref (paths->children);
  g_free (paths);
}

static void
index_children (SbDataPaths *paths, xmlNode *parent)
{
  for (xmlNode *child = xmlFirstElementChild (parent); child != NULL;
       child = xmlNextElementSibling (child))
    {
      Key key = { parent, child->ns != NULL ? child->ns->href : NULL, child->name };
      GPtrArray *namesakes = g_hash_table_lookup (paths->children, &key);

      if (namesakes == NULL)
        {
          namesakes = g_ptr_array_new ();
          g_hash_table_insert (paths->children, g_memdup2 (&key, sizeof key), namesakes);
        }
      g_ptr_array_add (namesakes, child);
    }
}

/* Moves the context's node to the child that @step selects, or to NULL if there is none. Returns
 * FALSE if it may select several. */
static gboolean
take_step (SbDataPaths *paths, xmlXPathContext *context, const GMatchInfo *step)
{
  g_autofree char *prefix = g_match_info_fetch (step, 1), *name = g_match_info_fetch (step, 2);
  g_autofree char *digits = g_match_info_fetch (step, 3);
  guint64 position = digits != NULL ? g_ascii_strtoull (digits, NULL, 10) : 0;
  Key key = { context->node, *prefix != '\0' ? xmlXPathNsLookup (context, BAD_CAST prefix) : NULL,
              BAD_CAST name };
  const GPtrArray *namesakes = NULL;

  if (g_hash_table_add (paths->parents, context->node))
    index_children (paths, context->node);
  if (*prefix == '\0' || key.space != NULL)
    namesakes = g_hash_table_lookup (paths->children, &key);
  if (namesakes != NULL && namesakes->len > 1 && position == 0)
    return FALSE;

  position = MAX (position, 1);
  context->node =
      namesakes != NULL && position <= namesakes->len ? namesakes->pdata[position - 1] : NULL;
  return TRUE;
}

/* Returns: what is left of @path, from the context's node on. */
static char *
take_plain_steps (SbDataPaths *paths, xmlXPathContext *context, const char *path)
{
  g_autoptr (GMatchInfo) step = NULL;
  int end = 0;

  /* A union has another path, which may select something. */
  if (strchr (path, '|') != NULL)
    return g_strdup (path);

  for (g_regex_match (paths->step, path, 0, &step);
       context->node != NULL && g_match_info_matches (step) && take_step (paths, context, step);
       g_match_info_next (step, NULL))
    g_match_info_fetch_pos (step, 0, NULL, &end);

  return g_strconcat (end > 0 ? "." : "", path + end, NULL);
}

static void
register_prefixes (xmlXPathContext *context, const char *mappings)
{
  g_auto (GStrv) words = g_strsplit_set (mappings != NULL ? mappings : "", "'\"", -1);

  for (char **word = words; word[0] != NULL && word[1] != NULL; word += 2)
    {
      char *colon = strchr (word[0], ':');

      if (colon != NULL)
        xmlXPathRegisterNs (context, BAD_CAST g_strstrip (g_strdelimit (colon + 1, "=", ' ')),
                            BAD_CAST word[1]);
    }
}

static void
ignore_error (void *user_data, const char *format, ...)
{
}

xmlNode *
sb_data_paths_find (SbDataPaths *paths, xmlDoc *data, const char *path, const char *mappings)
{
  g_autoptr (xmlXPathContext) context = xmlXPathNewContext (data);
  g_autoptr (xmlXPathObject) found = NULL;
  g_autofree char *rest = NULL;
  xmlNode *node;

  context->opLimit = MAX_XPATH_STEPS;
  context->node = (xmlNode *) data;
  register_prefixes (context, mappings);
  rest = take_plain_steps (paths, context, path);
  if (context->node == NULL)
    return NULL;

  xmlSetGenericErrorFunc (NULL, ignore_error);
  found = xmlXPathEval (BAD_CAST rest, context);
  xmlSetGenericErrorFunc (NULL, NULL);

  /* A namespace's node is a copy, which is freed with the result. */
  node = found != NULL ? xmlXPathNodeSetItem (found->nodesetval, 0) : NULL;
  return node != NULL && node->type != XML_NAMESPACE_DECL ? node : NULL;
}
