/* SPDX-License-Identifier: MIT */

/* The ZIP of XML parts that an Office or ODF file is. */

#pragma once

#include <libxml/xmlreader.h>

#include "document/source.h"

typedef struct SbPackage SbPackage;

/* @source must outlive it. */
SbPackage *sb_package_open (const SbSource *source, GError **error);
void sb_package_free (SbPackage *package);

/* A part's name has no slash first, and neither its case nor its percent-encoding matters. */
gboolean sb_package_has (SbPackage *package, const char *part);

/* Returns: the index of @part in the ZIP, or -1. */
gint64 sb_package_locate (SbPackage *package, const char *part);

/* Gives @each every node of @part in turn, and fails if that does, or if the part is missing or
 * damaged. It streams, and loads no entity. */
typedef gboolean (*SbNodeFunc) (xmlTextReader *reader, gpointer user_data, GError **error);
gboolean sb_package_walk (SbPackage *package, const char *part, SbNodeFunc each, gpointer user_data,
                          GError **error);

/* Takes what need not be parsed out of each piece of a part, in place, and returns the new length.
 * A NUL follows the piece. */
typedef gsize SbSiftFunc (char *xml, gsize length, gpointer user_data);

typedef struct
{
  SbSiftFunc *func;
  gpointer user_data;
} SbSieve;

/* As sb_package_walk(), through @sax, which is faster. A handler stops it by setting *@error, so
 * @error must not be NULL. @sieve may be. */
gboolean sb_package_parse (SbPackage *package, const char *part, const SbSieve *sieve,
                           xmlSAXHandler *sax, gpointer user_data, GError **error);

GBytes *sb_package_load (SbPackage *package, const char *part, GError **error);

/* Reads a part's bytes piece by piece. @package and @part must outlive it. */
typedef struct SbPartReader SbPartReader;
SbPartReader *sb_part_reader_new (SbPackage *package, const char *part);
void sb_part_reader_free (SbPartReader *reader);

/* Returns: how many bytes it has read, which is 0 at the end, or -1. */
int sb_part_reader_read (SbPartReader *reader, char *buffer, int room, GError **error);

typedef struct
{
  char *id;
  char *type; /* the last segment, such as "worksheet" */
  char *part; /* or the address of what is outside the package */
  gboolean is_external;
} SbRelation;

/* What an Office file's @part refers to inside the package; "" stands for the package itself. */
GPtrArray *sb_package_list_relations (SbPackage *package, const char *part, GError **error);

/* The same, with what is outside the package too. */
GPtrArray *sb_package_list_all_relations (SbPackage *package, const char *part, GError **error);

/* Returns: (transfer none) (nullable): the first part of @type. */
const char *sb_relations_find_type (GPtrArray *relations, const char *type);

/* Names are local: Office's two editions have different namespaces. */
gboolean sb_xml_is_start (xmlTextReader *reader, const char *name);
gboolean sb_xml_is_end (xmlTextReader *reader, const char *name); /* also for <name/> */
char *sb_xml_get_attribute (xmlTextReader *reader, const char *name);

/* Fails if any part is damaged. */
gboolean sb_package_check (const SbSource *source, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPackage, sb_package_free)
