/* SPDX-License-Identifier: MIT */

#include "common/media/container.h"

#include <gst/base/gsttypefindhelper.h>
#include <gst/tag/tag.h>
#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "common/media/boxes.h"
#include "common/media/codecs.h"

/* Enough to tell a format. */
#define HEAD_BYTES (64 * SB_KIB)
#define ID3V1_BYTES 128
#define MAX_ID3V2_BYTES (32 * SB_MIB)

#define MP3_DECODER_DELAY_FRAMES 529
#define EBML_SEGMENT 0x18538067
#define EBML_TRACKS 0x1654ae6b
#define EBML_TRACK 0xae
#define EBML_CODEC 0x86
#define EBML_CODEC_DELAY 0x56aa
#define EBML_MAX_HEADER_BYTES 16
#define ASF_PROPERTIES_BYTES 104
#define ASF_BROADCAST 1
#define WAV_EXTENSIBLE 0xfffe
#define CODEC_CHUNK_BYTES 26
#define MAX_CHUNKS_BEFORE_CODEC 64
#define OGG_HEADER_BYTES 27
#define OGG_FIRST_PAGE 2
#define OGG_LAST_PAGE 4

/* Demuxers play a file as far as it goes, so each format's own count of its bytes is checked.
 * One that counts its samples has that noted, to be checked once they have been read. */
typedef gboolean WholeFunc (SbContainer *container, const guint8 *head);

/* What lies past the end reads as zeros. */
static guint8 *
read_at (const SbContainer *container, goffset offset, gsize length)
{
  guint8 *bytes = g_malloc0 (length);

  if (pread (container->fd, bytes, length, offset) < 0)
    g_debug ("Cannot read %s: %s", container->path, g_strerror (errno));
  return bytes;
}

static gboolean
holds (const SbContainer *container, guint64 n_bytes)
{
  return n_bytes <= (guint64) (container->end - container->start);
}

static void
take_tags (SbContainer *container, GstTagList *tags)
{
  if (tags == NULL)
    return;

  gst_tag_list_insert (container->tags, tags, GST_TAG_MERGE_KEEP);
  gst_tag_list_unref (tags);
}

static gboolean
read_id3v2 (SbContainer *container)
{
  g_autoptr (GstBuffer) header = gst_buffer_new_wrapped (
      read_at (container, container->start, GST_TAG_ID3V2_HEADER_SIZE), GST_TAG_ID3V2_HEADER_SIZE);
  gsize size = gst_tag_get_id3v2_tag_size (header);
  g_autoptr (GstBuffer) tag = NULL;

  if (size == 0 || size > MAX_ID3V2_BYTES || !holds (container, size))
    return FALSE;

  tag = gst_buffer_new_wrapped (read_at (container, container->start, size), size);
  take_tags (container, gst_tag_list_from_id3v2_tag (tag));
  container->start += (goffset) size;
  return TRUE;
}

static void
read_id3v1 (SbContainer *container)
{
  g_autofree guint8 *tag = read_at (container, container->end - ID3V1_BYTES, ID3V1_BYTES);

  if (!holds (container, ID3V1_BYTES) || memcmp (tag, "TAG", 3) != 0)
    return;

  take_tags (container, gst_tag_list_new_from_id3v1 (tag));
  container->end -= ID3V1_BYTES;
}

/* qtdemux ignores a track that is much shorter than the movie. It also ends a track too soon, by as
 * much as its edit list hides at the start. Told of no duration, it does neither. */
static void
take_movie_duration (SbContainer *container, goffset first_box)
{
  g_autofree guint8 *header = read_at (container, first_box, 40);
  gboolean is_long = header[8] == 1;
  guint32 timescale = GST_READ_UINT32_BE (header + (is_long ? 28 : 20));
  int offset = is_long ? 36 : 24;

  if (memcmp (header + 4, "mvhd", 4) != 0 || timescale == 0 ||
      (is_long && GST_READ_UINT32_BE (header + 32) != 0))
    return;

  container->duration = (double) GST_READ_UINT32_BE (header + offset) / timescale;
  container->blank = first_box + offset;
}

typedef struct
{
  goffset start, end;
} Span;

/* Returns the content of the next box of @type in @rest, and moves past it. It is empty if
 * there is none. */
static Span
find_box (const SbContainer *container, Span *rest, const char *type)
{
  while (rest->start < rest->end)
    {
      g_autofree guint8 *header = read_at (container, rest->start, SB_BOX_MAX_HEADER_BYTES);
      guint64 size = sb_box_read_size (header);

      if (size < 8 || size > (guint64) (rest->end - rest->start))
        break;

      rest->start += (goffset) size;
      if (memcmp (header + 4, type, 4) == 0)
        return (Span){ rest->start - (goffset) size + 8, rest->start };
    }

  return (Span){ 0 };
}

