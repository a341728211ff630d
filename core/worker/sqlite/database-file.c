/* SPDX-License-Identifier: MIT */

#include "worker/sqlite/database-file.h"

#include <string.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/json-writer.h"
#include "worker/loop.h"

/* In the header: https://sqlite.org/fileformat2.html#the_database_header */
#define PAGE_SIZE_AT 16
#define MODE_AT 18 /* two bytes */
#define MODE_BYTES 2
#define CHANGE_COUNTER_AT 24
#define ROLLBACK_MODE 1
#define WAL_MODE 2

#define DEFAULT_PAGE_BYTES 4096

typedef struct
{
  sqlite3_file base;
  const char *path;
  SbPages pages;

  /* The file as the daemon last described it. */
  int fd; /* or -1, until the next read */
  gint64 inode;
  gint64 size;
  char *state;
  gboolean is_wal;
  gboolean has_journal;

  int level;
  gint64 lock;
  guint step;          /* in which it was locked */
  gboolean is_cached;  /* what SQLite remembers is of this state */
  gboolean recovers;   /* SQLite is playing back a journal */
  gboolean is_durable; /* by PRAGMA synchronous */
  gboolean keeps_lock; /* by PRAGMA locking_mode */
} File;

const int sb_database_file_bytes = sizeof (File);

static GList *open_files;
static char *refusal_code;
static char *refusal_message;

const char *
sb_database_file_get_refusal (const char **code)
{
  *code = refusal_code;
  return refusal_message;
}

void
sb_database_file_forget_refusal (void)
{
  g_clear_pointer (&refusal_code, g_free);
  g_clear_pointer (&refusal_message, g_free);
}

static int
refuse (int result, const char *code, const char *message)
{
  sb_database_file_forget_refusal ();
  refusal_code = g_strdup (code);
  refusal_message = g_strdup (message);
  return result;
}

/* Takes @params, an open object. Returns @failure unless there is a better code. */
static int
call_with_data (const char *method, GString *params, gconstpointer data, gsize length, int failure,
                SbReply *reply)
{
  g_autoptr (GString) owned = params;
  g_auto (SbReply) unwanted = SB_REPLY_INIT;
  g_autofree char *message = NULL;

  reply = reply != NULL ? reply : &unwanted;
  if (sb_loop_call (method, sb_json_finish (owned), data, length, reply))
    return SQLITE_OK;

  message = sb_json_to_string (reply->body);
  if (g_str_equal (reply->code, "ENOSPC"))
    failure = SQLITE_FULL;
  else if (g_str_equal (reply->code, "EBUSY") && g_str_has_suffix (method, "lock"))
    failure = SQLITE_BUSY;
  else if (failure == SQLITE_IOERR_LOCK &&
           (g_str_equal (reply->code, "EROFS") || g_str_equal (reply->code, "EACCES")))
    failure = SQLITE_READONLY;
  return refuse (failure, reply->code, message);
}

static int
call (const char *method, GString *params, int failure, SbReply *reply)
{
  return call_with_data (method, params, NULL, 0, failure, reply);
}

static GString *
for_path (const char *path)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "path", path);
  return params;
}

static GString *
for_lock (const File *file)
{
  GString *params = sb_json_new ('{');

  sb_json_add_int (params, "lock", file->lock);
  return params;
}

static gint64
get_int (const SbReply *reply, const char *key)
{
  return sb_json_to_int (sb_json_get (reply->body, key), 0);
}

/* A commit, or anything else between two transactions, may have put another file at the path. */
static int
ensure_open (File *file)
{
  g_auto (SbReply) reply = SB_REPLY_INIT;
  int result;

  if (file->fd >= 0)
    return SQLITE_OK;
  if ((result = call ("files.read", for_path (file->path), SQLITE_IOERR_READ, &reply)) != SQLITE_OK)
    return result;
  if (get_int (&reply, "ino") != file->inode)
    return refuse (SQLITE_IOERR_READ, "ESTALE", "Something else replaced the file. Try again.");

  file->fd = g_steal_fd (&reply.fd);
  return SQLITE_OK;
}

