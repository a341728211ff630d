/* SPDX-License-Identifier: MIT */

/* A task's title. It comes from the receipt, never from what the tool says of itself. */

#include "base/path.h"
#include "desktop/runs/changes.h"
#include "desktop/runs/locations.h"
#include "desktop/runs/task-words.h"

#define MAX_NAME_CHARS 60

/* A receipt that is cut short still has all of a list that is shorter than this. */
#define SHORT_LIST 30

typedef struct
{
  const char *one, *many, *many_in_folder;
} Forms;

static Forms
get_past_forms (SbChangeKind kind, guint n)
{
  switch (kind)
    {
    case SB_CHANGE_MOVED:
      return (
          Forms){ _ ("Moved {name}"), ngettext ("Moved {count} file", "Moved {count} files", n),
                  ngettext ("Moved {count} file in {name}", "Moved {count} files in {name}", n) };
    case SB_CHANGE_RENAMED:
      return (Forms){
        _ ("Renamed {name}"), ngettext ("Renamed {count} file", "Renamed {count} files", n),
        ngettext ("Renamed {count} file in {name}", "Renamed {count} files in {name}", n)
      };
    case SB_CHANGE_WRITTEN:
      return (
          Forms){ _ ("Wrote {name}"), ngettext ("Wrote {count} file", "Wrote {count} files", n),
                  ngettext ("Wrote {count} file in {name}", "Wrote {count} files in {name}", n) };
    case SB_CHANGE_REMOVED:
      return (Forms){
        _ ("Deleted {name}"), ngettext ("Deleted {count} file", "Deleted {count} files", n),
        ngettext ("Deleted {count} file in {name}", "Deleted {count} files in {name}", n)
      };
    default:
      return (Forms){
        _ ("Changed {name}"), ngettext ("Changed {count} file", "Changed {count} files", n),
        ngettext ("Changed {count} file in {name}", "Changed {count} files in {name}", n)
      };
    }
}

static Forms
get_rehearsed_forms (SbChangeKind kind, guint n)
{
  switch (kind)
    {
    case SB_CHANGE_MOVED:
      return (Forms){ _ ("Would move {name}"),
                      ngettext ("Would move {count} file", "Would move {count} files", n),
                      ngettext ("Would move {count} file in {name}",
                                "Would move {count} files in {name}", n) };
    case SB_CHANGE_RENAMED:
      return (Forms){ _ ("Would rename {name}"),
                      ngettext ("Would rename {count} file", "Would rename {count} files", n),
                      ngettext ("Would rename {count} file in {name}",
                                "Would rename {count} files in {name}", n) };
    case SB_CHANGE_WRITTEN:
      return (Forms){ _ ("Would write {name}"),
                      ngettext ("Would write {count} file", "Would write {count} files", n),
                      ngettext ("Would write {count} file in {name}",
                                "Would write {count} files in {name}", n) };
    case SB_CHANGE_REMOVED:
      return (Forms){ _ ("Would delete {name}"),
                      ngettext ("Would delete {count} file", "Would delete {count} files", n),
                      ngettext ("Would delete {count} file in {name}",
                                "Would delete {count} files in {name}", n) };
    default:
      return (Forms){ _ ("Would change {name}"),
                      ngettext ("Would change {count} file", "Would change {count} files", n),
                      ngettext ("Would change {count} file in {name}",
                                "Would change {count} files in {name}", n) };
    }
}

static char *
fill (const char *form, guint count, const char *name)
{
  g_autofree char *number = g_strdup_printf ("%u", count);
  g_autofree char *line = sb_word_foreign (name, MAX_NAME_CHARS);
  GString *text = g_string_new (form);

  g_string_replace (text, "{count}", number, 1);
  g_string_replace (text, "{name}", line, 1);
  return g_string_free (text, FALSE);
}

static char *
fill_with_path (const char *form, guint count, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return fill (form, count, name);
}

typedef struct
{
  guint count;
  guint n_folders;   /* among them */
  SbChangeKind kind; /* SB_CHANGE_CHANGED for a mixture */
  const char *path;  /* of one of them */
  char *folder;      /* that holds them all */
} Tally;

static void
count_kind (Tally *tally, SbChangeKind kind, guint count)
{
  gboolean are_moves = MAX (kind, tally->kind) <= SB_CHANGE_RENAMED;

  if (count > 0 && tally->count == 0)
    tally->kind = kind;
  else if (count > 0 && kind != tally->kind)
    tally->kind = are_moves ? SB_CHANGE_MOVED : SB_CHANGE_CHANGED;
  tally->count += count;
}

