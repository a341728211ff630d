/* SPDX-License-Identifier: MIT */

#include "document/office/node.h"

#include "base/bounds.h"

#define MAX_HELD_MB 384
#define CHUNK_BYTES (64 * SB_KIB)

/* Readers recurse. libxml2 stops at about the same depth. */
#define MAX_DEPTH 256

/* Nodes are cut from chunks one after another, so the newest can be given back at no cost. */
typedef struct
{
  guint n_chunks;
  char *free;
  gsize room;
  gsize held; /* in all chunks */
} Mark;

struct SbNodes
{
  const SbSource *source;
  SbPackage *package;
  GPtrArray *chunks;
  Mark mark;
  GStringChunk *names;
};

typedef struct
{
  SbNode *node;
  SbNode *last; /* of its children */
  Mark before;
  gboolean is_container;
} OpenElement;

typedef struct
{
  const xmlChar *parsed;
  const char *kept;
} Name;

typedef struct
{
  SbNodes *nodes;
  const char *const *containers; /* NULL to keep everything */
  SbNodeVisitor *each;
  gpointer user_data;
  const SbSieve *sieve;
  GError *error;
  SbNode *root;
  guint depth;
  OpenElement open[MAX_DEPTH];
  Name names[509];
} Builder;

SbNodes *
sb_nodes_new (const SbSource *source, SbPackage *package)
{
  SbNodes nodes = { source, package, g_ptr_array_new_with_free_func (g_free),
                    .names = g_string_chunk_new (SB_KIB) };

  return g_memdup2 (&nodes, sizeof nodes);
}

void
sb_nodes_free (SbNodes *nodes)
{
  g_ptr_array_unref (nodes->chunks);
  g_string_chunk_free (nodes->names);
  g_free (nodes);
}

static gpointer
allocate (Builder *builder, gsize size)
{
  SbNodes *nodes = builder->nodes;
  Mark *mark = &nodes->mark;

  size = (size + sizeof (gpointer) - 1) / sizeof (gpointer) * sizeof (gpointer);
  if (size > mark->room)
    {
      gsize room = MAX (size, CHUNK_BYTES);

      *mark = (Mark){ mark->n_chunks + 1, g_malloc (room), room, mark->held + room };
      g_ptr_array_add (nodes->chunks, mark->free);
      if (mark->held > MAX_HELD_MB * SB_MIB && builder->error == NULL)
        sb_fail (&builder->error, SB_ERROR_TOO_LARGE,
                 "A piece of %s needs over %d MB to be read. Split it.", nodes->source->path,
                 MAX_HELD_MB);
    }

  mark->free += size;
  mark->room -= size;
  return mark->free - size;
}

static char *
keep_text (Builder *builder, const xmlChar *text, gsize length)
{
  char *copy = memcpy (allocate (builder, length + 1), text, length);

  copy[length] = '\0';
  return copy;
}

/* The parser gives one address for one name, but frees it when it is done. */
static const char *
keep_name (Builder *builder, const xmlChar *parsed)
{
  Name *name = &builder->names[GPOINTER_TO_SIZE (parsed) % G_N_ELEMENTS (builder->names)];

  if (parsed == NULL)
    return "";
  if (name->parsed != parsed)
    *name = (Name){ parsed,
                    g_string_chunk_insert_const (builder->nodes->names, (const char *) parsed) };
  return name->kept;
}

/* A parser that replaces no entities gives an attribute's "&" as "&#38;". */
static const char *
keep_value (Builder *builder, const xmlChar *start, const xmlChar *end)
{
  char *value = keep_text (builder, start, end - start);
  char *out = strchr (value, '&');

  if (out == NULL)
    return value;

  for (const char *p = out; *p != '\0'; p += g_str_has_prefix (p, "&#38;") ? strlen ("&#38;") : 1)
    if (out++ != p)
      out[-1] = *p;
  *out = '\0';
  return value;
}

static void
attach (OpenElement *parent, SbNode *node)
{
  node->parent = parent->node;
  if (parent->is_container)
    return;

  *(parent->last != NULL ? &parent->last->next : &parent->node->first) = node;
  parent->last = node;
}

