/* SPDX-License-Identifier: MIT */

#include "files/draft.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "files/access-private.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/marks.h"
#include "files/quota.h"

/* Well within what sb_folder_empty() removes. */
#define MAX_DEPTH 32

typedef struct
{
  char *path;
  SbStaged *file; /* NULL for a folder */
} Member;

struct SbDraft
{
  SbAccess *access;
  char *path;
  char *name;      /* in the staging folder */
  GArray *members; /* the folder itself, and then each thing after its parent */
  guint n_pending; /* files that are staged in it, and not yet added */
  gboolean is_spoilt;
  gboolean is_put;
};

static void
member_clear (gpointer member)
{
  g_free (((Member *) member)->path);
}

/* From the staging folder. */
static char *
name_of (const SbDraft *draft, const char *path)
{
  return g_strconcat (draft->name, path + strlen (draft->path), NULL);
}

static void
add_member (SbDraft *draft, const char *path, SbStaged *file)
{
  Member member = { g_strdup (path), file };

  g_array_append_val (draft->members, member);
}

SbDraft *
sb_draft_new (SbAccess *access, const char *path)
{
  static guint64 last_number;
  SbDraft *draft = g_new (SbDraft, 1);

  *draft = (SbDraft){ access, g_strdup (path),
                      g_strdup_printf ("draft-%" G_GUINT64_FORMAT, ++last_number),
                      g_array_new (FALSE, FALSE, sizeof (Member)) };
  g_array_set_clear_func (draft->members, member_clear);
  sb_draft_add_folder (draft, path);
  return draft;
}

void
sb_draft_free (SbDraft *draft)
{
  if (!draft->is_put)
    {
      sb_folder_empty (draft->access->tree->staging_fd, draft->name);
      unlinkat (draft->access->tree->staging_fd, draft->name, AT_REMOVEDIR);
    }

  g_array_unref (draft->members);
  g_free (draft->name);
  g_free (draft->path);
  g_free (draft);
}

void
sb_draft_add_folder (SbDraft *draft, const char *path)
{
  g_autofree char *name = name_of (draft, path);

  if (draft->is_spoilt || sb_path_depth (name) > MAX_DEPTH ||
      mkdirat (draft->access->tree->staging_fd, name, 0700) < 0)
    draft->is_spoilt = TRUE;
  else
    add_member (draft, path, NULL);
}

SbStaged *
sb_draft_stage (SbDraft *draft, const char *path, GError **error)
{
  SbTree *tree = draft->access->tree;
  g_autofree char *name = name_of (draft, path);
  SbStaged staged = { .tree = tree, .fd = -1, .landed_fd = -1, .mode = SB_NEW_FILE_MODE };

  if (!draft->is_spoilt)
    staged.fd = openat (tree->staging_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (staged.fd < 0)
    {
      draft->is_spoilt = TRUE;
      return sb_staged_new (tree, error);
    }

  draft->n_pending++;
  staged.name = g_steal_pointer (&name);
  return g_memdup2 (&staged, sizeof staged);
}

/* A second file for one path cannot have been staged under the same name, and so spoils it. */
void
sb_draft_add_file (SbDraft *draft, const char *path, SbStaged *file)
{
  g_autofree char *name = name_of (draft, path);

  draft->is_spoilt |= !g_str_equal (name, file->name);
  if (draft->is_spoilt)
    return;

  draft->n_pending--;
  add_member (draft, path, file);
}

static gboolean
prepare_member (SbDraft *draft, const Member *member, GError **error)
{
  SbAccess *access = draft->access;
  SbPlace place = { .path = member->path,
                    .folder_fd = -1,
                    .name = strrchr (member->path, '/') + 1 };
  SbPlace source = { .exists = TRUE, .st.st_mode = S_IFDIR };

  return sb_access_count_new (access, error) &&
         (member->file != NULL ? sb_staged_locate (member->file, &source, error)
                               : sb_quota_take (access->tree, 1, error)) &&
         sb_journal_replace (access->tree, access->task_id, &place, &source, error) &&
         sb_marks_replace (access->tree, &place, &source, error);
}

static gboolean
prepare_members (SbDraft *draft, GError **error)
{
  for (guint i = 0; i < draft->members->len; i++, sb_fiber_pause ())
    if (!prepare_member (draft, &g_array_index (draft->members, Member, i), error))
      return FALSE;

  return TRUE;
}

static void
note_put (SbDraft *draft)
{
  draft->is_put = TRUE;
  for (guint i = 0; i < draft->members->len; i++, sb_fiber_pause ())
    {
      const Member *member = &g_array_index (draft->members, Member, i);

      if (member->file == NULL)
        continue;
      g_clear_pointer (&member->file->name, g_free);
      sb_access_note_written (draft->access, member->path, TRUE);
    }
}

gboolean
sb_draft_put (SbDraft *draft, GError **error)
{
  SbTree *tree = draft->access->tree;
  g_autoptr (SbPlace) place = sb_access_find (draft->access, draft->path, SB_TO_CHANGE, NULL);

  /* A file that was never added would come into the tree unknown to the journal and the marks. */
  if (draft->is_spoilt || draft->n_pending > 0 || place == NULL || place->exists)
    return TRUE;

  if (!sb_place_check_parent (place, error) || !sb_store_begin_batch (tree->store, error) ||
      !sb_tree_end_batch (tree, prepare_members (draft, error), error) ||
      !sb_quota_rename_to (tree, tree->staging_fd, draft->name, place, error))
    return FALSE;

  note_put (draft);
  return TRUE;
}

gboolean
sb_draft_is_put (const SbDraft *draft)
{
  return draft->is_put;
}
