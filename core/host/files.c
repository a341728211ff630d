/* SPDX-License-Identifier: MIT */

/* A call's inputs and outputs. The daemon opens the ones and writes the others. */

#include <errno.h>
#include <string.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "host/call.h"

/* Libraries write a few bytes at a time, and the daemon gets this many at once. */
#define PIECE_BYTES (128 * SB_KIB)

#define MAX_PREFETCHED 64

struct sunaba_output
{
  sunaba_call *call;
  guint32 number;
  gint64 offset; /* of what is held */
  GByteArray *held;
};

static guint32
ask_about (const char *method, const char *path)
{
  g_autofree char *params = sb_json_object ("path", path, NULL);

  return sb_link_request (method, sb_json_of (params));
}

void
sb_prefetch_input (sunaba_call *call, const char *path)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&call->lock);

  if (path != NULL && g_hash_table_size (call->prefetched) < MAX_PREFETCHED &&
      !g_hash_table_contains (call->prefetched, path))
    g_hash_table_insert (call->prefetched, g_strdup (path),
                         GUINT_TO_POINTER (ask_about ("open", path)));
}

/* Returns the id of the request, or 0 if there is none. */
static guint32
take_prefetched (sunaba_call *call, const char *path)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&call->lock);
  guint32 id = GPOINTER_TO_UINT (g_hash_table_lookup (call->prefetched, path));

  g_hash_table_remove (call->prefetched, path);
  return id;
}

void
sb_drop_prefetched (sunaba_call *call)
{
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, call->prefetched);
  for (gpointer id; g_hash_table_iter_next (&iter, NULL, &id); g_hash_table_iter_remove (&iter))
    g_free (sb_link_await (GPOINTER_TO_UINT (id), NULL));
}

int
sb_open_input (sunaba_call *call, const char *path)
{
  guint32 id = path != NULL ? take_prefetched (call, path) : 0;
  int fd = -1;

  g_free (sb_link_await (id != 0 ? id : ask_about ("open", path), &fd));
  return fd;
}

int
sb_open_replaced (sunaba_call *call, const char *label)
{
  g_autofree char *params = sb_json_object ("label", label, NULL);
  int fd = -1;

  g_free (sb_link_await (sb_link_request ("replaced", sb_json_of (params)), &fd));
  return fd;
}

/* A search lists thousands of files, and sb_json_to_int() would go by way of a double. */
static gint64
read_whole (SbJson number)
{
  return number.text != NULL ? g_ascii_strtoll (number.text, NULL, 10) : 0;
}

/* The entry has no path yet. */
static sunaba_entry
read_entry (SbJson json, SbJson *name, SbJson *entries)
{
  SbJson type, size, modified, version;

  sb_json_unpack (json, "name", name, "entries", entries, "type", &type, "size", &size,
                  "modifiedMs", &modified, "version", &version, NULL);
  return (sunaba_entry){ NULL, (sunaba_entry_type) read_whole (type), read_whole (size),
                         read_whole (modified), read_whole (version) };
}

bool
sb_walk_input (sunaba_call *call, const char *path,
               bool (*each) (const sunaba_entry *entry, void *data), void *data)
{
  g_autofree char *listing = sb_link_await (ask_about ("list", path), NULL);
  SbJson name, entries;
  sunaba_entry entry = read_entry (sb_json_of (listing), &name, &entries);
  SbJsonIter iter = sb_json_iter (entries);
  bool goes_on;

  entry.path = path;
  goes_on = each (&entry, data);
  for (SbJson json; goes_on && sb_json_next (&iter, NULL, &json);)
    {
      g_autofree char *base = NULL;
      g_autofree char *child = NULL;

      entry = read_entry (json, &name, &entries);
      base = sb_json_to_string (name);
      entry.path = child = g_build_filename (path, base, NULL);
      goes_on = entry.type == SUNABA_ENTRY_FOLDER ? sb_walk_input (call, child, each, data)
                                                  : each (&entry, data);
    }

  return goes_on;
}

static GString *
start_event (guint32 output)
{
  GString *event = sb_json_new ('{');

  sb_json_add_int (event, "output", output);
  return event;
}

sunaba_output *
sb_create_output (sunaba_call *call, const char *name)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&call->lock);
  guint32 number = sb_link_new_id ();
  GString *event = start_event (number);
  sunaba_output *output;

  sb_json_add_string (event, "name", name);
  sb_link_send_event (call->id, "create", event, NULL, 0);
  if (g_str_has_suffix (name, "/"))
    return NULL;

  output = g_new (sunaba_output, 1);
  *output = (sunaba_output){ call, number, 0, g_byte_array_new () };
  g_ptr_array_add (call->outputs, output);
  return output;
}

static void
send_piece (sunaba_output *output, const guint8 *bytes, gsize length)
{
  GString *event = start_event (output->number);

  sb_json_add_int (event, "offset", output->offset);
  sb_link_send_event (output->call->id, "write", event, bytes, length);
  output->offset += (gint64) length;
}

static void
send_held (sunaba_output *output)
{
  if (output->held->len > 0)
    send_piece (output, output->held->data, output->held->len);
  g_byte_array_set_size (output->held, 0);
}

void
sb_write_output (sunaba_output *output, const void *bytes, size_t length, int64_t offset)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&output->call->lock);

  if (offset >= 0 && offset != output->offset + output->held->len)
    {
      send_held (output);
      output->offset = offset;
    }

  for (gsize done = 0; done < length;)
    {
      gsize piece = MIN (length - done, PIECE_BYTES - output->held->len);

      if (piece == PIECE_BYTES)
        send_piece (output, (const guint8 *) bytes + done, piece);
      else
        g_byte_array_append (output->held, (const guint8 *) bytes + done, piece);
      done += piece;
      if (output->held->len == PIECE_BYTES)
        send_held (output);
    }
}

void
sb_close_output (sunaba_output *output, int64_t modified_ms)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&output->call->lock);
  GString *event = start_event (output->number);

  send_held (output);
  sb_json_add_int (event, "modifiedMs", modified_ms);
  sb_link_send_event (output->call->id, "close", event, NULL, 0);

  g_ptr_array_remove (output->call->outputs, output);
  g_byte_array_unref (output->held);
  g_free (output);
}
