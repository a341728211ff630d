/* SPDX-License-Identifier: MIT */

#include "archive/zip-content.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

#define BLOCK_BYTES ((gint64) (128 * SB_KIB))

struct SbZipContent
{
  SbSource *source;
  GArray *members; /* of SbZipMember, by their offsets */

  /* The entry that is being read. */
  const SbZipMember *member;
  SbZipBlockFunc func;
  gpointer user_data;
  gint64 position, end; /* in the file */
  gint64 n_given;
  guint32 crc;

  struct inflate_state state;
  guint8 in[BLOCK_BYTES];
  guint8 out[BLOCK_BYTES];
};

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  const SbZipMember *first = a, *second = b;

  return (first->offset > second->offset) - (first->offset < second->offset);
}

SbZipContent *
sb_zip_content_new (SbSource *source, SbZipDirectory directory)
{
  SbZipContent *content = g_new (SbZipContent, 1);

  content->source = source;
  content->members = sb_zip_list_members (source, directory);
  g_array_sort (content->members, compare_offsets);
  return content;
}

void
sb_zip_content_free (SbZipContent *content)
{
  g_array_unref (content->members);
  g_free (content);
}

/* It can only be the last one whose header lies before @start. */
static const SbZipMember *
find_member (SbZipContent *content, gint64 start)
{
  const SbZipMember *members = (const SbZipMember *) content->members->data;
  guint low = 0, high = content->members->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (members[middle].offset < start)
        low = middle + 1;
      else
        high = middle;
    }

  return low > 0 && sb_zip_find_data (content->source, &members[low - 1]) == start
             ? &members[low - 1]
             : NULL;
}

/* Returns the length, which is 0 at the entry's end or if the file cannot be read. */
static gsize
read_block (SbZipContent *content)
{
  gssize length = pread (content->source->fd, content->in,
                         MIN (content->end - content->position, BLOCK_BYTES), content->position);

  content->position += MAX (length, 0);
  return MAX (length, 0);
}

static gboolean
give (SbZipContent *content, const guint8 *bytes, gsize length)
{
  if ((gint64) length > content->member->size - content->n_given)
    return FALSE;

  content->crc = crc32_gzip_refl (content->crc, bytes, length);
  content->func (bytes, length, content->n_given, content->position, content->user_data);
  content->n_given += (gint64) length;
  return TRUE;
}

static gboolean
read_stored (SbZipContent *content)
{
  for (gsize length; (length = read_block (content)) > 0;)
    if (!give (content, content->in, length))
      return FALSE;

  return TRUE;
}

static gboolean
inflate_block (SbZipContent *content)
{
  struct inflate_state *state = &content->state;
  guint32 n_offered;

  if (state->avail_in == 0)
    {
      state->next_in = content->in;
      state->avail_in = read_block (content);
    }

  n_offered = state->avail_in;
  state->next_out = content->out;
  state->avail_out = BLOCK_BYTES;
  return isal_inflate (state) == ISAL_DECOMP_OK &&
         (state->avail_in < n_offered || state->avail_out < BLOCK_BYTES ||
          state->block_state == ISAL_BLOCK_FINISH) &&
         give (content, content->out, BLOCK_BYTES - state->avail_out);
}

static gboolean
read_deflated (SbZipContent *content)
{
  struct inflate_state *state = &content->state;

  isal_inflate_init (state);
  while (state->block_state != ISAL_BLOCK_FINISH)
    if (!inflate_block (content))
      return FALSE;

  /* Not a byte may be left over. */
  return state->avail_in == 0 && state->read_in_length < 8;
}

gboolean
sb_zip_content_read (SbZipContent *content, gint64 start, gint64 size, SbZipBlockFunc func,
                     gpointer user_data)
{
  const SbZipMember *member = find_member (content, start);

  if (member == NULL || member->size != size ||
      (member->method != SB_ZIP_STORED && member->method != SB_ZIP_DEFLATED))
    return FALSE;

  content->member = member;
  content->func = func;
  content->user_data = user_data;
  content->position = start;
  content->end = start + member->packed_size;
  content->n_given = 0;
  content->crc = 0;
  return (member->method == SB_ZIP_STORED ? read_stored : read_deflated) (content) &&
         content->position == content->end && content->n_given == size &&
         content->crc == member->crc;
}