static void
start_element (void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *space,
               int n_spaces, const xmlChar **spaces, int n_attributes, int n_defaulted,
               const xmlChar **attributes)
{
  Builder *builder = context;
  Mark before = builder->nodes->mark;
  OpenElement *parent = builder->depth > 0 ? &builder->open[builder->depth - 1] : NULL;
  SbNode *node;

  if (builder->depth == MAX_DEPTH && builder->error == NULL)
    sb_source_fail (builder->nodes->source, &builder->error,
                    "damaged: its XML is nested over %d deep. Get it again.", MAX_DEPTH);
  if (builder->error != NULL)
    return;

  node = allocate (builder, sizeof (SbNode) + n_attributes * sizeof (SbAttribute));
  *node = (SbNode){ keep_name (builder, name), keep_name (builder, space),
                    .n_attributes = n_attributes };

  /* Each is its name, prefix and namespace, and the start and the end of its value. */
  for (int i = 0; i < n_attributes; i++, attributes += 5)
    node->attributes[i] =
        (SbAttribute){ keep_name (builder, attributes[0]), keep_name (builder, attributes[2]),
                       keep_value (builder, attributes[3], attributes[4]) };

  if (parent != NULL)
    attach (parent, node);
  else
    builder->root = node;
  builder->open[builder->depth++] =
      (OpenElement){ node, NULL, before,
                     parent != NULL
                         ? parent->is_container && g_strv_contains (builder->containers, node->name)
                         : builder->containers != NULL };
}

static void
end_element (void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *space)
{
  Builder *builder = context;
  const OpenElement *ended;

  if (builder->error != NULL || --builder->depth == 0 ||
      !builder->open[builder->depth - 1].is_container)
    return;

  ended = &builder->open[builder->depth];
  builder->each (ended->node, builder->user_data, &builder->error);
  builder->nodes->mark = ended->before;
  g_ptr_array_set_size (builder->nodes->chunks, (int) ended->before.n_chunks);
}

static void
add_text (void *context, const xmlChar *text, int length)
{
  Builder *builder = context;
  SbNode *node;

  if (builder->error != NULL || builder->depth == 0 ||
      builder->open[builder->depth - 1].is_container)
    return;

  node = allocate (builder, sizeof (SbNode));
  *node = (SbNode){ "", "", keep_text (builder, text, length) };
  attach (&builder->open[builder->depth - 1], node);
}

/* Whatever a file declares stands for nothing, so it can neither load another file nor multiply. */
static xmlEntity *
get_entity (void *context, const xmlChar *name)
{
  static xmlEntity nothing = { .type = XML_ENTITY_DECL,
                               .name = BAD_CAST "",
                               .content = BAD_CAST "",
                               .etype = XML_INTERNAL_PREDEFINED_ENTITY };

  return &nothing;
}

static void
ignore_error (void *context, xmlError *error)
{
}

static const SbNode *
build (Builder *builder, const char *part, GError **error)
{
  xmlSAXHandler sax = {
    .initialized = XML_SAX2_MAGIC,
    .startElementNs = start_element,
    .endElementNs = end_element,
    .characters = add_text,
    .ignorableWhitespace = add_text,
    .cdataBlock = add_text,
    .getEntity = get_entity,
    .serror = (xmlStructuredErrorFunc) ignore_error,
  };

  if (sb_package_parse (builder->nodes->package, part, builder->sieve, &sax, builder,
                        &builder->error))
    return builder->root;

  g_propagate_error (error, builder->error);
  return NULL;
}

const SbNode *
sb_nodes_load (SbNodes *nodes, const char *part, GError **error)
{
  return build (&(Builder){ nodes }, part, error);
}

gboolean
sb_nodes_stream_sifted (const SbSource *source, SbPackage *package, const char *part,
                        const SbSieve *sieve, const char *const *containers, SbNodeVisitor *each,
                        gpointer user_data, GError **error)
{
  g_autoptr (SbNodes) nodes = sb_nodes_new (source, package);

  return build (&(Builder){ nodes, containers, each, user_data, sieve }, part, error) != NULL;
}

