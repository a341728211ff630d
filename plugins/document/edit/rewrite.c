/* SPDX-License-Identifier: MIT */

#include "document/edit/rewrite.h"

#include "document/edit/copy.h"

/* What Office itself saves with is about as light. libzip's default, 9, takes ten times as long. */
#define DEFLATE_LEVEL 3

typedef enum
{
  FATE_KEPT,
  FATE_TREE,
  FATE_BYTES,
  FATE_STREAM,
  FATE_REMOVED,
} Fate;

typedef struct
{
  SbRewrite *rewrite;
  char *name;
  gint64 index; /* in the ZIP, or -1 for a new part */
  Fate fate;
  xmlDoc *tree; /* whose _private is this part */
  GBytes *bytes;
  SbProducer *produce;
  gpointer user_data;
} Part;

struct SbRewrite
{
  const SbSource *source;
  SbPackage *package;
  GPtrArray *parts;
  GHashTable *by_key;

  /* Of the part that is being streamed. */
  GString *piece;
  gsize taken;
  gboolean has_ended;
  GError *error;
};

static void
part_free (gpointer data)
{
  Part *part = data;

  g_clear_pointer (&part->tree, xmlFreeDoc);
  g_clear_pointer (&part->bytes, g_bytes_unref);
  g_free (part->name);
  g_free (part);
}

static gboolean
check_unsigned (const SbSource *source, SbPackage *package, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (package, "", error);

  if (relations == NULL)
    return FALSE;

  return (sb_relations_find_type (relations, "origin") == NULL &&
          !sb_package_has (package, "META-INF/documentsignatures.xml")) ||
         sb_source_fail (source, error,
                         "digitally signed, and an edit would break the signature. The user can "
                         "save a copy without it.");
}

static gboolean
check_extension (const SbSource *source, GError **error)
{
  const char *asked = sb_host->get_string (source->job->call, "format");

  return asked == NULL || g_str_equal (asked, source->extension) ||
         sb_source_fail (source, error,
                         "a .%s file, and an edit does not make it a .%s. Give an output that ends "
                         "in .%s.",
                         source->extension, asked, source->extension);
}

SbRewrite *
sb_rewrite_new (const SbSource *source, SbPackage *package, GError **error)
{
  SbRewrite *rewrite;

  g_return_val_if_fail (source->extension != NULL, NULL);

  if (!check_extension (source, error) || !check_unsigned (source, package, error))
    return NULL;

  rewrite = g_new0 (SbRewrite, 1);
  rewrite->source = source;
  rewrite->package = package;
  rewrite->parts = g_ptr_array_new_with_free_func (part_free);
  rewrite->by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  rewrite->piece = g_string_new (NULL);
  return rewrite;
}

void
sb_rewrite_free (SbRewrite *rewrite)
{
  g_ptr_array_unref (rewrite->parts);
  g_hash_table_unref (rewrite->by_key);
  g_string_free (rewrite->piece, TRUE);
  g_clear_error (&rewrite->error);
  g_free (rewrite);
}

static Part *
get_part (SbRewrite *rewrite, const char *name)
{
  gint64 index = sb_package_locate (rewrite->package, name);

  /* A part's name has many spellings, and none starts with a slash. */
  g_autofree char *key =
      index >= 0 ? g_strdup_printf ("/%" G_GINT64_FORMAT, index) : g_ascii_strdown (name, -1);
  Part *part = g_hash_table_lookup (rewrite->by_key, key);

  if (part == NULL)
    {
      part = g_memdup2 (&(Part){ rewrite, g_strdup (name), index }, sizeof (Part));
      g_ptr_array_add (rewrite->parts, part);
      g_hash_table_insert (rewrite->by_key, g_steal_pointer (&key), part);
    }
  return part;
}

xmlNode *
sb_rewrite_load (SbRewrite *rewrite, const char *name, GError **error)
{
  Part *part = get_part (rewrite, name);

  if (part->tree == NULL)
    part->tree = part->fate == FATE_BYTES
                     ? sb_dom_parse (rewrite->source, name, part->bytes, error)
                     : sb_dom_load (rewrite->source, rewrite->package, name, error);
  if (part->tree == NULL)
    return NULL;

  part->tree->_private = part;
  return xmlDocGetRootElement (part->tree);
}

void
sb_rewrite_touch (const xmlNode *node)
{
  ((Part *) node->doc->_private)->fate = FATE_TREE;
}

void
sb_rewrite_put (SbRewrite *rewrite, const char *name, GBytes *bytes)
{
  Part *part = get_part (rewrite, name);

  part->fate = FATE_BYTES;
  g_clear_pointer (&part->bytes, g_bytes_unref);
  part->bytes = g_bytes_ref (bytes);
}