static int
read_raw (File *file, gint64 position, guint8 *into, gsize length)
{
  int result = ensure_open (file);

  return result == SQLITE_OK && pread (file->fd, into, length, position) != (gssize) length
             ? SQLITE_IOERR_READ
             : result;
}

/* A database in WAL mode whose log is empty is whole in its file. SQLite is shown one in rollback
 * mode, and so never asks for the log or for shared memory. */
static void
set_mode (const File *file, gint64 position, guint8 *bytes, gsize length, guint8 mode)
{
  if (file->is_wal && position == 0 && length >= MODE_AT + MODE_BYTES)
    memset (bytes + MODE_AT, mode, MODE_BYTES);
}

static int
read_base (gpointer user_data, gint64 position, guint8 *into, gsize length)
{
  File *file = user_data;
  int result = read_raw (file, position, into, length);

  set_mode (file, position, into, length, ROLLBACK_MODE);

  /* A shared lock does not keep a program in WAL mode from starting, and from writing. */
  if (result == SQLITE_OK && file->is_wal && file->level != SQLITE_LOCK_NONE &&
      file->level != SQLITE_LOCK_EXCLUSIVE)
    return call ("files.confirm", for_lock (file), SQLITE_IOERR_READ, NULL);
  return result;
}

/* Takes in what files.lock or files.commit says of the file. */
static int
learn (File *file, const SbReply *reply)
{
  g_autofree char *state = sb_json_get_string (reply->body, "state");
  guint8 header[MODE_AT + MODE_BYTES] = { 0 };
  int result = SQLITE_OK;
  guint page_bytes;

  if (get_int (reply, "ino") != file->inode)
    sb_clear_fd (&file->fd);
  else if (g_strcmp0 (state, file->state) == 0)
    return SQLITE_OK;

  g_clear_pointer (&file->state, g_free);
  file->inode = get_int (reply, "ino");
  file->size = get_int (reply, "size");
  file->is_cached = FALSE;
  if (file->size >= (gint64) sizeof header)
    result = read_raw (file, 0, header, sizeof header);
  if (result == SQLITE_OK)
    file->state = g_steal_pointer (&state);

  /* 65536 is written as 1. */
  page_bytes = header[PAGE_SIZE_AT] << 8 | header[PAGE_SIZE_AT + 1] << 16;
  if (page_bytes < 512 || page_bytes > 64 * SB_KIB || (page_bytes & (page_bytes - 1)) != 0)
    page_bytes = DEFAULT_PAGE_BYTES;

  file->is_wal = header[MODE_AT] == WAL_MODE && header[MODE_AT + 1] == WAL_MODE;
  sb_pages_reset (&file->pages, page_bytes, file->size);
  return result;
}

/* In a sandbox that lives on, a connection outlasts its script, and its lock does not. */
static int
check_lock (const File *file)
{
  return file->level == SQLITE_LOCK_NONE || file->step == sb_loop_get_step ()
             ? SQLITE_OK
             : refuse (SQLITE_IOERR_READ, "EBADF",
                       "A transaction ends with the script that began it.");
}

static int
file_read (sqlite3_file *base, void *into, int length, sqlite3_int64 position)
{
  File *file = (File *) base;
  int result = check_lock (file);

  if (result == SQLITE_OK)
    result = sb_pages_read (&file->pages, position, into, length);

  /* SQLite reads the counter alone to learn whether its cache still holds. But an undo turns the
   * counter back, and WAL mode does not move it, so it is made to differ. */
  if (position == CHANGE_COUNTER_AT && !file->is_cached)
    {
      memset (into, 0xa5, length);
      file->is_cached = TRUE;
    }
  return result;
}

static int
file_write (sqlite3_file *base, const void *data, int length, sqlite3_int64 position)
{
  return sb_pages_write (&((File *) base)->pages, position, data, length);
}

static int
file_truncate (sqlite3_file *base, sqlite3_int64 size)
{
  sb_pages_truncate (&((File *) base)->pages, size);
  return SQLITE_OK;
}

static int
file_size (sqlite3_file *base, sqlite3_int64 *size)
{
  *size = ((File *) base)->pages.size;
  return SQLITE_OK;
}