/* The first track that describes its colours decides. The flag follows three codes of 16 bits. */
static gboolean
states_full_range (const SbContainer *container, Span movie)
{
  static const char *const path[] = { "mdia", "minf", "stbl", "stsd" };

  for (Span box; (box = find_box (container, &movie, "trak")).end > 0;)
    {
      g_autofree guint8 *formats = NULL;
      const guint8 *colors;
      gsize size;

      for (gsize i = 0; i < G_N_ELEMENTS (path); i++)
        box = find_box (container, &(Span){ box.start, box.end }, path[i]);
      size = MIN (box.end - box.start, HEAD_BYTES);
      formats = read_at (container, box.start, size + 16);
      if ((colors = memmem (formats, size, "colrnclx", 8)) != NULL)
        return colors[14] >> 7;
    }

  return FALSE;
}

/* Phones append data of their own after the last box. */
static gboolean
is_whole_mp4 (SbContainer *container, const guint8 *head)
{
  for (goffset at = container->start; at < container->end;)
    {
      g_autofree guint8 *header = read_at (container, at, SB_BOX_MAX_HEADER_BYTES);
      g_autofree char *type = g_strndup ((char *) header + 4, 4);
      guint64 size = sb_box_read_size (header);

      if (g_str_equal (type, "moov"))
        {
          take_movie_duration (container, at + 8);
          container->has_full_range = states_full_range (
              container,
              (Span){ at + 8, at + (goffset) MIN (size, (guint64) (container->end - at)) });
        }
      if (g_str_equal (type, "moof"))
        container->is_indexed = FALSE;
      if (size < 8 || size > (guint64) (container->end - at))
        return size == 0 ||
               !g_strv_contains ((const char *const[]){ "mdat", "moof", "moov", NULL }, type);
      at += (goffset) size;
    }

  return TRUE;
}

/* Returns G_MAXUINT64 for a size that is unknown. */
static guint64
read_ebml_size (const guint8 **at)
{
  int length = CLAMP (8 - g_bit_nth_msf (**at, -1), 1, 8);
  guint64 mask = G_MAXUINT64 >> (64 - 7 * length);
  guint64 size = (GST_READ_UINT64_BE (*at) >> (64 - 8 * length)) & mask;

  *at += length;
  return size == mask ? G_MAXUINT64 : size;
}

/* Returns the content of the next element with @id that lies whole in @rest, and moves past it. */
static SbBox
find_element (SbBox *rest, guint32 id)
{
  while (rest->size > 1)
    {
      int id_bytes = CLAMP (8 - g_bit_nth_msf (rest->data[0], -1), 1, 4);
      guint32 found = GST_READ_UINT32_BE (rest->data) >> (32 - 8 * id_bytes);
      const guint8 *at = rest->data + id_bytes;
      guint64 size = read_ebml_size (&at);
      gsize header = at - rest->data;

      if (header > rest->size || size > rest->size - header)
        break;

      *rest = (SbBox){ rest->data + header + size, rest->size - header - size };
      if (found == id)
        return (SbBox){ (guint8 *) at, size };
    }

  return (SbBox){ NULL };
}

static void
read_aac_delay (SbContainer *container, SbBox segment)
{
  SbBox tracks = find_element (&segment, EBML_TRACKS);

  for (SbBox track; (track = find_element (&tracks, EBML_TRACK)).data != NULL;)
    {
      SbBox codec = find_element (&(SbBox){ track.data, track.size }, EBML_CODEC);
      SbBox delay = find_element (&track, EBML_CODEC_DELAY);

      if (codec.size >= 5 && memcmp (codec.data, "A_AAC", 5) == 0 && delay.size > 0 &&
          delay.size <= 8)
        container->aac_delay =
            (double) (GST_READ_UINT64_BE (delay.data) >> (64 - 8 * delay.size)) / GST_SECOND;
    }
}

/* A recorder that streams its file cannot know the size. */
static gboolean
is_whole_matroska (SbContainer *container, const guint8 *head)
{
  const guint8 *at = head + 4;
  guint64 size = read_ebml_size (&at);

  if (size > SB_KIB || GST_READ_UINT32_BE (at + size) != EBML_SEGMENT)
    return TRUE;

  at += size + 4;
  size = read_ebml_size (&at);
  read_aac_delay (container,
                  (SbBox){ (guint8 *) at, HEAD_BYTES - EBML_MAX_HEADER_BYTES - (at - head) });
  container->is_indexed = size != G_MAXUINT64;
  return !container->is_indexed || holds (container, size + (at - head));
}

