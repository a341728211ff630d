/* SPDX-License-Identifier: MIT */

/* An offset counts characters along the blocks, and one for each that is not
 * text. A page's size counts bytes of JSON, which is never less than what a
 * client counts: characters, UTF-8, or the reply written out as JSON again. */

#include "mcp/model-page.h"

#include "base/bounds.h"
#include "base/json-writer.h"
#include "mcp/kept-replies.h"
#include "mcp/preview.h"

/* What a client puts around each block. */
#define BLOCK_BYTES 45

/* For the notice that ends a page, and the word that may begin it. */
#define NOTICE_BYTES 300

/* Claude Code counts an image as 6,400 characters, a sixth of its page. */
#define MEDIA_PER_PAGE 6

/* Clients take messages of 10 MB. */
#define MAX_MEDIA_BYTES (7 * SB_MIB)

/* How much the first page shows of what follows a long result. It is the same
 * for every page size, or an offset would not keep its meaning. */
#define AHEAD_TEXT_BYTES 4000
#define AHEAD_MEDIA 2
#define AHEAD_MEDIA_BYTES SB_MIB

#define MAX_PRINTED_BYTES 64000

static SbJson
block_at (GArray *blocks, guint index)
{
  return g_array_index (blocks, SbJson, index);
}

/* Absent for a block of another type. */
static SbJson
text_of (SbJson block)
{
  SbJson type, text;

  sb_json_unpack (block, "type", &type, "text", &text, NULL);
  return sb_json_equals (type, "text") ? text : SB_JSON_NONE;
}

static gboolean
is_text (SbJson block)
{
  return text_of (block).text != NULL;
}

/* Adds @block, or its nearest equal, as text wherever a client would make text of it or drop it. */
static void
add_simplified (SbReply *reply, SbJson block, const SbQuirks *quirks)
{
  g_autofree char *mime_type = NULL;
  SbJson type, text, resource, uri, blob;

  sb_json_unpack (block, "type", &type, "text", &text, "resource", &resource, NULL);
  if (sb_json_equals (type, "text"))
    {
      sb_reply_add_text (reply, text);
      return;
    }

  resource = sb_json_equals (type, "resource") ? resource : SB_JSON_NONE;
  sb_json_unpack (resource, "uri", &uri, "text", &text, "blob", &blob, NULL);
  mime_type = sb_json_get_string (resource, "mimeType");

  if (text.text != NULL)
    {
      sb_reply_add_printf (reply, "Resource %.*s:", (int) uri.length, uri.text);
      sb_reply_add_text (reply, text);
    }
  else if (block.length > MAX_MEDIA_BYTES)
    sb_reply_add_printf (reply,
                         "[An image or other data, which is left out since it is over %zu MB as "
                         "base64. Return a smaller one, or write it to a file.]",
                         MAX_MEDIA_BYTES / SB_MIB);
  else if (mime_type != NULL && g_str_has_prefix (mime_type, "image/"))
    {
      GString *image = sb_json_new ('{');

      sb_json_add_string (image, "type", "image");
      sb_json_add_string (image, "mimeType", mime_type);
      sb_json_add (image, "data", blob);
      sb_json_close (image, '}');
      sb_reply_add_printf (reply, "Resource %.*s:", (int) uri.length, uri.text);
      sb_reply_add_block (reply, sb_reply_keep (reply, image));
    }
  else if (sb_json_equals (type, "resource_link") || (blob.text != NULL && quirks->prints_blobs))
    sb_reply_add_text (reply, sb_reply_quote (reply, block));
  else
    sb_reply_add_block (reply, block);
}

static GArray *
take_blocks (SbReply *reply)
{
  GArray *blocks = reply->blocks;

  reply->blocks = g_array_new (FALSE, FALSE, sizeof (SbJson));
  return blocks;
}

static void
simplify (SbReply *reply, const SbQuirks *quirks)
{
  g_autoptr (GArray) blocks = NULL;
  guint n_result_blocks = reply->n_result_blocks;

  /* Beside structured content, Claude Code drops the text blocks, and Codex all blocks. */
  sb_reply_unstructure (reply, n_result_blocks);

  blocks = take_blocks (reply);
  for (guint i = 0; i < blocks->len; i++)
    {
      add_simplified (reply, block_at (blocks, i), quirks);
      if (i < n_result_blocks)
        reply->n_result_blocks = reply->blocks->len;
    }
}

static gsize
cost_of (SbJson block, gsize page_bytes)
{
  SbJson text = text_of (block);

  if (text.text != NULL)
    return text.length + BLOCK_BYTES;

  return MAX (page_bytes / MEDIA_PER_PAGE, (guint64) page_bytes * block.length / MAX_MEDIA_BYTES);
}

static gsize
cost_of_all (GArray *blocks, gsize page_bytes)
{
  gsize cost = 0;

  for (guint i = 0; i < blocks->len; i++)
    cost += cost_of (block_at (blocks, i), page_bytes);
  return cost;
}

/* Takes the short blocks that follow the result's text out of @blocks. A model
 * that reads only the first page must still hear of a refused host. */
