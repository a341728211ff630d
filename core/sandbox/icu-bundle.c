/* SPDX-License-Identifier: MIT */

#include "sandbox/icu-bundle.h"

#include <string.h>

enum
{
  TYPE_STRING = 0,
  TYPE_BINARY = 1,
  TYPE_TABLE32 = 4,
  TYPE_INT = 7,
  TYPE_ARRAY = 8,
  TYPE_INT_VECTOR = 14,
};

#define VALUE_BITS 28
#define NO_FALLBACK 1

/* What comes before the keys. Sizes are in words of four bytes. */
typedef struct
{
  SbResource root;
  guint32 n_indexes;
  guint32 keys_top;
  guint32 resources_top;
  guint32 bundle_top;
  guint32 max_table_length;
  guint32 attributes;
} Index;

/* The start of every file of ICU's: its DataHeader, padded to a multiple of 16 bytes. */
typedef struct
{
  guint16 size;
  guint8 magic[2];
  guint16 info_size;
  guint16 reserved;
  guint8 is_big_endian;
  guint8 charset;
  guint8 unit_bytes;
  guint8 also_reserved;
  char format[4];
  guint8 format_version[4];
  guint8 data_version[4];
  guint8 padding[8];
} Header;

struct SbBundle
{
  GByteArray *data;
  GHashTable *key_offsets;
  Index index;
};

static void
append (SbBundle *bundle, gconstpointer bytes, gsize size)
{
  g_byte_array_append (bundle->data, bytes, size);
}

static void
align (SbBundle *bundle, guint multiple, guint rest)
{
  while (bundle->data->len % multiple != rest)
    append (bundle, "", 1);
}

/* Every value but an integer starts with its length. */
static SbResource
start (SbBundle *bundle, guint32 type, guint32 length)
{
  SbResource resource;

  align (bundle, 4, 0);
  resource = type << VALUE_BITS | bundle->data->len / 4;
  append (bundle, &length, sizeof length);
  return resource;
}

SbBundle *
sb_bundle_new (const char *const *keys)
{
  SbBundle *bundle = g_new0 (SbBundle, 1);

  bundle->data = g_byte_array_new ();
  bundle->key_offsets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  append (bundle, &bundle->index, sizeof (Index));
  for (; *keys != NULL; keys++)
    {
      g_hash_table_insert (bundle->key_offsets, g_strdup (*keys),
                           GUINT_TO_POINTER (bundle->data->len));
      append (bundle, *keys, strlen (*keys) + 1);
    }

  align (bundle, 4, 0);
  bundle->index.keys_top = bundle->data->len / 4;
  return bundle;
}

SbResource
sb_bundle_int (gint32 number)
{
  return (guint32) TYPE_INT << VALUE_BITS | ((guint32) number & ((1U << VALUE_BITS) - 1));
}

SbResource
sb_bundle_add_ascii (SbBundle *bundle, const char *text)
{
  gsize length = strlen (text);
  SbResource resource = start (bundle, TYPE_STRING, length);

  for (gsize i = 0; i <= length; i++)
    append (bundle, &(guint16){ (guchar) text[i] }, sizeof (guint16));
  return resource;
}

SbResource
sb_bundle_add_bytes (SbBundle *bundle, const guint8 *bytes, guint size)
{
  SbResource resource;

  /* The bytes, which follow the length, start at a multiple of 16. */
  align (bundle, 16, 12);
  resource = start (bundle, TYPE_BINARY, size);
  append (bundle, bytes, size);
  return resource;
}

SbResource
sb_bundle_add_ints (SbBundle *bundle, const gint32 *numbers, guint count)
{
  SbResource resource = start (bundle, TYPE_INT_VECTOR, count);

  append (bundle, numbers, count * sizeof *numbers);
  return resource;
}

SbResource
sb_bundle_add_array (SbBundle *bundle, const SbResource *items, guint count)
{
  SbResource resource = start (bundle, TYPE_ARRAY, count);

  append (bundle, items, count * sizeof *items);
  return resource;
}

SbResource
sb_bundle_add_table (SbBundle *bundle, const SbMember *members, guint count)
{
  g_autofree guint32 *keys = g_new (guint32, count);
  g_autofree SbResource *values = g_new (SbResource, count);
  SbResource resource;
  guint length = 0;

  for (guint i = 0; i < count; i++)
    if (members[i].value != 0)
      {
        keys[length] = GPOINTER_TO_UINT (g_hash_table_lookup (bundle->key_offsets, members[i].key));
        values[length++] = members[i].value;
      }

  resource = start (bundle, TYPE_TABLE32, length);
  append (bundle, keys, length * sizeof *keys);
  append (bundle, values, length * sizeof *values);
  bundle->index.max_table_length = MAX (bundle->index.max_table_length, length);
  return resource;
}

GBytes *
sb_bundle_finish (SbBundle *bundle, SbResource root_table)
{
  static const Header header = {
    .size = sizeof (Header),
    .magic = { 0xda, 0x27 },
    .info_size = G_STRUCT_OFFSET (Header, padding) - G_STRUCT_OFFSET (Header, info_size),
    .is_big_endian = G_BYTE_ORDER == G_BIG_ENDIAN,
    .unit_bytes = sizeof (guint16),
    .format = { 'R', 'e', 's', 'B' },
    .format_version = { 1, 2 },
  };
  GByteArray *file = g_byte_array_sized_new (sizeof header + bundle->data->len);

  bundle->index.root = root_table;
  bundle->index.n_indexes = (sizeof (Index) - sizeof (SbResource)) / 4;
  bundle->index.resources_top = bundle->index.bundle_top = bundle->data->len / 4;
  bundle->index.attributes = NO_FALLBACK;
  memcpy (bundle->data->data, &bundle->index, sizeof (Index));
  g_byte_array_append (file, (const guint8 *) &header, sizeof header);
  g_byte_array_append (file, bundle->data->data, bundle->data->len);

  g_byte_array_unref (bundle->data);
  g_hash_table_unref (bundle->key_offsets);
  g_free (bundle);
  return g_byte_array_free_to_bytes (file);
}