/* A program that writes to a pipe states no size, or nearly 2 or 4 GB. Some state 8 bytes too many.
 */
static gboolean
is_whole_riff (SbContainer *container, const guint8 *head)
{
  guint32 size = head[0] == 'F' ? GST_READ_UINT32_BE (head + 4) : GST_READ_UINT32_LE (head + 4);

  return size >= 0x7fff0000 || holds (container, size);
}

/* Returns: (nullable): the start of the content of the chunk @id, in a WAV or an AIFF. */
static guint8 *
read_codec_chunk (const SbContainer *container, const char *id, gboolean is_big_endian)
{
  goffset at = container->start + 12;

  for (guint i = 0; i < MAX_CHUNKS_BEFORE_CODEC && at < container->end; i++)
    {
      g_autofree guint8 *header = read_at (container, at, 8);
      goffset size =
          is_big_endian ? GST_READ_UINT32_BE (header + 4) : GST_READ_UINT32_LE (header + 4);

      if (memcmp (header, id, 4) == 0)
        return read_at (container, at + 8, CODEC_CHUNK_BYTES);
      at += 8 + size + size % 2;
    }

  return NULL;
}

static void
note_wav_codec (SbContainer *container, guint tag)
{
  /* Those without a name are read, so a failure is not the codec's. 0 is no codec. */
  static const struct
  {
    guint tag;
    const char *name;
  } codecs[] = {
    { 0x00 },
    { 0x01 },
    { 0x02 },
    { 0x03 },
    { 0x06 },
    { 0x07 },
    { 0x11 },
    { 0x45 },
    { 0x50 },
    { 0x55 },
    { 0x10, "OKI ADPCM" },
    { 0x20, "Yamaha ADPCM" },
    { 0x22, "TrueSpeech" },
    { 0x31, "GSM" },
    { 0x42, "G.723.1" },
    { 0x200, "Creative ADPCM" },
    { 0x28f, "G.722" },
    { 0x5346, "Flash ADPCM" },
  };

  g_snprintf (container->odd_codec, sizeof container->odd_codec, "WAV format 0x%04x", tag);
  for (gsize i = 0; i < G_N_ELEMENTS (codecs); i++)
    if (codecs[i].tag == tag)
      g_strlcpy (container->odd_codec, codecs[i].name ?: "", sizeof container->odd_codec);
}

static gboolean
is_whole_wav (SbContainer *container, const guint8 *head)
{
  g_autofree guint8 *format = read_codec_chunk (container, "fmt ", FALSE);

  if (format != NULL)
    note_wav_codec (
        container,
        GST_READ_UINT16_LE (format + (GST_READ_UINT16_LE (format) == WAV_EXTENSIBLE ? 24 : 0)));
  return is_whole_riff (container, head);
}

/* aiffparse reads nothing that is compressed. */
static gboolean
is_whole_aiff (SbContainer *container, const guint8 *head)
{
  static const char *const plain[] = { "NONE", "sowt", "twos", "fl32", "FL32", "fl64", "", NULL };
  g_autofree guint8 *common = read_codec_chunk (container, "COMM", TRUE);
  g_autofree char *code =
      common != NULL && head[11] == 'C' ? g_strndup ((char *) common + 18, 4) : NULL;

  if (code != NULL && !g_strv_contains (plain, code))
    g_snprintf (container->odd_codec, sizeof container->odd_codec, "AIFF-C \"%s\"",
                g_strcanon (code, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " ", '?'));
  return is_whole_riff (container, head);
}

/* Streams all begin at the start of the file, unless it is a chain of several recordings. */
static gboolean
is_whole_ogg (SbContainer *container, const guint8 *head)
{
  gboolean has_data = FALSE, has_ended = FALSE;
  goffset at = container->start;

  while (at < container->end)
    {
      g_autofree guint8 *page = read_at (container, at, OGG_HEADER_BYTES + G_MAXUINT8);

      if (memcmp (page, "OggS", 4) != 0)
        return has_ended;

      container->is_chained |= has_data && (page[5] & OGG_FIRST_PAGE) != 0;
      has_data |= (page[5] & OGG_FIRST_PAGE) == 0;
      has_ended = (page[5] & OGG_LAST_PAGE) != 0;
      at += OGG_HEADER_BYTES + page[26];
      for (int i = 0; i < page[26]; i++)
        at += page[OGG_HEADER_BYTES + i];
    }

  return at == container->end;
}