/* A folder that is made or removed is told by its files, unless @counts_any_folder. */
static Tally
count_changes (GArray *changes, gboolean counts_any_folder)
{
  Tally tally = { 0 };

  for (guint i = 0; i < changes->len; i++)
    {
      const SbChange *change = &g_array_index (changes, SbChange, i);
      gboolean is_write = change->kind == SB_CHANGE_MADE || change->kind == SB_CHANGE_CHANGED;
      const char *before = change->kind <= SB_CHANGE_RENAMED ? change->origin : change->path;

      if ((change->is_folder && change->kind > SB_CHANGE_RENAMED && !counts_any_folder) ||
          (sb_is_temporary (change->path) && sb_is_temporary (before)))
        continue;

      count_kind (&tally, is_write && !change->is_folder ? SB_CHANGE_WRITTEN : change->kind, 1);
      tally.n_folders += change->is_folder;
      tally.folder = sb_widen_folder (sb_widen_folder (tally.folder, change->path), before);
      tally.path = before;
    }

  return tally;
}

static Tally
count_files (GArray *changes)
{
  Tally tally = count_changes (changes, FALSE);

  return tally.count > 0 ? tally : count_changes (changes, TRUE);
}

static const char *
get_form_with_folders (const Tally *tally, gboolean is_rehearsed)
{
  guint n = tally->count;

  /* Only a rehearsal has both: a receipt tells a folder's move by its files. */
  if (tally->n_folders < n)
    return _ ("Would change {count} files and folders");

  return is_rehearsed ? ngettext ("Would change {count} folder", "Would change {count} folders", n)
                      : ngettext ("Changed {count} folder", "Changed {count} folders", n);
}

static char *
word_tally (const Tally *tally, gboolean is_rehearsed, gboolean is_whole)
{
  Forms forms = (is_rehearsed ? get_rehearsed_forms : get_past_forms) (tally->kind, tally->count);

  if (tally->count == 1 && is_whole && tally->kind != SB_CHANGE_MADE)
    return fill_with_path (forms.one, 1, tally->path);
  if (tally->n_folders > 0)
    return fill (get_form_with_folders (tally, is_rehearsed), tally->count, NULL);
  if (!is_whole || sb_path_depth (tally->folder) == 0 || g_str_equal (tally->folder, "/Shared"))
    return fill (forms.many, tally->count, NULL);

  return fill_with_path (forms.many_in_folder, tally->count, tally->folder);
}

/* These two give NULL if no file changes. */
static char *
word_changes (SbJson receipt)
{
  g_autoptr (GArray) changes = sb_changes_of_receipt (receipt);
  Tally tally = count_files (changes);
  g_autofree char *folder = tally.folder;

  if (tally.count > SHORT_LIST && sb_json_is_true (sb_json_get (receipt, "truncated")))
    return g_strdup (_ ("Changed many files"));

  return folder != NULL ? word_tally (&tally, FALSE, TRUE) : NULL;
}

static char *
word_rehearsed (SbJson summary)
{
  g_autoptr (GArray) changes = sb_changes_of_rehearsal (summary);
  Tally tally = count_files (changes);
  g_autofree char *folder = tally.folder;

  count_kind (&tally, SB_CHANGE_MOVED, sb_count_unlisted (summary, "moved"));
  count_kind (&tally, SB_CHANGE_WRITTEN,
              sb_count_unlisted (summary, "made") + sb_count_unlisted (summary, "changed"));
  count_kind (&tally, SB_CHANGE_REMOVED, sb_count_unlisted (summary, "removed"));
  return folder != NULL ? word_tally (&tally, TRUE, sb_count_unlisted (summary, NULL) == 0) : NULL;
}

static char *
word_undo (SbJson task)
{
  SbJson original = sb_json_get (task, "original");
  g_autofree char *title = original.text != NULL ? sb_word_task_title (original) : NULL;

  if (title == NULL)
    return g_strdup (_ ("Undid an earlier run"));
  if (sb_json_is_true (sb_json_get (task, "hadNoEffect")))
    return g_strdup_printf (_ ("Could not undo: %s"), title);

  return sb_json_is_true (sb_json_get (task, "isRedo")) ? g_strdup_printf (_ ("Redid: %s"), title)
                                                        : g_strdup_printf (_ ("Undid: %s"), title);
}

