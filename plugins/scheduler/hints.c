/* SPDX-License-Identifier: MIT */

/* A user may have only 128 inotify instances, so all watches share one. */

#include "scheduler/hints.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

#include "base/cleanup.h"

#define SELF_EVENTS (IN_MOVE_SELF | IN_DELETE_SELF)
#define NAME_EVENTS (IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO)
#define FOLDER_EVENTS (NAME_EVENTS | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB)

/* With more, the whole folder is read instead. */
#define MAX_PATHS 20000

struct SbHints
{
  GHookFunc func;
  gpointer user_data;
  GHashTable *paths;
  GTree *listeners; /* by key */
  guint round;
};

/* One watch's interest in one folder. */
typedef struct
{
  SbHints *hints;
  char *key;   /* its path or, for a folder above the watched one, "^" and its real path */
  char *child; /* for a folder above: the name that leads on */
  int wd;
  guint round;
} Listener;

static GList *all_hints;
static int mounts_fd = -1;
static guint mounts_source;

/* The lock guards these, and every listener. */
static GMutex lock;
static GHashTable *listeners_by_wd; /* of GPtrArray */
static int inotify_fd = -1;
static guint inotify_source;

void
sb_hints_add (SbHints *hints, const char *path)
{
  g_hash_table_add (hints->paths,
                    g_strdup (g_hash_table_size (hints->paths) < MAX_PATHS ? path : ""));
  hints->func (hints->user_data);
}

static void
hint_everything (void)
{
  for (GList *link = all_hints; link != NULL; link = link->next)
    sb_hints_add (link->data, "");
}

static void
tell (const Listener *listener, const struct inotify_event *event)
{
  if (listener->child != NULL)
    {
      if (event->len == 0 ? !(event->mask & IN_ATTRIB) : g_str_equal (event->name, listener->child))
        sb_hints_add (listener->hints, "");
    }
  else if (event->len == 0)
    sb_hints_add (listener->hints, listener->key);
  else if (event->name[0] != '.')
    {
      g_autofree char *path = g_strconcat (listener->key, "/", event->name, NULL);

      sb_hints_add (listener->hints, path);
    }
}

static gboolean
on_events (int fd, GIOCondition condition, gpointer user_data)
{
  _Alignas(struct inotify_event) char buffer[16384];
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gssize length = read (fd, buffer, sizeof buffer);

  for (gssize offset = 0; offset < length;)
    {
      const struct inotify_event *event = (void *) (buffer + offset);
      GPtrArray *listeners = g_hash_table_lookup (listeners_by_wd, GINT_TO_POINTER (event->wd));

      if (event->mask & IN_Q_OVERFLOW)
        hint_everything ();
      for (guint i = 0; listeners != NULL && i < listeners->len; i++)
        tell (listeners->pdata[i], event);
      offset += (gssize) (sizeof *event + event->len);
    }

  return G_SOURCE_CONTINUE;
}

/* inotify says nothing of a drive that is mounted over a folder. */
static gboolean
on_mounts_changed (int fd, GIOCondition condition, gpointer user_data)
{
  hint_everything ();
  return G_SOURCE_CONTINUE;
}

static gboolean
open_inotify (void)
{
  if (inotify_fd < 0 && (inotify_fd = inotify_init1 (IN_NONBLOCK | IN_CLOEXEC)) >= 0)
    inotify_source = g_unix_fd_add (inotify_fd, G_IO_IN, on_events, NULL);

  return inotify_fd >= 0;
}

static void
listener_free (gpointer data)
{
  Listener *listener = data;
  GPtrArray *listeners = g_hash_table_lookup (listeners_by_wd, GINT_TO_POINTER (listener->wd));

  g_ptr_array_remove_fast (listeners, listener);
  if (listeners->len == 0)
    {
      inotify_rm_watch (inotify_fd, listener->wd);
      g_hash_table_remove (listeners_by_wd, GINT_TO_POINTER (listener->wd));
    }

  g_free (listener->key);
  g_free (listener->child);
  g_free (listener);
}