static int
measure_mp3_frame (const guint8 *header)
{
  static const int rates[] = { 44100, 48000, 32000, 1 };
  static const int shifts_by_version[] = { 2, 2, 1, 0 };
  int shift = shifts_by_version[header[1] >> 3 & 3];
  int rate = MAX (1, rates[header[2] >> 2 & 3] >> shift);
  int kbps = sb_mp3_get_bitrates (rate)[MAX (1, header[2] >> 4) - 1];

  return (shift == 0 ? 144000 : 72000) * kbps / rate + (header[2] >> 1 & 1);
}

/* The first frame may be a Xing header that counts the others, with a part from LAME that states
 * their padding. GStreamer heeds that part only if LAME itself wrote it, and not FFmpeg. So
 * it is read here, and the parser starts after it. */
static gboolean
read_mp3_length (SbContainer *container, const guint8 *head)
{
  const guint8 *xing = memmem (head, 42, "Xing", 4);
  const guint8 *lame;
  guint32 padding;

  read_id3v1 (container);
  if ((xing == NULL && (xing = memmem (head, 42, "Info", 4)) == NULL) || (xing[7] & 3) != 3)
    return TRUE;

  container->start = MIN (container->start + measure_mp3_frame (head), container->end);
  container->n_frames = (gint64) GST_READ_UINT32_BE (xing + 8) * ((head[1] & 8) != 0 ? 1152 : 576);
  lame = xing + 16 + ((xing[7] & 4) != 0 ? 100 : 0) + ((xing[7] & 8) != 0 ? 4 : 0);
  if (lame[0] != 'L')
    return TRUE;

  padding = GST_READ_UINT24_BE (lame + 21);
  container->n_delay_frames = (int) (padding >> 12) + MP3_DECODER_DELAY_FRAMES;
  container->n_frames -= (padding >> 12) + (padding & 0xfff);
  return TRUE;
}

/* Each tag states its size at its start, and again after its end. */
static gboolean
is_whole_flv (SbContainer *container, const guint8 *head)
{
  g_autofree guint8 *end = read_at (container, container->end - 4, 4);
  g_autofree guint8 *tag = read_at (container, container->end - 4 - GST_READ_UINT32_BE (end), 4);

  return GST_READ_UINT24_BE (tag + 1) + 11 == GST_READ_UINT32_BE (end);
}

/* The file's properties are an object in the header. Those of a broadcast state no size. */
static gboolean
is_whole_asf (SbContainer *container, const guint8 *head)
{
  static const char id[] = "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11\x8e\xe4\x00\xc0\x0c\x20\x53\x65";
  const guint8 *properties = memmem (head, HEAD_BYTES - ASF_PROPERTIES_BYTES, id, sizeof id - 1);

  return properties == NULL || (properties[88] & ASF_BROADCAST) != 0 ||
         holds (container, GST_READ_UINT64_LE (properties + 40));
}

/* A program that writes to a pipe states the largest size. */
static gboolean
is_whole_au (SbContainer *container, const guint8 *head)
{
  guint64 size = GST_READ_UINT32_BE (head + 8);

  return head[0] != '.' || size == G_MAXUINT32 ||
         holds (container, GST_READ_UINT32_BE (head + 4) + size);
}

/* A recording of a broadcast may start and stop anywhere. */
static gboolean
note_multiplex (SbContainer *container, const guint8 *head)
{
  container->is_multiplex = TRUE;
  return TRUE;
}

/* The low 36 bits of these, in STREAMINFO. */
static gboolean
read_flac_length (SbContainer *container, const guint8 *head)
{
  container->n_frames =
      (gint64) (GST_READ_UINT64_BE (head + 18) & G_GUINT64_CONSTANT (0xfffffffff));
  return TRUE;
}

