/* SPDX-License-Identifier: MIT */

#include "desktop/runs/task-words.h"

#include "base/words/errors.h"
#include "desktop/runs/locations.h"
#include "desktop/words.h"

#define MAX_STEP_CHARS 200

gboolean
sb_task_is_active (SbJson task)
{
  return sb_json_get (task, "endedAt").text == NULL;
}

gboolean
sb_task_is_rehearsal (SbJson task)
{
  return sb_json_get (sb_json_get (task, "receipt"), "rehearsal").text != NULL;
}

const char *
sb_word_status (SbJson task)
{
  static const char *const words[][2] = {
    { "approval_required", N_ ("Needed approval") },
    { "settings_required", N_ ("Needed settings") },
    { "running", N_ ("Running") },
    { "completed", N_ ("Completed") },
    { "failed", N_ ("Failed") },
    { "cancelled", N_ ("Stopped") },
    { "interrupted", N_ ("Interrupted") },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (sb_json_equals (sb_json_get (task, "errorCode"), words[i][0]) ||
        sb_json_equals (sb_json_get (task, "status"), words[i][0]))
      return _ (words[i][1]);
  return _ ("Waiting");
}

char *
sb_word_task_name (SbJson task)
{
  char *name;

  if (sb_json_get (task, "receipt").text != NULL)
    return sb_word_task_title (task);

  name = sb_json_get_string (task, "name");
  return name != NULL ? name : g_strdup (_ ("Script"));
}

/* NULL where the title says it all. */
static const char *
word_standing (SbJson task)
{
  if (sb_json_get (task, "undoneBy").text != NULL)
    return _ ("Undone");
  if (sb_json_get (task, "appliedBy").text != NULL)
    return _ ("Applied");
  if (sb_json_get (task, "question").text != NULL)
    return _ ("Has a question for you");
  if (sb_task_is_active (task))
    return NULL;
  if (!sb_json_equals (sb_json_get (task, "status"), "completed"))
    return sb_word_status (task);

  return sb_task_is_rehearsal (task) ? _ ("Rehearsal") : NULL;
}

static const char *
word_caller (SbJson caller)
{
  return sb_json_equals (caller, "user")       ? _ ("You")
         : sb_json_equals (caller, "schedule") ? _ ("Schedule")
         : sb_json_equals (caller, "tool")     ? _ ("Another tool")
                                               : _ ("Assistant");
}

static void
add_part (GString *line, const char *part)
{
  if (part != NULL && *part != '\0')
    g_string_append_printf (line, "%s%s", line->len > 0 ? " · " : "", part);
}

char *
sb_word_task_byline (SbJson task, const char *title)
{
  g_autofree char *message = sb_json_get_string (sb_json_get (task, "progress"), "message");
  g_autofree char *step = sb_word_foreign (message, MAX_STEP_CHARS);
  g_autofree char *quoted = *step != '\0' ? g_strdup_printf (_ ("“%s”"), step) : NULL;
  g_autofree char *time = sb_word_time (sb_json_get (task, "createdAt"));
  g_autofree char *name = sb_json_get_string (task, "name");
  g_autofree char *plain = sb_word_task_plainly (task);
  const char *standing = word_standing (task);
  GString *line = g_string_new (NULL);

  add_part (line, standing != NULL ? standing : quoted);
  add_part (line, g_str_equal (title, plain) ? NULL : name);
  add_part (line, word_caller (sb_json_get (task, "caller")));
  add_part (line, time);
  return g_string_free (line, FALSE);
}

static const char *
look_up (const char *const (*table)[2], SbJson code)
{
  while ((*table)[0] != NULL && !sb_json_equals (code, (*table)[0]))
    table++;
  return (*table)[0] != NULL ? _ ((*table)[1]) : NULL;
}

char *
sb_word_skip (SbJson skipped)
{
  static const char *const sentences[][2] = {
    { "changed", N_ ("It has been changed since.") },
    { "EEXIST", N_ ("It has been changed since.") },
    { "changed_meanwhile",
      N_ ("Something else changed it during the run, so it goes back only that far.") },
    { "changed_in_folder",
      N_ ("It has been changed since. It goes back with its folder, as it is now.") },
    { "interrupted", N_ ("A later run was cut off while it changed this. Undo that one first.") },
    { "not_kept", N_ ("What was there before is no longer kept.") },
    { "in_use", N_ ("Another program is using it. Close that, and undo again.") },
    { "cannot_go_back", N_ ("It cannot go back to where it came from.") },
    { "set_aside",
      N_ ("It could not go back. Look in the shared folder for a name that starts with “sunaba-moving”.") },
    { "name_taken", N_ ("A tool of that name has been installed since.") },
    { "ENOTEMPTY", N_ ("The folder holds other files now.") },
    { "ENODEV", N_ ("Its drive is not connected, or tools may no longer change its folder.") },
    { NULL },
  };
  g_autofree char *code = sb_json_get_string (skipped, "code");
  const char *sentence = look_up (sentences, sb_json_get (skipped, "code"));
  g_autoptr (GError) error = NULL;

  if (sentence != NULL)
    return g_strdup (sentence);
  if (code == NULL)
    return g_strdup (_ ("It could not be put back."));

  error = sb_error_new_from_code (code, "");
  return sb_word_error (error);
}

const char *
sb_word_obstacle (SbJson task)
{
  static const char *const sentences[][2] = {
    { "not_kept", N_ ("It cannot be run again from here, because not all of its input was kept.") },
    { "masked",
      N_ ("It cannot be run again from here, because its input held a secret, which is not kept.") },
    { "sandbox",
      N_ ("It cannot be run again from here, because it was one step of a longer session.") },
    { "tool_gone", N_ ("It cannot be run again, because its tool has been removed.") },
    { NULL },
  };

  return look_up (sentences, sb_json_get (task, "obstacle"));
}
