/* SPDX-License-Identifier: MIT */

/* An offset counts characters along one sequence of strings: the text blocks,
 * then as JSON the structured content and the other blocks, where those are too
 * large to be sent as they are. */

#include "mcp/preview.h"

#include "base/json-writer.h"

#define MIN_PAGE_CHARS 40
#define MAX_PAGE_BLOCKS 1000
#define MAX_MEDIA_BYTES (SB_REPLY_BYTES / 3)

typedef struct
{
  GArray *strings; /* of SbJson */
  GArray *media;   /* the blocks that are not text */
  gsize media_bytes;
  gsize text_chars; /* of the text blocks */
  gsize bytes;
} Parts;

static void
parts_clear (Parts *parts)
{
  g_array_unref (parts->strings);
  g_array_unref (parts->media);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Parts, parts_clear)

static Parts
sort_blocks (const SbReply *reply)
{
  Parts parts = { .strings = g_array_new (FALSE, FALSE, sizeof (SbJson)),
                  .media = g_array_new (FALSE, FALSE, sizeof (SbJson)),
                  .bytes = reply->structured.length };

  for (guint i = 0; i < reply->blocks->len; i++)
    {
      SbJson block = g_array_index (reply->blocks, SbJson, i);
      SbJson type, text;

      sb_json_unpack (block, "type", &type, "text", &text, NULL);
      parts.bytes += block.length + 1;
      if (sb_json_equals (type, "text"))
        {
          g_array_append_val (parts.strings, text);
          parts.text_chars += sb_json_string_length (text);
        }
      else
        {
          g_array_append_val (parts.media, block);
          parts.media_bytes += block.length;
        }
    }

  return parts;
}

/* Returns the number of characters added. */
static gsize
add_as_string (SbReply *reply, Parts *parts, SbJson json)
{
  SbJson string = sb_reply_quote (reply, json);

  g_array_append_val (parts->strings, string);
  return sb_json_string_length (string);
}

/* Makes the characters from @offset up to @end the reply's blocks, and appends
 * them to @joined. Returns where it stopped. */
static gsize
add_page (SbReply *reply, GArray *strings, gsize offset, gsize end, GString *joined)
{
  gsize start = 0;

  for (guint i = 0; i < strings->len && offset < end && reply->blocks->len < MAX_PAGE_BLOCKS; i++)
    {
      SbJson string = g_array_index (strings, SbJson, i);
      gsize length = sb_json_string_length (string);

      if (offset < start + length)
        {
          g_autofree char *slice = sb_json_string_slice (string, offset - start, end - offset);
          SbJson text = sb_json_of (slice);

          sb_reply_add_text (reply, text);
          g_string_append_len (joined, text.text + 1, (gssize) text.length - 2);
          offset = MIN (end, start + length);
        }
      start += length;
    }

  return offset;
}

char *
sb_word_preview (const char *task_id, gsize offset, gsize end, gsize total, gboolean hides_media)
{
  GString *notice = g_string_new (NULL);

  g_string_printf (notice, "Preview: characters %zu to %zu of %zu. ", MIN (offset, total), end,
                   total);
  if (hides_media)
    g_string_append (notice,
                     "Images and other data are too large to show, and come last, as JSON. ");

  if (end == total)
    g_string_append (notice, "That is the end.");
  else if (task_id != NULL)
    g_string_append_printf (notice,
                            "Read on with get_call_tool_result {\"taskId\":\"%s\",\"offset\":%zu}.",
                            task_id, end);
  else
    g_string_append_printf (notice, "To read on, repeat the call with \"offset\":%zu.", end);

  return g_string_free (notice, FALSE);
}

static SbJson
describe_page (SbReply *reply, SbJson text, const char *notice, gsize total)
{
  GString *page = sb_json_new ('{');

  sb_json_add_string (page, "taskId", reply->task_id);
  sb_json_add_string (page, "notice", notice);
  if (reply->next_offset >= 0)
    sb_json_add_int (page, "nextOffset", reply->next_offset);
  sb_json_add_int (page, "totalCharacters", (gint64) total);
  sb_json_add (page, "preview", text);
  sb_json_close (page, '}');
  return sb_reply_keep (reply, page);
}

void
sb_reply_cut (SbReply *reply, gsize offset)
{
  g_auto (Parts) parts = sort_blocks (reply);
  gboolean hides_media = parts.media_bytes > MAX_MEDIA_BYTES;
  gboolean keeps_structured =
      reply->structured.text != NULL && offset == 0 && reply->structured.length <= SB_PAGE_CHARS;

  /* A tool's source or a listing is of use only whole, so it is cut only when it must be. */
  gboolean fits =
      parts.bytes <= SB_REPLY_BYTES && (parts.text_chars <= SB_PAGE_CHARS || !reply->is_of_run);
  g_autoptr (GString) joined = NULL;
  g_autofree char *notice = NULL;
  gsize total = parts.text_chars;
  gsize end;

  if (reply->is_pending || (offset == 0 && fits))
    return;

  if (reply->structured.length > SB_PAGE_CHARS && !sb_reply_repeats (reply, reply->structured))
    total += add_as_string (reply, &parts, reply->structured);

  /* The first page stops short of base64, which is of no use to a model. */
  end = offset == 0 ? MAX (total, MIN_PAGE_CHARS) : G_MAXSIZE;
  for (guint i = 0; hides_media && i < parts.media->len; i++)
    total += add_as_string (reply, &parts, g_array_index (parts.media, SbJson, i));
  end = MIN (MIN (end, total), offset + SB_PAGE_CHARS);

  g_array_set_size (reply->blocks, 0);
  joined = g_string_new ("\"");
  end = add_page (reply, parts.strings, MIN (offset, total), end, joined);
  g_string_append_c (joined, '"');
  if (offset == 0 && !hides_media)
    g_array_append_vals (reply->blocks, parts.media->data, parts.media->len);

  notice = sb_word_preview (reply->task_id, offset, end, total, hides_media);
  sb_reply_add_printf (reply, "[%s]", notice);
  reply->next_offset = end < total ? (gint64) end : -1;
  if (!keeps_structured)
    reply->structured = describe_page (reply, sb_json_of_string (joined), notice, total);
}