static const struct
{
  const char *caps;
  const char *format;
  const char *demuxer;
  gboolean is_indexed;
  WholeFunc *is_whole;
} kinds[] = {
  { "video/quicktime, variant=iso", "mp4", "qtdemux", TRUE, is_whole_mp4 },
  { "video/quicktime", "mov", "qtdemux", TRUE, is_whole_mp4 },
  { "audio/x-m4a", "m4a", "qtdemux", TRUE, is_whole_mp4 },
  { "application/x-3gp", "3gp", "qtdemux", TRUE, is_whole_mp4 },
  { "video/webm; audio/webm", "webm", "matroskademux", TRUE, is_whole_matroska },
  { "video/x-matroska; audio/x-matroska", "mkv", "matroskademux", TRUE, is_whole_matroska },
  { "audio/ogg; video/ogg; application/ogg", "ogg", "oggdemux", TRUE, is_whole_ogg },
  { "audio/x-wav; audio/x-rf64", "wav", "wavparse", TRUE, is_whole_wav },
  { "audio/x-aiff", "aiff", "aiffparse", TRUE, is_whole_aiff },
  { "video/x-msvideo", "avi", "avidemux", TRUE, is_whole_riff },
  { "video/x-flv", "flv", "flvdemux", FALSE, is_whole_flv },
  { "video/x-ms-asf", "asf", "asfdemux", FALSE, is_whole_asf },
  { "video/mpegts", "mpegts", "tsdemux", FALSE, note_multiplex },
  { "video/mpeg, systemstream=true", "mpeg", "mpegpsdemux", FALSE, note_multiplex },
  { "audio/x-au", "au", "auparse", FALSE, is_whole_au },
  { "audio/x-ac3", "ac3", "ac3parse" },
  { "audio/x-eac3", "eac3", "ac3parse" },
  { "audio/x-dts", "dts", "dcaparse" },
  { "audio/mpeg, mpegversion=1, layer=[1,2]", "mp2", "mpegaudioparse" },
  { "audio/mpeg, mpegversion=1", "mp3", "mpegaudioparse", FALSE, read_mp3_length },
  { "audio/mpeg", "aac", "aacparse" },
  { "audio/x-flac", "flac", "flacparse", FALSE, read_flac_length },
  { "audio/x-amr-nb-sh; audio/x-amr-wb-sh", "amr", "amrparse" },
};

static gboolean
identify (SbContainer *container, GError **error)
{
  g_autofree guint8 *head = read_at (container, container->start, HEAD_BYTES);
  gsize length = MIN (HEAD_BYTES, container->end - container->start);
  GstTypeFindProbability chance = GST_TYPE_FIND_NONE;
  g_autoptr (GstCaps) type = gst_type_find_helper_for_data (NULL, head, length, &chance);

  for (gsize i = 0; chance >= GST_TYPE_FIND_POSSIBLE && i < G_N_ELEMENTS (kinds); i++)
    {
      g_autoptr (GstCaps) known = gst_caps_from_string (kinds[i].caps);

      if (!gst_caps_is_subset (type, known))
        continue;

      container->format = kinds[i].format;
      container->demuxer = kinds[i].demuxer;
      container->is_indexed = kinds[i].is_indexed;
      if (kinds[i].is_whole != NULL && !kinds[i].is_whole (container, head))
        return sb_container_fail (container, "its end is missing", error);
      return !container->is_chained ||
             sb_fail (
                 error, SB_ERROR_INVALID_ARGUMENTS,
                 "%s is a chain of several Ogg recordings. Save them as one, or one to a file.",
                 container->path);
    }

  if (memcmp (head, "ID3", 3) == 0)
    return sb_container_fail (container, "it ends inside its tags", error);
  return sb_fail (
      error, SB_ERROR_INVALID_ARGUMENTS,
      "%s is not audio or video in a format that can be read: MP4, MOV, WebM, MKV, AVI, "
      "FLV, WMV, MPEG-TS, MPEG-PS, WAV, AIFF, AU, MP3, AAC, M4A, FLAC, Ogg, WMA, AC-3, DTS or AMR.",
      container->path);
}

gboolean
sb_container_open (SbContainer *container, const char *path, int fd, GError **error)
{
  *container = (SbContainer){ g_strdup (path), fd, 0, lseek (fd, 0, SEEK_END),
                              .tags = gst_tag_list_new_empty () };
  if (container->end <= 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s is empty. Fetch or make it again.",
                    path);

  while (read_id3v2 (container))
    ;
  return identify (container, error);
}

void
sb_container_clear (SbContainer *container)
{
  g_clear_pointer (&container->tags, gst_tag_list_unref);
  g_clear_pointer (&container->path, g_free);
  sb_clear_fd (&container->fd);
}

gboolean
sb_container_fail_demuxing (const SbContainer *container, const char *reason, GError **error)
{
  if (container->odd_codec[0] == '\0')
    return sb_container_fail (container, reason, error);

  return sb_fail (
      error, SB_ERROR_INVALID_ARGUMENTS,
      "The sound of %s is in a codec that cannot be read: %s. The user can save it as a "
      "plain WAV, or as FLAC or MP3.",
      container->path, container->odd_codec);
}

gboolean
sb_container_fail (const SbContainer *container, const char *reason, GError **error)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s is cut short or damaged (%s). Try another copy of it.", container->path,
                  reason);
}