static GArray *
take_ahead (GArray *blocks, guint n_result_blocks)
{
  GArray *ahead = g_array_new (FALSE, FALSE, sizeof (SbJson));
  gsize text_bytes = 0;

  for (guint i = blocks->len, n_media = 0; i-- > 0;)
    {
      SbJson block = block_at (blocks, i);

      if (is_text (block) && i < n_result_blocks)
        break;

      if (is_text (block) && text_bytes + cost_of (block, 0) <= AHEAD_TEXT_BYTES)
        text_bytes += cost_of (block, 0);
      else if (!is_text (block) && n_media < AHEAD_MEDIA && block.length <= AHEAD_MEDIA_BYTES)
        n_media++;
      else
        continue;

      g_array_prepend_val (ahead, block);
      g_array_remove_index (blocks, i);
    }

  return ahead;
}

/* As much of @string from @offset on as fits in @max_bytes of JSON. */
static char *
slice_to_fit (SbJson string, gsize offset, gsize max_bytes)
{
  g_autofree char *longest = sb_json_string_slice (string, offset, max_bytes);
  SbJson rest = sb_json_of (longest);
  gsize fitting = 0;

  for (gsize too_many = sb_json_string_length (rest) + 1; too_many - fitting > 1;)
    {
      gsize middle = (fitting + too_many) / 2;
      g_autofree char *slice = sb_json_string_slice (rest, 0, middle);

      *(sb_json_of (slice).length <= max_bytes ? &fitting : &too_many) = middle;
    }

  return sb_json_string_slice (rest, 0, fitting);
}

/* Adds @blocks from @offset on, as far as @room goes. Returns where it stopped. */
static gsize
add_page (SbReply *reply, GArray *blocks, gsize offset, gssize room, gsize page_bytes, gsize *total)
{
  gsize end = offset;

  *total = 0;
  for (guint i = 0; i < blocks->len; i++)
    {
      SbJson block = block_at (blocks, i);
      SbJson text = text_of (block);
      gsize start = *total;

      *total += text.text != NULL ? sb_json_string_length (text) : 1;
      if (end < start || end >= *total)
        continue;

      if (text.text != NULL)
        {
          g_autofree char *slice = slice_to_fit (text, end - start, MAX (room - BLOCK_BYTES, 0));
          SbJson part = sb_json_of (slice);

          if (sb_json_string_length (part) > 0)
            sb_reply_add_text (reply, part);
          end += sb_json_string_length (part);
          room -= (gssize) part.length + BLOCK_BYTES;
        }
      else if (end == offset || (gssize) cost_of (block, page_bytes) <= room)
        {
          sb_reply_add_block (reply, block);
          end++;
          room -= (gssize) cost_of (block, page_bytes);
        }
    }

  return MIN (end, *total);
}

static void
cut (SbReply *reply, gsize offset, gsize page_bytes)
{
  gboolean is_stored = reply->is_of_run && !reply->is_pending;
  g_autofree char *id = is_stored ? g_strdup (reply->task_id) : sb_kept_replies_add (reply);
  g_autoptr (GArray) blocks = take_blocks (reply);
  g_autoptr (GArray) ahead = take_ahead (blocks, is_stored ? reply->n_result_blocks : blocks->len);
  g_autofree char *notice = NULL;
  gsize end, total;

  if (offset > 0)
    g_array_set_size (ahead, 0);

  end = add_page (reply, blocks, offset,
                  (gssize) (page_bytes - NOTICE_BYTES - cost_of_all (ahead, page_bytes)),
                  page_bytes, &total);
  g_array_append_vals (reply->blocks, ahead->data, ahead->len);

  notice = sb_word_preview (id, offset, end, total, FALSE);
  sb_reply_add_printf (reply, "[%s]", notice);
  reply->next_offset = end < total ? (gint64) end : -1;
}

static gboolean
survives_printing (const SbReply *reply, gsize argument_bytes)
{
  for (guint i = 0; i < reply->blocks->len; i++)
    if (!is_text (block_at (reply->blocks, i)))
      return FALSE;

  return argument_bytes + cost_of_all (reply->blocks, 0) <= MAX_PRINTED_BYTES;
}

static void
begin_with (SbReply *reply, const char *words)
{
  g_autoptr (GArray) blocks = take_blocks (reply);

  sb_reply_add_printf (reply, "%s", words);
  g_array_append_vals (reply->blocks, blocks->data, blocks->len);
}

void
sb_reply_page_for_model (SbReply *reply, const SbQuirks *quirks, gsize offset, gsize argument_bytes)
{
  gsize page_bytes;

  if (reply->is_pending)
    offset = 0;

  /* The first page has told of the failure, and an error's pages may be smaller. */
  reply->is_error = reply->is_error && offset == 0;
  page_bytes = reply->is_error ? quirks->error_page_bytes : quirks->page_bytes;

  simplify (reply, quirks);
  if (offset > 0 || cost_of_all (reply->blocks, page_bytes) > page_bytes)
    cut (reply, offset, page_bytes);

  if (quirks->parses_first_block || quirks->prints_errors)
    begin_with (reply, reply->is_error ? "The call failed:" : "Result:");
  if (quirks->prints_errors)
    reply->is_error = reply->is_error && survives_printing (reply, argument_bytes);
}
