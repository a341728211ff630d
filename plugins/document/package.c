/* SPDX-License-Identifier: MIT */

#include "document/package.h"

#include <zip.h>

#include "base/bounds.h"

#define MAX_PART_MB 2048
#define MAX_LOADED_MB 256
#define SIFTED_BYTES (128 * SB_KIB)

struct SbPackage
{
  const SbSource *source;
  zip_t *zip;
  GHashTable *folded; /* a name as fold_name() gives it → its index, from 1 */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_file_t, zip_fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlTextReader, xmlFreeTextReader)

SbPackage *
sb_package_open (const SbSource *source, GError **error)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (source->bytes, &size);
  zip_source_t *buffer = zip_source_buffer_create (data, size, 0, NULL);
  zip_t *zip = zip_open_from_source (buffer, ZIP_RDONLY, NULL);

  if (zip != NULL)
    return g_memdup2 (&(SbPackage){ source, zip }, sizeof (SbPackage));

  zip_source_free (buffer);
  sb_source_fail (source, error,
                  "damaged or cut short: the end of its ZIP is missing. Get it again.");
  return NULL;
}

void
sb_package_free (SbPackage *package)
{
  zip_discard (package->zip);
  g_clear_pointer (&package->folded, g_hash_table_unref);
  g_free (package);
}

static char *
fold_name (const char *name)
{
  g_autofree char *unescaped = g_uri_unescape_string (name, NULL);

  name = unescaped != NULL ? unescaped : name;
  return g_strdelimit (g_ascii_strdown (name + strspn (name, "/\\"), -1), "\\", '/');
}

/* Only the exact name is looked up by hash. Some programs on Windows write backslashes. */
gint64
sb_package_locate (SbPackage *package, const char *part)
{
  zip_int64_t index = zip_name_locate (package->zip, part, 0);
  g_autofree char *wanted = NULL;
  const char *name;

  if (index >= 0)
    return index;

  if (package->folded == NULL)
    {
      package->folded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      for (gsize i = 0; (name = zip_get_name (package->zip, i, 0)) != NULL; i++)
        g_hash_table_insert (package->folded, fold_name (name), GSIZE_TO_POINTER (i + 1));
    }

  wanted = fold_name (part);
  return (zip_int64_t) GPOINTER_TO_SIZE (g_hash_table_lookup (package->folded, wanted)) - 1;
}

gboolean
sb_package_has (SbPackage *package, const char *part)
{
  return sb_package_locate (package, part) >= 0;
}

typedef struct
{
  zip_file_t *file;
  guint64 length;
  gboolean has_failed;
  GError **stop; /* or NULL */
} Stream;

static int
read_some (void *context, char *buffer, int room)
{
  Stream *stream = context;
  zip_int64_t length = zip_fread (stream->file, buffer, room);

  stream->length += MAX (length, 0);
  stream->has_failed |= length < 0 || stream->length > MAX_PART_MB * SB_MIB;
  stream->has_failed |= stream->stop != NULL && *stream->stop != NULL;
  return stream->has_failed ? -1 : (int) length;
}

static gboolean
finish_part (SbPackage *package, const char *part, const Stream *stream, gboolean is_whole,
             GError **error)
{
  if (stream->length > MAX_PART_MB * SB_MIB)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "%s unpacks to over %d MB. Split it.",
                    package->source->path, MAX_PART_MB);

  return (is_whole && !stream->has_failed) ||
         sb_source_fail (package->source, error, "damaged: its part %s %s. Get it again.", part,
                         sb_package_has (package, part) ? "cannot be read" : "is missing");
}

