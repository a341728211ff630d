/* SPDX-License-Identifier: MIT */

#include "archive/rar-checks.h"

#define MAX_END_BYTES G_GINT64_CONSTANT (8)

#define RAR4_HAS_DATA 0x8000
#define RAR4_MIN_HEADER_BYTES 7

#define RAR5_SIGNATURE_BYTES 8
#define RAR5_HAS_EXTRA 1
#define RAR5_HAS_DATA 2
#define RAR5_FILE_HAS_TIME 2
#define RAR5_FILE_HAS_CRC 4

static gint64
find_end_mark (SbSource *source, gint64 before, gint64 span)
{
  gint64 rar4 = sb_source_find_last (source, before, span, "\xc4\x3d\x7b\x00\x40\x07\x00", 7);
  gint64 rar5 = sb_source_find_last (source, before, span, "\x1d\x77\x56\x51\x03\x05\x04\x00", 8);

  return rar4 >= 0 ? rar4 + 7 : rar5 >= 0 ? rar5 + 8 : -1;
}

gint64
sb_rar_find_end (SbSource *source, gint64 position)
{
  gint64 end = find_end_mark (source, position + MAX_END_BYTES, 2 * MAX_END_BYTES);

  /* A recovery record may lie before the mark, and some transfers pad a file. */
  return end >= 0 ? end : find_end_mark (source, source->size, 4 * SB_KIB);
}

static gint64
find_rar4_crc (SbSource *source, gint64 block, gint64 content)
{
  while (block < content)
    {
      gint64 flags = sb_source_number_at (source, block + 3, 2);
      gint64 length = sb_source_number_at (source, block + 5, 2);

      if (length < RAR4_MIN_HEADER_BYTES)
        break;
      if (block + length == content)
        return sb_source_number_at (source, block + 16, 4);

      block += length + (flags & RAR4_HAS_DATA ? sb_source_number_at (source, block + 7, 4) : 0);
    }

  return -1;
}

/* Seven bits to a byte, the lowest first. Advances @at. */
static gint64
read_varint (SbSource *source, gint64 *at)
{
  gint64 number = 0;
  gint64 byte = 0x80;

  for (int shift = 0; byte >= 0x80; shift += 7)
    if ((byte = sb_source_number_at (source, (*at)++, 1)) > 0 && shift < 56)
      number |= (byte & 0x7f) << shift;

  return number;
}

static gint64
read_rar5_file_crc (SbSource *source, gint64 at)
{
  gint64 flags = read_varint (source, &at);

  read_varint (source, &at); /* the size */
  read_varint (source, &at); /* the attributes */
  at += flags & RAR5_FILE_HAS_TIME ? 4 : 0;
  return flags & RAR5_FILE_HAS_CRC ? sb_source_number_at (source, at, 4) : -1;
}

static gint64
find_rar5_crc (SbSource *source, gint64 block, gint64 content)
{
  while (block < content)
    {
      gint64 at = block + 4;
      gint64 length = read_varint (source, &at);
      gint64 end = at + length;
      gint64 flags;

      read_varint (source, &at); /* the type */
      flags = read_varint (source, &at);
      if (flags & RAR5_HAS_EXTRA)
        read_varint (source, &at);

      block = end + (flags & RAR5_HAS_DATA ? read_varint (source, &at) : 0);
      if (end == content)
        return read_rar5_file_crc (source, at);
    }

  return -1;
}

gint64
sb_rar_find_crc (SbSource *source, gint64 block, gint64 content)
{
  if (sb_source_has_at (source, 0, "Rar!\x1a\x07\x01"))
    return find_rar5_crc (source, MAX (block, RAR5_SIGNATURE_BYTES), content);

  /* RAR 4's signature is a block too. */
  return sb_source_has_at (source, 0, "Rar!") ? find_rar4_crc (source, block, content) : -1;
}
