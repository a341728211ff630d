/* SPDX-License-Identifier: MIT */

/* The tools' file tree: the one place that turns a path into a file.
 *
 * Every path is opened beneath a descriptor, by a call that refuses links. No
 * string is checked first and opened later.
 *
 * Whatever changes the tree or may take long runs on the fiber; see fiber.h. */

#pragma once

#include <sys/stat.h>

#include "base/sqlite-store.h"
#include "files/shares.h"
#include "files/spelling.h"
#include "state/config.h"

#define SB_TEMP "/Temp"
#define SB_SHARED "/Shared"

/* Starts the name of a file that is about to take its place in a share. See staging.h. */
#define SB_LANDING_PREFIX ".sunaba-"

/* What the history knows of a task. */
typedef struct
{
  gboolean exists;
  gboolean was_interrupted;
  gint64 ended_ms; /* 0 while it is under way */
} SbTaskFacts;

typedef gboolean SbFindTaskFunc (const char *id, SbTaskFacts *facts, gpointer user_data,
                                 GError **error);

typedef struct
{
  SbConfig *config;
  SbStore *store;
  int data_folder_fd;
  SbFindTaskFunc *find_task;
  gpointer find_task_data;

  /* The rest is set once it is open. */
  gboolean is_open;
  char *root_path;
  int root_fd;

  /* Out of every tool's reach, and on the root's file system. */
  int staging_fd;   /* files that are being written */
  int kept_fd;      /* what undo restores */
  int rehearsed_fd; /* what rehearsals wrote */
  dev_t device;

  GPtrArray *shares; /* of SbShare. It is replaced only between two pieces of the fiber's work */
  SbSpelling *spelling;

  /* A path → the task that has an open entry for it. An index would double what a change writes. */
  GHashTable *open_entries;

  gboolean may_have_strays; /* kept files that no entry owns; see kept.h */
  gboolean has_marks;       /* see marks.h */
  gboolean journals_temp;   /* while a rehearsal is applied, which must be able to go back whole */

  /* For quota.c. */
  guint64 used_bytes;
  gint64 counted_us;
  gint64 count_took_us;
} SbTree;

SbTree *sb_tree_new (SbConfig *config, SbStore *store, int data_folder_fd,
                     SbFindTaskFunc *find_task, gpointer user_data);

/* Makes what is missing, and empties the staging folder. Call it through sb_journal_open_tree(). */
gboolean sb_tree_open (SbTree *tree, GError **error);
void sb_tree_free (SbTree *tree);

/* Whether a tree can be opened at @path. It makes the folders that are missing. */
gboolean sb_tree_check_root (const char *path, GError **error);

/* Ends a batch in which files may have been kept. It is committed even if not @ok: its entries own
 * those files, and closing them finds out that the change was not made. */
gboolean sb_tree_end_batch (SbTree *tree, gboolean ok, GError **error);

/* A name in an open folder. Use only with calls that do not follow a link. */
typedef struct
{
  char *path; /* normalized */
  int folder_fd;
  const char *name;
  gboolean exists;
  struct stat st;
  gboolean names_folder; /* it was written with a final slash */
  const SbShare *share;  /* or NULL */
  char *real_path; /* in a rehearsal, where it is for everyone else. NULL for what that made */
  char *own_name;  /* then this holds @name */
} SbPlace;

typedef enum
{
  SB_TO_READ,
  SB_TO_CHANGE,
} SbIntent;

/* Fails with SB_ERRNO if the folder is missing, or @intent is not allowed there. */
SbPlace *sb_tree_find (SbTree *tree, const char *path, SbIntent intent, GError **error);
void sb_place_free (SbPlace *place);

/* The rest of sb_tree_find(), for a normalized @path that is not looked up. The first gives ENOENT
 * its advice. */
gboolean sb_tree_fail_at (const char *path, int code, GError **error);
gboolean sb_tree_check_intent (SbTree *tree, const char *path, SbIntent intent, GError **error);

gboolean sb_is_in_standard_folder (const char *path);

/* The share that @path is or lies in, or NULL. */
const SbShare *sb_tree_find_share (SbTree *tree, const char *path);

/* What follows /Shared/NAME in @path: nothing, or a slash and more. */
const char *sb_share_get_relative (const SbShare *share, const char *path);

/* The same for any two paths of one file. */
char *sb_tree_fold (SbTree *tree, const char *path);

/* Whether one rename or link can reach both folders. */
gboolean sb_is_same_mount (int a_fd, int b_fd);
gboolean sb_is_same_file (const struct stat *a, const struct stat *b);

/* Fails with ENOENT, and advice where there is some. */
gboolean sb_place_check_exists (const SbPlace *place, GError **error);

/* Opens an existing regular file, and nothing else. Returns -1 on failure. */
int sb_place_open (const SbPlace *place, int flags, GError **error);

/* Replacing a file needs no permission on it, but a read-only one should stay. */
gboolean sb_place_check_writable (const SbPlace *place, GError **error);

/* Whether names can be added to the folder that holds @place, and removed. */
gboolean sb_place_check_parent (const SbPlace *place, GError **error);

/* @st is of the entry itself, never of a link's target. */
typedef void (*SbEntryFunc) (int folder_fd, const char *name, const struct stat *st,
                             gpointer user_data);

/* Gives each entry of the folder @name. Sets errno on failure. */
gboolean sb_folder_foreach (int parent_fd, const char *name, SbEntryFunc func, gpointer user_data);

/* Removes all that is in the folder @name, and follows no link. */
void sb_folder_empty (int parent_fd, const char *name);

/* The same as sb_folder_foreach(), as a tool sees it: with the shares, and without our own folder.
 */
gboolean sb_tree_list (SbTree *tree, const SbPlace *place, SbEntryFunc func, gpointer user_data,
                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPlace, sb_place_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbTree, sb_tree_free)