gboolean
sb_package_walk (SbPackage *package, const char *part, SbNodeFunc each, gpointer user_data,
                 GError **error)
{
  zip_int64_t index = sb_package_locate (package, part);
  g_autoptr (zip_file_t) file = index >= 0 ? zip_fopen_index (package->zip, index, 0) : NULL;
  Stream stream = { file };
  g_autoptr (xmlTextReader) reader = NULL;
  int status = -1;

  if (file != NULL)
    reader = xmlReaderForIO (read_some, NULL, &stream, NULL, NULL,
                             XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
  while (reader != NULL && (status = xmlTextReaderRead (reader)) == 1)
    if (!each (reader, user_data, error))
      return FALSE;

  return finish_part (package, part, &stream, status == 0, error);
}

typedef struct
{
  Stream *stream;
  const SbSieve *sieve;
  char *piece;
  gsize length, n_given;
} SiftedStream;

static int
read_sifted (void *context, char *buffer, int room)
{
  SiftedStream *self = context;
  gsize count;

  while (self->n_given == self->length)
    {
      int length = read_some (self->stream, self->piece, SIFTED_BYTES);

      if (length <= 0)
        return length;

      self->piece[length] = '\0';
      self->length = self->sieve->func (self->piece, length, self->sieve->user_data);
      self->n_given = 0;
    }

  count = MIN ((gsize) room, self->length - self->n_given);
  memcpy (buffer, self->piece + self->n_given, count);
  self->n_given += count;
  return (int) count;
}

gboolean
sb_package_parse (SbPackage *package, const char *part, const SbSieve *sieve, xmlSAXHandler *sax,
                  gpointer user_data, GError **error)
{
  zip_int64_t index = sb_package_locate (package, part);
  g_autoptr (zip_file_t) file = index >= 0 ? zip_fopen_index (package->zip, index, 0) : NULL;
  Stream stream = { file, .stop = error };
  g_autofree char *piece = sieve != NULL ? g_malloc (SIFTED_BYTES + 1) : NULL;
  SiftedStream sifted = { &stream, sieve, piece };
  xmlParserCtxt *parser = NULL;
  gboolean is_whole = FALSE;

  if (file != NULL)
    parser =
        xmlCreateIOParserCtxt (sax, user_data, sieve != NULL ? read_sifted : read_some, NULL,
                               sieve != NULL ? (void *) &sifted : &stream, XML_CHAR_ENCODING_NONE);
  if (parser != NULL)
    {
      xmlCtxtUseOptions (parser, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
      is_whole = xmlParseDocument (parser) == 0;

      /* The parser makes one to keep declared entities in. */
      xmlFreeDoc (parser->myDoc);
      xmlFreeParserCtxt (parser);
    }

  return *error == NULL && finish_part (package, part, &stream, is_whole, error);
}

GBytes *
sb_package_load (SbPackage *package, const char *part, GError **error)
{
  zip_int64_t index = sb_package_locate (package, part);
  g_autoptr (zip_file_t) file = index >= 0 ? zip_fopen_index (package->zip, index, 0) : NULL;
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  Stream stream = { file };
  char buffer[16 * SB_KIB];

  for (int length; file != NULL && (length = read_some (&stream, buffer, sizeof buffer)) > 0;)
    if (g_byte_array_append (bytes, (guint8 *) buffer, length)->len > MAX_LOADED_MB * SB_MIB)
      {
        sb_fail (error, SB_ERROR_TOO_LARGE, "The part %s of %s is over %d MB. Split it.", part,
                 package->source->path, MAX_LOADED_MB);
        return NULL;
      }

  return finish_part (package, part, &stream, file != NULL, error)
             ? g_byte_array_free_to_bytes (g_steal_pointer (&bytes))
             : NULL;
}

struct SbPartReader
{
  SbPackage *package;
  const char *part;
  Stream stream;
};

SbPartReader *
sb_part_reader_new (SbPackage *package, const char *part)
{
  zip_int64_t index = sb_package_locate (package, part);
  Stream stream = { index >= 0 ? zip_fopen_index (package->zip, index, 0) : NULL };

  return g_memdup2 (&(SbPartReader){ package, part, stream }, sizeof (SbPartReader));
}

void
sb_part_reader_free (SbPartReader *reader)
{
  g_clear_pointer (&reader->stream.file, zip_fclose);
  g_free (reader);
}

int
sb_part_reader_read (SbPartReader *reader, char *buffer, int room, GError **error)
{
  int length = reader->stream.file != NULL ? read_some (&reader->stream, buffer, room) : -1;

  return finish_part (reader->package, reader->part, &reader->stream, length >= 0, error) ? length
                                                                                          : -1;
}

static gboolean
ignore_node (xmlTextReader *reader, gpointer user_data, GError **error)
{
  return TRUE;
}

/* libzip compares the checksum at a part's end. */
static gboolean
check_part (SbPackage *package, const zip_stat_t *entry, GError **error)
{
  g_autoptr (zip_file_t) file = NULL;
  Stream stream = { NULL };
  char buffer[16 * SB_KIB];

  /* Other programs keep what they like in customXml. */
  if (entry->size > 0 && g_str_has_suffix (entry->name, ".xml") &&
      !g_str_has_prefix (entry->name, "customXml/"))
    return sb_package_walk (package, entry->name, ignore_node, NULL, error);

  stream.file = file = zip_fopen_index (package->zip, entry->index, 0);
  while (file != NULL && read_some (&stream, buffer, sizeof buffer) > 0)
    continue;

  return finish_part (package, entry->name, &stream, file != NULL, error);
}

gboolean
sb_package_check (const SbSource *source, GError **error)
{
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  zip_stat_t entry;

  for (guint64 i = 0; package != NULL && zip_stat_index (package->zip, i, 0, &entry) == 0; i++)
    if (!check_part (package, &entry, error))
      return FALSE;

  return package != NULL;
}

/* A prefix that is not declared, as in the manifests of OpenOffice 2, stays part of the name. */
static gboolean
is_called (const xmlChar *written, const char *name)
{
  const char *colon = strchr ((const char *) written, ':');

  return g_str_equal (colon != NULL ? colon + 1 : (const char *) written, name);
}

static gboolean
has_name (xmlTextReader *reader, const char *name)
{
  return is_called (xmlTextReaderConstLocalName (reader), name);
}

gboolean
sb_xml_is_start (xmlTextReader *reader, const char *name)
{
  return xmlTextReaderNodeType (reader) == XML_READER_TYPE_ELEMENT && has_name (reader, name);
}

gboolean
sb_xml_is_end (xmlTextReader *reader, const char *name)
{
  return (xmlTextReaderNodeType (reader) == XML_READER_TYPE_END_ELEMENT ||
          xmlTextReaderIsEmptyElement (reader) == 1) &&
         has_name (reader, name);
}

/* Of two with one local name, as id and r:id, the one with a namespace counts. */
char *
sb_xml_get_attribute (xmlTextReader *reader, const char *name)
{
  const xmlAttr *found = NULL;

  for (const xmlAttr *attribute = xmlTextReaderCurrentNode (reader)->properties; attribute != NULL;
       attribute = attribute->next)
    if (is_called (attribute->name, name) && (found == NULL || attribute->ns != NULL))
      found = attribute;

  if (found == NULL)
    return NULL;
  return g_strdup (found->children != NULL && found->children->content != NULL
                       ? (const char *) found->children->content
                       : "");
}

static void
relation_free (gpointer data)
{
  SbRelation *relation = data;

  g_free (relation->id);
  g_free (relation->type);
  g_free (relation->part);
  g_free (relation);
}

typedef struct
{
  const char *folder;
  GPtrArray *relations;
  gboolean wants_external;
} Listing;

static gboolean
add_relation (xmlTextReader *reader, gpointer user_data, GError **error)
{
  Listing *listing = user_data;
  g_autofree char *id = NULL;
  g_autofree char *type = NULL;
  g_autofree char *target = NULL;
  g_autofree char *mode = NULL;
  g_autofree char *path = NULL;
  gboolean is_external;

  if (!sb_xml_is_start (reader, "Relationship"))
    return TRUE;

  id = sb_xml_get_attribute (reader, "Id");
  type = sb_xml_get_attribute (reader, "Type");
  target = sb_xml_get_attribute (reader, "Target");
  mode = sb_xml_get_attribute (reader, "TargetMode");
  is_external = g_strcmp0 (mode, "External") == 0;
  if (id == NULL || type == NULL || target == NULL || (is_external && !listing->wants_external))
    return TRUE;

  path = g_canonicalize_filename (target, listing->folder);
  g_ptr_array_add (
      listing->relations,
      g_memdup2 (&(SbRelation){ g_steal_pointer (&id), g_path_get_basename (type),
                                g_strdup (is_external ? target : path + strspn (path, "/")),
                                is_external },
                 sizeof (SbRelation)));
  return TRUE;
}

static GPtrArray *
list_relations (SbPackage *package, const char *part, gboolean wants_external, GError **error)
{
  g_autoptr (GPtrArray) relations = g_ptr_array_new_with_free_func (relation_free);
  const char *name = strchr (part, '/') != NULL ? strrchr (part, '/') + 1 : part;
  g_autofree char *folder = g_strdup_printf ("/%.*s", (int) (name - part), part);
  g_autofree char *list = g_strdup_printf ("%s_rels/%s.rels", folder + 1, name);

  if (sb_package_has (package, list) &&
      !sb_package_walk (package, list, add_relation,
                        &(Listing){ folder, relations, wants_external }, error))
    return NULL;

  return g_steal_pointer (&relations);
}

GPtrArray *
sb_package_list_relations (SbPackage *package, const char *part, GError **error)
{
  return list_relations (package, part, FALSE, error);
}

GPtrArray *
sb_package_list_all_relations (SbPackage *package, const char *part, GError **error)
{
  return list_relations (package, part, TRUE, error);
}

const char *
sb_relations_find_type (GPtrArray *relations, const char *type)
{
  for (guint i = 0; i < relations->len; i++)
    if (g_str_equal (((SbRelation *) relations->pdata[i])->type, type))
      return ((SbRelation *) relations->pdata[i])->part;

  return NULL;
}
