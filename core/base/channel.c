/* SPDX-License-Identifier: MIT */

#include "base/channel.h"

#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/stream.h"

/* In host byte order. The name follows, then the body, then the data. */
typedef struct
{
  guint32 body_length;
  guint32 data_length;
  guint32 id;
  guint8 type;
  guint8 has_fd;
  guint16 name_length;
} Header;

struct SbChannel
{
  SbStream *stream; /* NULL once closed */
  const SbChannelHandlers *handlers;
  gpointer user_data;
  gboolean trusted;
};

static void
close_channel (SbChannel *channel, const GError *error)
{
  g_clear_pointer (&channel->stream, sb_stream_free);
  channel->handlers->closed (error, channel->user_data);
}

static gboolean
check_header (const Header *header, GError **error)
{
  if (header->type < SB_FRAME_CALL || header->type > SB_FRAME_ERROR ||
      header->name_length > SB_MAX_FRAME_NAME || header->body_length == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "not a frame");
  if (header->body_length > SB_MAX_FRAME_BYTES || header->data_length > SB_MAX_FRAME_DATA_BYTES)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "too large");

  return TRUE;
}

static gboolean
read_frame (SbChannel *channel, const Header *header, const char *payload, GError **error)
{
  const char *body = payload + header->name_length;
  g_autofree char *name = g_strndup (payload, header->name_length);
  g_autofd int fd = header->has_fd ? sb_stream_take_fd (channel->stream) : -1;
  SbFrame frame = { header->type,
                    header->id,
                    name,
                    sb_json_view (body, header->body_length),
                    fd,
                    body + header->body_length,
                    header->data_length };

  if (!g_str_is_ascii (name))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "not named in ASCII");
  if (!channel->trusted &&
      !sb_json_parse (body, header->body_length, SB_MAX_FRAME_DEPTH, &frame.body, error))
    return FALSE;

  channel->handlers->frame (&frame, channel->user_data);
  return TRUE;
}

static gsize
on_input (const char *data, gsize length, gpointer user_data)
{
  SbChannel *channel = user_data;
  g_autoptr (GError) error = NULL;
  Header header;

  if (length < sizeof header)
    return 0;

  memcpy (&header, data, sizeof header);
  if (check_header (&header, &error))
    {
      gsize total = sizeof header + header.name_length + header.body_length + header.data_length;

      if (length < total)
        return 0;
      if (read_frame (channel, &header, data + sizeof header, &error))
        return total;
    }

  close_channel (channel, error);
  return 0;
}

static void
on_ended (gboolean broken, gpointer user_data)
{
  close_channel (user_data, NULL);
}

SbChannel *
sb_channel_new (int fd, const SbChannelHandlers *handlers, gpointer user_data)
{
  static const SbStreamHandlers stream_handlers = { on_input, on_ended };
  SbChannel *channel = g_new0 (SbChannel, 1);

  channel->handlers = handlers;
  channel->user_data = user_data;
  channel->stream = sb_stream_new (fd, &stream_handlers, channel);
  return channel;
}

void
sb_channel_free (SbChannel *channel)
{
  g_clear_pointer (&channel->stream, sb_stream_free);
  g_free (channel);
}

void
sb_channel_trust_peer (SbChannel *channel)
{
  channel->trusted = TRUE;
}

void
sb_channel_send (SbChannel *channel, const SbFrame *frame)
{
  const char *name = frame->name != NULL ? frame->name : "";
  SbJson body = frame->body.text != NULL ? frame->body : sb_json_of ("null");
  Header header = { body.length, frame->data_length, frame->id,
                    frame->type, frame->fd >= 0,     strnlen (name, SB_MAX_FRAME_NAME) };
  const struct iovec parts[] = {
    { &header, sizeof header },
    { (char *) name, header.name_length },
    { (char *) body.text, body.length },
    { frame->data != NULL ? (void *) frame->data : &header, frame->data_length },
  };

  if (channel->stream != NULL)
    sb_stream_write (channel->stream, parts, G_N_ELEMENTS (parts), frame->fd);
}

void
sb_channel_send_error (SbChannel *channel, guint32 id, const char *code, const char *message)
{
  g_autoptr (GString) body = g_string_new (NULL);

  sb_json_add_string (body, NULL, message);
  sb_channel_send (channel, &(SbFrame){ SB_FRAME_ERROR, id, code, sb_json_of_string (body), -1 });
}

void
sb_channel_wait (SbChannel *channel)
{
  if (channel->stream != NULL)
    sb_stream_wait (channel->stream);
}

void
sb_channel_flush (SbChannel *channel, int timeout_ms)
{
  if (channel->stream != NULL)
    sb_stream_flush (channel->stream, timeout_ms);
}