static char *
word_operation (SbJson task, SbJson receipt)
{
  g_autofree char *uninstalled = sb_json_get_string (receipt, "uninstalled");
  g_autofree char *put = sb_json_get_string (receipt, "put");

  if (uninstalled != NULL)
    return fill (_ ("Removed the tool {name}"), 0, uninstalled);
  if (put != NULL)
    return fill_with_path (_ ("Copied in {name}"), 0, put);
  if (sb_json_get (receipt, "undoOf").text != NULL)
    return word_undo (task);
  if (sb_json_get (receipt, "applyOf").text != NULL &&
      !sb_json_equals (sb_json_get (task, "status"), "completed"))
    return g_strdup (_ ("Could not apply a rehearsal"));

  return NULL;
}

/* The first of a list of names, or of objects that have one. */
static char *
get_first_name (SbJson list)
{
  SbJsonIter iter = sb_json_iter (list);
  SbJson first = SB_JSON_NONE;

  sb_json_next (&iter, NULL, &first);
  return sb_json_to_string (sb_json_type (first) == SB_JSON_OBJECT ? sb_json_get (first, "name")
                                                                   : first);
}

static char *
find_account (SbJson receipt, const char *use)
{
  SbJson account;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (receipt, "accounts"));
       sb_json_next (&iter, NULL, &account);)
    if (sb_json_to_int (sb_json_get (account, use), 0) > 0)
      return sb_json_get_string (account, "name");

  return NULL;
}

/* A receipt does not know whether a site was only read, unless that took an account. */
static char *
word_reach (SbJson receipt)
{
  guint n_hosts = sb_json_count (sb_json_get (receipt, "hosts"));
  guint n_read = sb_json_count (sb_json_get (receipt, "filesRead"));
  g_autofree char *writer = find_account (receipt, "writes");
  g_autofree char *reader = find_account (receipt, "reads");
  g_autofree char *host = get_first_name (sb_json_get (receipt, "hosts"));
  g_autofree char *file = get_first_name (sb_json_get (receipt, "filesRead"));
  g_autofree char *called = get_first_name (sb_json_get (receipt, "calls"));

  if (writer != NULL)
    return fill (_ ("Acted with your account {name}"), 0, writer);
  if (reader != NULL)
    return fill (_ ("Read from your account {name}"), 0, reader);
  if (n_hosts == 1)
    return fill (_ ("Connected to {name}"), 0, host);
  if (n_hosts > 1)
    return fill (ngettext ("Connected to {count} site", "Connected to {count} sites", n_hosts),
                 n_hosts, NULL);
  if (n_read > SHORT_LIST && sb_json_is_true (sb_json_get (receipt, "truncated")))
    return g_strdup (_ ("Read many files"));
  if (n_read == 1)
    return fill_with_path (_ ("Read {name}"), 0, file);
  if (n_read > 1)
    return fill (ngettext ("Read {count} file", "Read {count} files", n_read), n_read, NULL);

  return called != NULL ? fill (_ ("Used {name}"), 0, called) : NULL;
}

char *
sb_word_task_plainly (SbJson task)
{
  static const char *const forms[][3] = {
    { "queued", N_ ("Waiting to run {name}"), N_ ("Waiting to run a script") },
    { "running", N_ ("Running {name}"), N_ ("Running a script") },
    { "completed", N_ ("Ran {name}"), N_ ("Ran a script") },
    { NULL, N_ ("{name} did not finish"), N_ ("A script did not finish") },
  };
  g_autofree char *name = sb_json_get_string (task, "name");
  gsize i = 0;

  while (forms[i][0] != NULL && !sb_json_equals (sb_json_get (task, "status"), forms[i][0]))
    i++;
  return fill (_ (forms[i][name != NULL ? 1 : 2]), 0, name);
}

char *
sb_word_task_title (SbJson task)
{
  SbJson receipt = sb_json_get (task, "receipt");
  SbJson summary = sb_json_get (receipt, "rehearsal");
  gboolean has_completed = sb_json_equals (sb_json_get (task, "status"), "completed");
  char *title = word_operation (task, receipt);

  if (title == NULL && summary.text == NULL)
    title = word_changes (receipt);
  if (title == NULL && has_completed)
    title = word_rehearsed (summary);
  if (title == NULL && sb_json_get (receipt, "applyOf").text != NULL)
    title = g_strdup (_ ("Applied a rehearsal"));
  if (title == NULL && has_completed)
    title = word_reach (receipt);

  return title != NULL ? title : sb_word_task_plainly (task);
}
