/* SPDX-License-Identifier: MIT */

/* The offsets are those of PKWARE's APPNOTE, section 4.3. */

#include "archive/zip-checks.h"

#include <string.h>
#include <unistd.h>

#include "archive/methods.h"

#define END_BYTES 22
#define LOCATOR_BYTES 20
#define CENTRAL_BYTES 46
#define LOCAL_BYTES 30
#define MAX_COMPARED_BYTES 1024

SbZipDirectory
sb_zip_find_directory (SbSource *source)
{
  gint64 end = sb_source_find_last (source, source->size, END_BYTES + G_MAXUINT16, "PK\5\6", 4);
  gint64 end64 = sb_source_has_at (source, end - LOCATOR_BYTES, "PK\6\7")
                     ? sb_source_number_at (source, end - LOCATOR_BYTES + 8, 8)
                     : -1;
  SbZipDirectory directory = { -1, -1 };

  if (end < 0)
    return directory;

  directory.archive_end = end + END_BYTES + sb_source_number_at (source, end + 20, 2);
  if (sb_source_has_at (source, end64, "PK\6\6"))
    {
      directory.n_entries = sb_source_number_at (source, end64 + 32, 8);
      directory.offset = sb_source_number_at (source, end64 + 48, 8);
      return directory;
    }

  /* The directory lies right before the end record, whatever offset that states for it. */
  directory.n_entries = sb_source_number_at (source, end + 10, 2);
  directory.offset = end - sb_source_number_at (source, end + 12, 4);
  directory.archive_start = directory.offset - sb_source_number_at (source, end + 16, 4);
  if (directory.archive_start < 0 || !sb_source_has_at (source, directory.offset, "PK\1\2"))
    {
      directory.offset -= directory.archive_start;
      directory.archive_start = 0;
    }
  return directory;
}

static guint
get_u16 (const guint8 *bytes)
{
  return bytes[0] | (guint) bytes[1] << 8;
}

static guint32
get_u32 (const guint8 *bytes)
{
  return get_u16 (bytes) | get_u16 (bytes + 2) << 16;
}

/* Old writers use another separator or code page for each copy, which is no damage. */
static gboolean
is_comparable (guint8 byte)
{
  return byte < 0x80 && byte != '\\';
}

static gboolean
agrees_with_local (SbSource *source, gint64 archive_start, const guint8 *central)
{
  guint32 offset = get_u32 (central + 42);
  guint length = MIN (get_u16 (central + 28), MAX_COMPARED_BYTES);
  const guint8 *name = central + CENTRAL_BYTES;
  guint8 local[LOCAL_BYTES + MAX_COMPARED_BYTES];

  if (offset == G_MAXUINT32 ||
      pread (source->fd, local, LOCAL_BYTES + length, archive_start + offset) !=
          LOCAL_BYTES + length ||
      get_u16 (local + 26) != length)
    return TRUE;

  for (guint i = 0; i < length; i++)
    if (name[i] != local[LOCAL_BYTES + i] && is_comparable (name[i]) &&
        is_comparable (local[LOCAL_BYTES + i]))
      return FALSE;

  return TRUE;
}

/* Reads the start of the header at @at into @central, and moves @at to the next. */
static gboolean
read_central (SbSource *source, gint64 *at, guint8 *central)
{
  if (pread (source->fd, central, CENTRAL_BYTES + MAX_COMPARED_BYTES, *at) < CENTRAL_BYTES ||
      memcmp (central, "PK\1\2", 4) != 0)
    return FALSE;

  *at += CENTRAL_BYTES + get_u16 (central + 28) + get_u16 (central + 30) + get_u16 (central + 32);
  return TRUE;
}

gboolean
sb_zip_names_agree (SbSource *source, SbZipDirectory directory)
{
  guint8 central[CENTRAL_BYTES + MAX_COMPARED_BYTES] = { 0 };

  for (gint64 at = directory.offset; read_central (source, &at, central);)
    if (!agrees_with_local (source, directory.archive_start, central))
      return FALSE;

  return TRUE;
}

/* Takes the numbers that 32 bits cannot hold from the extra fields between @at and @end. */
static void
widen (SbSource *source, SbZipMember *member, gint64 at, gint64 end)
{
  gint64 *numbers[] = { &member->size, &member->packed_size, &member->offset };

  while (at < end && sb_source_number_at (source, at, 2) != SB_ZIP_EXTRA_ZIP64)
    at += 4 + sb_source_number_at (source, at + 2, 2);

  at += 4;
  for (gsize i = 0; i < G_N_ELEMENTS (numbers) && at + 8 <= end; i++)
    if (*numbers[i] == G_MAXUINT32)
      {
        *numbers[i] = sb_source_number_at (source, at, 8);
        at += 8;
      }
}

GArray *
sb_zip_list_members (SbSource *source, SbZipDirectory directory)
{
  GArray *members = g_array_new (FALSE, FALSE, sizeof (SbZipMember));
  guint8 central[CENTRAL_BYTES + MAX_COMPARED_BYTES];

  for (gint64 at = directory.offset;
       members->len < SB_MAX_ENTRIES && read_central (source, &at, central);)
    {
      SbZipMember member = { get_u32 (central + 42), get_u32 (central + 24), get_u32 (central + 20),
                             get_u32 (central + 16), get_u16 (central + 10) };
      gint64 extras_end = at - get_u16 (central + 32);

      if (MAX (member.offset, MAX (member.size, member.packed_size)) == G_MAXUINT32)
        widen (source, &member, extras_end - get_u16 (central + 30), extras_end);
      member.offset += directory.archive_start;
      if (member.packed_size >= 0 && member.packed_size <= source->size)
        g_array_append_val (members, member);
    }

  return members;
}

gint64
sb_zip_find_data (SbSource *source, const SbZipMember *member)
{
  guint8 local[LOCAL_BYTES];

  return pread (source->fd, local, sizeof local, member->offset) == sizeof local &&
                 memcmp (local, "PK\3\4", 4) == 0 && get_u16 (local + 8) == member->method
             ? member->offset + LOCAL_BYTES + get_u16 (local + 26) + get_u16 (local + 28)
             : -1;
}