/* A rollback writes pages as they were, which need not reach the daemon. */
static GArray *
list_changed_pages (File *file)
{
  const SbPages *pages = &file->pages;
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree guint8 *old = g_malloc (pages->page_bytes);

  for (guint number = 0; number < pages->written->len; number++)
    {
      const guint8 *page = pages->written->pdata[number];
      gint64 start = (gint64) (number * pages->page_bytes);

      if (page != NULL && (start + (gint64) pages->page_bytes > file->size ||
                           read_base (file, start, old, pages->page_bytes) != SQLITE_OK ||
                           memcmp (old, page, pages->page_bytes) != 0))
        g_array_append_val (numbers, number);
    }

  return numbers;
}

/* Leaves the pages in @data if one call can take them all, and otherwise sends them ahead. */
static int
gather_pages (File *file, const GArray *numbers, GByteArray *data)
{
  const gsize page_bytes = file->pages.page_bytes;
  const gboolean are_staged = numbers->len * page_bytes > SB_MAX_FRAME_DATA_BYTES;
  int result = SQLITE_OK;

  for (guint i = 0; i < numbers->len && result == SQLITE_OK; i++)
    {
      guint number = g_array_index (numbers, guint, i);

      g_byte_array_append (data, file->pages.written->pdata[number], page_bytes);
      if (number == 0 && !file->recovers)
        set_mode (file, 0, data->data, page_bytes, WAL_MODE);

      if (are_staged && (data->len == SB_MAX_FRAME_DATA_BYTES || i + 1 == numbers->len))
        {
          GString *params = for_lock (file);

          sb_json_add_int (params, "position", (gint64) ((i + 1) * page_bytes - data->len));
          result = call_with_data ("files.stage", params, data->data, data->len, SQLITE_IOERR_WRITE,
                                   NULL);
          g_byte_array_set_size (data, 0);
        }
    }

  return result;
}

static GString *
describe_commit (const File *file, const GArray *numbers)
{
  GString *params = for_lock (file);

  sb_json_add_int (params, "pageBytes", (gint64) file->pages.page_bytes);
  sb_json_add_int (params, "size", file->pages.size);
  sb_json_add_boolean (params, "durable", file->is_durable);
  sb_json_add_boolean (params, "recovers", file->recovers);
  sb_json_open (params, "pages", '[');
  for (guint i = 0; i < numbers->len; i++)
    sb_json_add_int (params, NULL, g_array_index (numbers, guint, i));
  sb_json_close (params, ']');
  return params;
}

static int
commit (File *file)
{
  g_autoptr (GArray) numbers = list_changed_pages (file);
  g_autoptr (GByteArray) data = g_byte_array_new ();
  g_auto (SbReply) reply = SB_REPLY_INIT;
  int result;

  if (numbers->len == 0 && file->pages.size == file->size && !file->recovers)
    return SQLITE_OK;

  /* Even a commit that fails may have written and put back, so the file is looked at afresh. */
  g_clear_pointer (&file->state, g_free);
  if ((result = gather_pages (file, numbers, data)) != SQLITE_OK ||
      (result = call_with_data ("files.commit", describe_commit (file, numbers), data->data,
                                data->len, SQLITE_IOERR_WRITE, &reply)) != SQLITE_OK)
    return result;

  /* The commit stands even if its file cannot be read just now. */
  learn (file, &reply);
  file->is_cached = !file->recovers;
  file->recovers = file->has_journal = FALSE;
  return SQLITE_OK;
}

static int
set_level (File *file, int level)
{
  GString *params = for_lock (file);
  int result;

  sb_json_add_string (params, "level",
                      level == SQLITE_LOCK_SHARED     ? "shared"
                      : level == SQLITE_LOCK_RESERVED ? "reserved"
                                                      : "exclusive");
  if ((result = call ("files.relock", params, SQLITE_IOERR_LOCK, NULL)) == SQLITE_OK)
    file->level = level;
  return result;
}

/* A failure here must not hide the one that ended the transaction. A lock that the daemon does not
 * know is gone already. */
