/* SPDX-License-Identifier: MIT */

/* The layout is that of Microsoft's [MS-CFB]. */

#include "document/office/ole.h"

#define HEADER_BYTES 512
#define HEADER_SECTOR_SHIFT 30
#define HEADER_TABLE_COUNT 44
#define HEADER_DIRECTORY 48
#define HEADER_MORE_TABLES 68
#define HEADER_TABLES 76

#define ENTRY_BYTES 128
#define ENTRY_LEFT 68
#define ENTRY_RIGHT 72
#define ENTRY_CHILD 76

#define MINI_SECTOR_BYTES 64
#define FREE G_MAXUINT32

typedef struct
{
  const guint8 *data;
  gsize size;
  gsize sector_bytes;
  GArray *next; /* for each sector, the following one of its stream */
} Ole;

static guint32
get_word (const Ole *ole, gsize offset)
{
  guint32 word = FREE;

  if (offset + sizeof word <= ole->size)
    memcpy (&word, ole->data + offset, sizeof word);
  return GUINT32_FROM_LE (word);
}

static gsize
locate (const Ole *ole, gsize sector)
{
  return (sector + 1) * ole->sector_bytes;
}

/* Fails if a stream leads past the end. */
static gboolean
read_allocation (Ole *ole)
{
  guint32 count = get_word (ole, HEADER_TABLE_COUNT);
  gsize slot = HEADER_TABLES, end = HEADER_BYTES, link = HEADER_MORE_TABLES;

  for (guint32 i = 0; i < count; i++, slot += 4)
    {
      gsize table;

      if (slot == end)
        {
          slot = locate (ole, get_word (ole, link));
          end = link = slot + ole->sector_bytes - 4;
        }

      table = locate (ole, get_word (ole, slot));
      if (table >= ole->size || locate (ole, i) >= ole->size)
        return FALSE;

      for (gsize offset = table; offset < table + ole->sector_bytes; offset += 4)
        {
          guint32 next = get_word (ole, offset);

          if (locate (ole, ole->next->len) < ole->size)
            g_array_append_val (ole->next, next);
        }
    }

  for (guint i = 0; i < ole->next->len; i++)
    if (g_array_index (ole->next, guint32, i) >= ole->next->len &&
        g_array_index (ole->next, guint32, i) <= G_MAXINT32)
      return FALSE;

  return TRUE;
}

/* Returns: the offset of each entry. */
static GArray *
list_entries (const Ole *ole)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (gsize));
  guint32 sector = get_word (ole, HEADER_DIRECTORY);

  for (guint i = 0; i < ole->next->len && sector < ole->next->len; i++)
    {
      gsize end = MIN (locate (ole, sector + 1), ole->size);

      for (gsize offset = locate (ole, sector); offset + ENTRY_BYTES <= end; offset += ENTRY_BYTES)
        g_array_append_val (entries, offset);
      sector = g_array_index (ole->next, guint32, sector);
    }

  return entries;
}

static SbFormat
identify_stream (const guint8 *wide_name, SbStreamFunc other, gpointer user_data)
{
  static const struct
  {
    const char *name;
    SbFormat format;
  } streams[] = {
    { "EncryptedPackage", SB_FORMAT_LOCKED },
    { "PowerPoint Document", SB_FORMAT_PPT },
    { "WordDocument", SB_FORMAT_DOC },
    { "Workbook", SB_FORMAT_XLS },
  };
  char name[32] = "";

  for (gsize i = 0; i < sizeof name - 1; i++)
    name[i] = (char) wide_name[i * 2];
  for (gsize i = 0; i < G_N_ELEMENTS (streams); i++)
    if (g_ascii_strcasecmp (name, streams[i].name) == 0)
      return streams[i].format;

  other (g_str_is_ascii (name) ? name : "", user_data);
  return SB_FORMAT_OTHER;
}

/* Only the root's own streams count: those further down belong to embedded objects. */
static SbFormat
identify_root (const Ole *ole, GArray *entries, SbStreamFunc other, gpointer user_data)
{
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 first = get_word (ole, g_array_index (entries, gsize, 0) + ENTRY_CHILD);
  SbFormat format = SB_FORMAT_OTHER;

  g_array_append_val (queue, first);
  for (guint i = 0; i < queue->len && i <= entries->len * 2 && format == SB_FORMAT_OTHER; i++)
    if (g_array_index (queue, guint32, i) < entries->len)
      {
        gsize entry = g_array_index (entries, gsize, g_array_index (queue, guint32, i));
        guint32 siblings[] = { get_word (ole, entry + ENTRY_LEFT),
                               get_word (ole, entry + ENTRY_RIGHT) };

        format = identify_stream (ole->data + entry, other, user_data);
        g_array_append_vals (queue, siblings, G_N_ELEMENTS (siblings));
      }

  return format;
}

gboolean
sb_ole_identify (const SbSource *source, SbFormat *format, SbStreamFunc other, gpointer user_data,
                 GError **error)
{
  g_autoptr (GArray) next = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) entries = NULL;
  Ole ole = { .next = next };

  ole.data = g_bytes_get_data (source->bytes, &ole.size);
  ole.sector_bytes = (get_word (&ole, HEADER_SECTOR_SHIFT) & G_MAXUINT16) == 12 ? 4096 : 512;
  if (!read_allocation (&ole) || (entries = list_entries (&ole))->len == 0)
    return sb_source_fail (source, error,
                           "damaged or cut short: some of it is missing. Get it again.");

  *format = identify_root (&ole, entries, other, user_data);
  return TRUE;
}

/* Looks at each place where a stream can start. */
gboolean
sb_ole_seems_locked (const SbSource *source)
{
  static const char *const starts[] = {
    /* The FIB, whose flag fEncrypted is tested below. */
    [SB_FORMAT_DOC] = "\\xec\\xa5",
    /* A FilePass record after the first BOF, and perhaps a WriteProtect. */
    [SB_FORMAT_XLS] = "\\x09\\x08\\x10\\0.{16}(?:\\x86\\0\\0\\0)?\\x2f\\0",
    /* The header token of the CurrentUserAtom. */
    [SB_FORMAT_PPT] = "\\0\\0\\xf6\\x0f.{8}\\xdf\\xc4\\xd1\\xf3",
  };
  g_autoptr (GRegex) start = g_regex_new (starts[source->format],
                                          G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
  gsize size;
  const char *data = g_bytes_get_data (source->bytes, &size);

  for (gsize offset = HEADER_BYTES; offset + MINI_SECTOR_BYTES <= size; offset += MINI_SECTOR_BYTES)
    if (g_regex_match_full (start, data + offset, MINI_SECTOR_BYTES, 0, 0, NULL, NULL))
      return source->format != SB_FORMAT_DOC || (data[offset + 11] & 1) != 0;

  return FALSE;
}