static gboolean
add_listener (SbHints *hints, const char *real_path, guint32 events, const char *key,
              const char *child)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  int wd = open_inotify () ? inotify_add_watch (inotify_fd, real_path,
                                                events | IN_MASK_ADD | IN_ONLYDIR | IN_EXCL_UNLINK)
                           : -1;
  GPtrArray *listeners = g_hash_table_lookup (listeners_by_wd, GINT_TO_POINTER (wd));
  Listener *listener;

  if (wd < 0)
    return FALSE;

  if (listeners == NULL)
    g_hash_table_insert (listeners_by_wd, GINT_TO_POINTER (wd), listeners = g_ptr_array_new ());
  listener = g_memdup2 (&(Listener){ hints, g_strdup (key), g_strdup (child), wd, hints->round },
                        sizeof (Listener));
  g_ptr_array_add (listeners, listener);
  g_tree_replace (hints->listeners, listener->key, listener);
  return TRUE;
}

gboolean
sb_hints_listen (SbHints *hints, int fd, const char *path)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd);

  return add_listener (hints, link, FOLDER_EVENTS, path, NULL);
}

/* Only the nearest folder reports its names, so that a busy one further up wakes nobody. */
gboolean
sb_hints_listen_above (SbHints *hints, const char *real_path)
{
  for (const char *slash = real_path; *slash != '\0';)
    {
      const char *end = strchrnul (slash + 1, '/');
      g_autofree char *key = g_strdup_printf ("^%.*s", (int) (slash + 1 - real_path), real_path);
      g_autofree char *child = g_strndup (slash + 1, end - slash - 1);
      g_autofree char *below = g_strndup (real_path, end - real_path);
      gboolean ok = add_listener (hints, key + 1, SELF_EVENTS, key, child);

      if (ok && (*end == '\0' || !g_file_test (below, G_FILE_TEST_IS_DIR)))
        ok = add_listener (hints, key + 1, NAME_EVENTS | IN_ATTRIB, key, child);
      if (!ok && errno != ENOENT && errno != ENOTDIR && errno != EACCES)
        return FALSE;

      slash = end;
    }

  return TRUE;
}

static void
drop_if_old (SbHints *hints, const char *key)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const Listener *listener = g_tree_lookup (hints->listeners, key);

  if (listener != NULL && listener->round != hints->round)
    g_tree_remove (hints->listeners, key);
}

/* Only this thread changes the tree, so it can read it without the lock. */
void
sb_hints_sweep (SbHints *hints, const char *path)
{
  g_autofree char *prefix = g_strconcat (path, *path != '\0' ? "/" : "", NULL);
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (keys, g_strdup (path));
  for (GTreeNode *node = g_tree_lower_bound (hints->listeners, prefix);
       node != NULL && g_str_has_prefix (g_tree_node_key (node), prefix);
       node = g_tree_node_next (node))
    g_ptr_array_add (keys, g_strdup (g_tree_node_key (node)));

  for (guint i = 0; i < keys->len; i++)
    drop_if_old (hints, keys->pdata[i]);
}

gboolean
sb_hints_are_pending (SbHints *hints)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  int n_unread = 0;

  ioctl (inotify_fd, FIONREAD, &n_unread);
  return n_unread > 0 || g_hash_table_size (hints->paths) > 0;
}

static GHashTable *
set_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

GHashTable *
sb_hints_take (SbHints *hints)
{
  GHashTable *paths = hints->paths;

  hints->paths = set_new ();
  hints->round++;
  return paths;
}

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

SbHints *
sb_hints_new (GHookFunc func, gpointer user_data)
{
  SbHints *hints = g_new (SbHints, 1);

  *hints = (SbHints){ func, user_data, set_new (),
                      g_tree_new_full (compare_keys, NULL, NULL, listener_free) };
  if (all_hints == NULL)
    listeners_by_wd = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  if (mounts_fd < 0 && (mounts_fd = open ("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC)) >= 0)
    mounts_source = g_unix_fd_add (mounts_fd, G_IO_PRI | G_IO_ERR, on_mounts_changed, NULL);

  all_hints = g_list_prepend (all_hints, hints);
  return hints;
}

void
sb_hints_free (SbHints *hints)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  all_hints = g_list_remove (all_hints, hints);
  g_tree_unref (hints->listeners);
  g_hash_table_unref (hints->paths);
  g_free (hints);
  if (all_hints != NULL)
    return;

  sb_clear_source (&inotify_source);
  sb_clear_source (&mounts_source);
  sb_clear_fd (&inotify_fd);
  sb_clear_fd (&mounts_fd);
  g_clear_pointer (&listeners_by_wd, g_hash_table_unref);
}