static void
release (File *file)
{
  g_autoptr (GString) params = for_lock (file);
  g_auto (SbReply) reply = SB_REPLY_INIT;

  if (file->step == sb_loop_get_step ())
    sb_loop_call ("files.unlock", sb_json_finish (params), NULL, 0, &reply);
  file->level = SQLITE_LOCK_NONE;
  file->has_journal = FALSE;
}

static int
file_unlock (sqlite3_file *base, int level)
{
  File *file = (File *) base;

  if (file->level <= level)
    return SQLITE_OK;

  /* What SQLite has not synced by now, it has given up. */
  sb_pages_reset (&file->pages, file->pages.page_bytes, file->size);
  file->recovers = FALSE;
  if (level == SQLITE_LOCK_NONE)
    release (file);
  else if (file->step == sb_loop_get_step ())
    return set_level (file, level);
  return SQLITE_OK;
}

static int
file_lock (sqlite3_file *base, int level)
{
  File *file = (File *) base;
  g_auto (SbReply) reply = SB_REPLY_INIT;
  int result;

  if (file->level >= level)
    return SQLITE_OK;
  if (file->level != SQLITE_LOCK_NONE)
    return set_level (file, level);
  if ((result = call ("files.lock", for_path (file->path), SQLITE_IOERR_RDLOCK, &reply)) !=
      SQLITE_OK)
    return result;

  file->level = SQLITE_LOCK_SHARED;
  file->lock = get_int (&reply, "lock");
  file->step = sb_loop_get_step ();
  file->has_journal = sb_json_is_true (sb_json_get (reply.body, "hasJournal"));
  if ((result = learn (file, &reply)) != SQLITE_OK)
    release (file);
  return result;
}

/* A journal with a reserved lock is not shown at all. */
static int
file_check_reserved (sqlite3_file *base, int *is_reserved)
{
  *is_reserved = ((File *) base)->level >= SQLITE_LOCK_RESERVED;
  return SQLITE_OK;
}

static gboolean
is_one_of (const char *word, const char *const *words)
{
  g_autofree char *lower = g_ascii_strdown (word, -1);

  return g_strv_contains (words, lower);
}

/* @words are a place for an error, the pragma's name and its value. */
static int
watch_pragma (File *file, char **words)
{
  const char *name = words[1];
  const char *value = words[2];

  if (value == NULL)
    return SQLITE_NOTFOUND;

  if (g_ascii_strcasecmp (name, "synchronous") == 0)
    file->is_durable = !is_one_of (value, (const char *[]){ "0", "off", "no", "false", NULL });
  else if (g_ascii_strcasecmp (name, "locking_mode") == 0)
    file->keeps_lock = g_ascii_strcasecmp (value, "exclusive") == 0;

  /* Otherwise SQLite sees that there is no shared memory, and stays in the mode that it has. */
  if (!file->keeps_lock || g_ascii_strcasecmp (name, "journal_mode") != 0 ||
      g_ascii_strcasecmp (value, "wal") != 0)
    return SQLITE_NOTFOUND;

  words[0] = sqlite3_mprintf ("WAL mode is not available. Leave out PRAGMA journal_mode.");
  return SQLITE_ERROR;
}

static int
file_control (sqlite3_file *base, int operation, void *argument)
{
  File *file = (File *) base;

  /* The first comes even with synchronous = OFF. The second follows the cutting of a file. */
  if (operation == SQLITE_FCNTL_SYNC || operation == SQLITE_FCNTL_COMMIT_PHASETWO)
    return commit (file);

  return operation == SQLITE_FCNTL_PRAGMA ? watch_pragma (file, argument) : SQLITE_NOTFOUND;
}

static int
file_sync (sqlite3_file *base, int flags)
{
  return SQLITE_OK;
}

static int
file_sector_size (sqlite3_file *base)
{
  return DEFAULT_PAGE_BYTES;
}