void
sb_rewrite_remove (SbRewrite *rewrite, const char *name)
{
  Part *part = get_part (rewrite, name);

  part->fate = part->index >= 0 ? FATE_REMOVED : FATE_KEPT;
}

void
sb_rewrite_stream (SbRewrite *rewrite, const char *name, SbProducer *produce, gpointer user_data)
{
  Part *part = get_part (rewrite, name);

  part->fate = FATE_STREAM;
  part->produce = produce;
  part->user_data = user_data;
}

static zip_int64_t
read_stream (const Part *part, void *buffer, gsize room)
{
  SbRewrite *rewrite = part->rewrite;
  gsize length;

  if (rewrite->taken == rewrite->piece->len && !rewrite->has_ended)
    {
      rewrite->taken = 0;
      if (!part->produce (g_string_truncate (rewrite->piece, 0), part->user_data, &rewrite->error))
        return -1;
      rewrite->has_ended = rewrite->piece->len == 0;
    }

  length = MIN (room, rewrite->piece->len - rewrite->taken);
  memcpy (buffer, rewrite->piece->str + rewrite->taken, length);
  rewrite->taken += length;
  return (zip_int64_t) length;
}

static zip_int64_t
serve_stream (void *state, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
  const Part *part = state;
  zip_stat_t *facts = data;

  switch (command)
    {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_OPEN:
      part->rewrite->has_ended = FALSE;
      return 0;
    case ZIP_SOURCE_STAT:
      /* Without a size, libzip writes a ZIP64 header, which Office takes for damage. libzip only
       * chooses the header by it, and then counts for itself. */
      zip_stat_init (facts);
      facts->size = G_MAXINT32;
      facts->valid = ZIP_STAT_SIZE;
      return sizeof *facts;
    case ZIP_SOURCE_READ:
      return read_stream (part, data, length);
    case ZIP_SOURCE_ERROR:
      return zip_error_to_data (&(zip_error_t){ ZIP_ER_READ }, data, length);
    default:
      return 0;
    }
}

static zip_source_t *
open_content (Part *part, zip_t *zip)
{
  if (part->fate == FATE_STREAM)
    return zip_source_function (zip, serve_stream, part);

  if (part->fate == FATE_TREE)
    {
      g_clear_pointer (&part->bytes, g_bytes_unref);
      part->bytes = sb_dom_to_bytes (part->tree);
    }
  return zip_source_buffer (zip, g_bytes_get_data (part->bytes, NULL),
                            g_bytes_get_size (part->bytes), 0);
}

static gboolean
apply_part (Part *part, zip_t *zip)
{
  zip_int64_t index = part->index;
  zip_source_t *content;

  if (part->fate == FATE_REMOVED)
    return zip_delete (zip, index) == 0;

  content = open_content (part, zip);
  if (index < 0)
    index = zip_file_add (zip, part->name, content, ZIP_FL_ENC_UTF_8);
  else if (zip_file_replace (zip, index, content, 0) < 0)
    index = -1;

  if (index < 0)
    zip_source_free (content);

  /* Both methods deflate, and libzip ignores the level unless the method is another than before. */
  return index >= 0 &&
         zip_set_file_compression (zip, index, part->index >= 0 ? ZIP_CM_DEFAULT : ZIP_CM_DEFLATE,
                                   DEFLATE_LEVEL) == 0;
}

static gboolean
is_changed (gconstpointer part, gconstpointer unused)
{
  return ((const Part *) part)->fate != FATE_KEPT;
}

static gboolean
write_changed (SbRewrite *rewrite, GError **error)
{
  const SbSource *source = rewrite->source;
  g_autofree char *name = sb_name_after (source->path, source->extension);
  zip_t *zip = sb_copy_open (source->bytes, sb_host->create_output (source->job->call, name));
  gboolean ok = zip != NULL;

  for (guint i = 0; ok && i < rewrite->parts->len; i++)
    ok = !is_changed (rewrite->parts->pdata[i], NULL) || apply_part (rewrite->parts->pdata[i], zip);
  if (ok && zip_close (zip) == 0)
    return TRUE;

  zip_discard (zip);
  if (rewrite->error == NULL)
    return sb_source_fail (source, error, "damaged: its ZIP cannot be copied. Get it again.");

  g_propagate_error (error, g_steal_pointer (&rewrite->error));
  return FALSE;
}

gboolean
sb_rewrite_save (SbRewrite *rewrite, GError **error)
{
  const SbSource *source = rewrite->source;

  if (g_ptr_array_find_with_equal_func (rewrite->parts, NULL, is_changed, NULL))
    return write_changed (rewrite, error);

  sb_source_save_as (source, source->extension, g_bytes_get_data (source->bytes, NULL),
                     g_bytes_get_size (source->bytes));
  return TRUE;
}