gboolean
sb_nodes_stream (const SbSource *source, SbPackage *package, const char *part,
                 const char *const *containers, SbNodeVisitor *each, gpointer user_data,
                 GError **error)
{
  return sb_nodes_stream_sifted (source, package, part, NULL, containers, each, user_data, error);
}

static const SbNode *
find_from (const SbNode *node, const char *name)
{
  while (node != NULL && !sb_node_is (node, name))
    node = node->next;

  return node;
}

const SbNode *
sb_node_child (const SbNode *node, const char *name)
{
  return node != NULL ? find_from (node->first, name) : NULL;
}

const SbNode *
sb_node_twin (const SbNode *node)
{
  return node != NULL ? find_from (node->next, node->name) : NULL;
}

const SbNode *
sb_node_first_element (const SbNode *node)
{
  const SbNode *child = node != NULL ? node->first : NULL;

  while (child != NULL && child->text != NULL)
    child = child->next;

  return child;
}

const SbNode *
sb_node_find (const SbNode *node, const char *name)
{
  const SbNode *found = NULL;

  for (node = node != NULL ? node->first : NULL; node != NULL && found == NULL; node = node->next)
    found = sb_node_is (node, name) ? node : sb_node_find (node, name);

  return found;
}

const char *
sb_node_get (const SbNode *node, const char *name)
{
  const char *found = NULL;

  for (guint i = 0; node != NULL && i < node->n_attributes; i++)
    if (node->attributes[i].name[0] == name[0] && g_str_equal (node->attributes[i].name, name) &&
        (found == NULL || *node->attributes[i].space != '\0'))
      found = node->attributes[i].value;

  return found;
}

gboolean
sb_node_has (const SbNode *node, const char *name, const char *value)
{
  return g_strcmp0 (sb_node_get (node, name), value) == 0;
}

guint
sb_node_get_number (const SbNode *node, const char *name, guint fallback, guint max)
{
  const char *text = sb_node_get (node, name);
  guint64 number;

  return text != NULL && g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64, &number, NULL)
             ? MIN (number, max)
             : fallback;
}

const char *
sb_node_get_value (const SbNode *node, const char *name)
{
  return sb_node_get (sb_node_child (node, name), "val");
}

gboolean
sb_node_is_set (const SbNode *node, const char *name)
{
  const char *value = sb_node_get (node, name);

  return value != NULL && g_strv_contains ((const char *[]){ "1", "true", "on", NULL }, value);
}

gboolean
sb_node_is_on (const SbNode *node)
{
  return node != NULL && (sb_node_get (node, "val") == NULL || sb_node_is_set (node, "val"));
}

gboolean
sb_node_has_own_text (const SbNode *node)
{
  for (node = node != NULL ? node->first : NULL; node != NULL; node = node->next)
    if (node->text != NULL && sb_node_has_text (node))
      return TRUE;

  return FALSE;
}

gboolean
sb_node_has_text (const SbNode *node)
{
  if (node == NULL)
    return FALSE;
  if (node->text != NULL)
    return node->text[strspn (node->text, " \t\r\n")] != '\0';

  for (const SbNode *child = node->first; child != NULL; child = child->next)
    if (sb_node_has_text (child))
      return TRUE;

  return FALSE;
}

static void
collect_text (const SbNode *node, GString *out)
{
  gboolean has_elements = sb_node_first_element (node) != NULL;

  /* A new line among elements is the file's own indentation. */
  for (const SbNode *child = node->first; child != NULL; child = child->next)
    if (child->text == NULL)
      collect_text (child, out);
    else if (!has_elements || strchr (child->text, '\n') == NULL || sb_node_has_text (child))
      g_string_append (out, child->text);

  if ((sb_node_is (node, "p") || sb_node_is (node, "br") || sb_node_is (node, "line-break")) &&
      out->len > 0 && out->str[out->len - 1] != ' ')
    g_string_append_c (out, ' ');
}

char *
sb_node_dup_text (const SbNode *node)
{
  GString *out = g_string_new (NULL);

  if (node != NULL)
    collect_text (node, out);
  return g_strstrip (g_strdelimit (g_string_free (out, FALSE), "\t\r\n", ' '));
}