static int
file_characteristics (sqlite3_file *base)
{
  return SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

static int
file_close (sqlite3_file *base)
{
  File *file = (File *) base;

  file_unlock (base, SQLITE_LOCK_NONE);
  open_files = g_list_remove (open_files, file);
  sb_pages_clear (&file->pages);
  sb_clear_fd (&file->fd);
  g_free (file->state);
  return SQLITE_OK;
}

static int
open_or_create (const char *path, gboolean may_create, SbReply *reply)
{
  int result = call ("files.read", for_path (path), SQLITE_CANTOPEN, reply);
  GString *params;

  if (result == SQLITE_OK || !may_create || !g_str_equal (reply->code, "ENOENT"))
    return result;

  sb_reply_clear (reply);
  sb_database_file_forget_refusal ();
  params = for_path (path);
  sb_json_add_strv (params, "flags", (const char *[]){ "create", NULL });
  result = call ("files.put", params, SQLITE_CANTOPEN, NULL);
  return result == SQLITE_OK ? call ("files.read", for_path (path), SQLITE_CANTOPEN, reply)
                             : result;
}

int
sb_database_file_open (const char *name, sqlite3_file *base, int flags)
{
  static const sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = file_close,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = file_sync,
    .xFileSize = file_size,
    .xLock = file_lock,
    .xUnlock = file_unlock,
    .xCheckReservedLock = file_check_reserved,
    .xFileControl = file_control,
    .xSectorSize = file_sector_size,
    .xDeviceCharacteristics = file_characteristics,
  };
  File *file = (File *) base;
  g_auto (SbReply) reply = SB_REPLY_INIT;
  int result = open_or_create (name, (flags & SQLITE_OPEN_CREATE) != 0, &reply);

  if (result != SQLITE_OK)
    return result;

  *file = (File){ .base = { &methods },
                  .path = name,
                  .pages = { .read_base = read_base, .user_data = file },
                  .fd = g_steal_fd (&reply.fd),
                  .inode = get_int (&reply, "ino"),
                  .size = get_int (&reply, "size"),
                  .is_durable = TRUE };
  sb_pages_reset (&file->pages, DEFAULT_PAGE_BYTES, file->size);
  open_files = g_list_prepend (open_files, file);
  return SQLITE_OK;
}

/* The address tells apart two connections to one path. */
static File *
find_by_journal (const char *name)
{
  for (GList *link = open_files; link != NULL; link = link->next)
    if (sqlite3_filename_journal (((File *) link->data)->path) == name)
      return link->data;

  return NULL;
}

int
sb_database_file_find_journal (const char *name, int *exists)
{
  File *file = find_by_journal (name);

  *exists = file != NULL && file->has_journal;

  /* Such a journal is played back only if a further file exists, which is named by its real path.
   */
  for (GList *link = open_files; link != NULL && file == NULL; link = link->next)
    if (((File *) link->data)->recovers)
      return refuse (SQLITE_IOERR_ACCESS, "EIO",
                     "Another program left a transaction over several databases unfinished. The "
                     "user can open and close the database with it once.");

  return SQLITE_OK;
}

int
sb_database_file_load_journal (const char *name, SbPages *into)
{
  File *file = find_by_journal (name);
  g_auto (SbReply) reply = SB_REPLY_INIT;
  g_autofree guint8 *buffer = g_malloc (SB_MIB);
  int result = call ("files.read", for_path (name), SQLITE_IOERR_READ, &reply);
  gssize length = 0;

  /* Under a shared lock, SQLite only looks at whether the first byte is 0. */
  gboolean plays_back = file != NULL && file->level == SQLITE_LOCK_EXCLUSIVE;

  while (result == SQLITE_OK && (plays_back || into->size == 0) &&
         (length = pread (reply.fd, buffer, plays_back ? SB_MIB : 1, into->size)) > 0)
    result = sb_pages_write (into, into->size, buffer, length);

  if (result != SQLITE_OK || length < 0)
    return result != SQLITE_OK ? result : SQLITE_IOERR_READ;

  if (plays_back)
    file->recovers = TRUE;
  else if (file != NULL && length > 0 && buffer[0] != 0)
    refuse (SQLITE_OK, "EIO",
            "Its -journal file has an unfinished transaction. Open it for writing once.");
  return SQLITE_OK;
}
