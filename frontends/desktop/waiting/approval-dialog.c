/* SPDX-License-Identifier: MIT */

#include "base/words/approval.h"
#include "base/words/wishes.h"
#include "desktop/code-view.h"
#include "desktop/pages.h"
#include "desktop/prompt.h"
#include "desktop/tools/permission-rows.h"
#include "desktop/waiting/state.h"
#include "desktop/waiting/waiting-words.h"
#include "desktop/words.h"

#define HEIGHT 600
#define HOUR_MS 3600000
#define MAX_DESCRIPTION_CHARS 240

typedef struct
{
  char *name;
  char *described;        /* what is shown, and so what is approved */
  GtkWidget *for_an_hour; /* NULL for a script or a server's tool, which have no edits */
} State;

static void
state_free (gpointer data)
{
  g_autofree State *state = data;

  g_free (state->described);
  g_free (state->name);
}

static SbJson
get_described (SbPrompt *prompt, const char *key)
{
  const State *state = sb_prompt_get_state (prompt);

  return sb_json_get (sb_json_of (state->described), key);
}

static void
close_prompt (SbPrompt *prompt)
{
  gtk_window_close (GTK_WINDOW (prompt));
}

/* Tools that call each other may each need approval for one run. NULL if no other does. */
static char *
find_next_request (SbPrompt *prompt)
{
  const State *state = sb_prompt_get_state (prompt);
  g_autofree char *task = sb_json_to_string (get_described (prompt, "taskId"));
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (sb_state_get_waiting ());
       task != NULL && sb_json_next (&iter, NULL, &item);)
    if (sb_waiting_is (item, "approval") && sb_json_equals (sb_json_get (item, "taskId"), task) &&
        !sb_json_equals (sb_json_get (item, "name"), state->name))
      return sb_json_get_string (item, "name");

  return NULL;
}

static void
review_next (SbPrompt *prompt)
{
  g_autofree char *name = find_next_request (prompt);

  close_prompt (prompt);
  if (name != NULL)
    sb_show_approval (name);
}

static void
run_again (SbPrompt *prompt)
{
  g_autofree char *task = sb_json_to_string (get_described (prompt, "taskId"));

  close_prompt (prompt);
  g_action_group_activate_action (G_ACTION_GROUP (g_application_get_default ()), "repeat-task",
                                  g_variant_new_string (task));
}

static void
conclude (SbPrompt *prompt, const char *text, SbChoice offer)
{
  sb_prompt_begin (prompt, _ ("Allowed"), (SbChoice){ _ ("_Done"), close_prompt }, offer);
  sb_prompt_hold_yes (prompt);
  sb_prompt_add_text (prompt, text, "body");
}

static void
on_task (gpointer prompt, SbJson task)
{
  if (sb_json_is_true (sb_json_get (task, "canRepeat")))
    conclude (
        prompt,
        _ ("The run that asked did not wait for you. Run it again from the start, or tell your assistant to try again."),
        (SbChoice){ _ ("_Run Again"), run_again });
  else
    conclude (
        prompt,
        _ ("It can do this the next time that it runs. If your assistant was using it, tell it to try again."),
        (SbChoice){ NULL });
}

static void
on_no_task (gpointer prompt, const GError *error)
{
  on_task (prompt, SB_JSON_NONE);
}

static void
on_allowed (gpointer prompt, SbJson result)
{
  g_autofree char *task = sb_json_to_string (get_described (prompt, "taskId"));
  g_autofree char *next = find_next_request (prompt);

  if (next != NULL)
    conclude (prompt, _ ("Another tool in the same run needs your approval too."),
              (SbChoice){ _ ("_Review…"), review_next });
  else if (task != NULL)
    sb_prompt_call (prompt, "tasks.describe", sb_json_object ("taskId", task, NULL),
                    (SbHandlers){ on_task, on_no_task });
  else
    on_task (prompt, SB_JSON_NONE);
}

static void describe (SbPrompt *prompt);

static void
on_not_allowed (gpointer prompt, const GError *error)
{
  if (!g_error_matches (error, SB_ERROR, SB_ERROR_BUSY))
    {
      sb_prompt_fail (prompt, error);
      return;
    }

  sb_prompt_warn (
      prompt,
      _ ("The request changed while you read, so nothing was allowed. This is the new one."));
  describe (prompt);
}

static void
allow (SbPrompt *prompt)
{
  const State *state = sb_prompt_get_state (prompt);
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "name", state->name);
  sb_json_add (params, "digest", get_described (prompt, "digest"));
  sb_json_add (params, "scopes", get_described (prompt, "scopes"));
  if (state->for_an_hour != NULL && gtk_switch_get_active (GTK_SWITCH (state->for_an_hour)))
    sb_json_add_int (params, "forMs", HOUR_MS);
  sb_prompt_call (prompt, "approvals.grant", sb_json_end (params),
                  (SbHandlers){ on_allowed, on_not_allowed });
}

static void
on_denied (gpointer prompt, SbJson result)
{
  close_prompt (prompt);
  sb_toast (_ ("Denied. It has to ask again"));
}

/* One that was not on the list is denied by not being approved. */
static void
on_not_denied (gpointer prompt, const GError *error)
{
  if (g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND))
    close_prompt (prompt);
  else
    sb_prompt_fail (prompt, error);
}

static void
deny (SbPrompt *prompt)
{
  const State *state = sb_prompt_get_state (prompt);

  sb_prompt_call (prompt, "approvals.deny", sb_json_object ("name", state->name, NULL),
                  (SbHandlers){ on_denied, on_not_denied });
}

static void
add_lines (SbPrompt *prompt, char **lines)
{
  for (; *lines != NULL; lines++)
    sb_prompt_add_text (prompt, *lines, "body");
}

static void
add_effects (SbPrompt *prompt, SbJson request)
{
  g_auto (GStrv) effects = sb_approval_list_effects (request, sb_translate);

  sb_prompt_add_text (prompt, _ ("If You Allow It"), "heading");
  add_lines (prompt, effects);
  if (!sb_json_is_true (sb_json_get (request, "isExploring")))
    sb_prompt_add_text (prompt, _ ("That lasts until you take it back under Access."), "body");
  else if (sb_json_contains (sb_json_get (request, "asks"), "files"))
    sb_prompt_add_text (
        prompt, _ ("The sites stay approved until you take that back under Access."), "body");
}

/* On one line, so that it cannot lay out words as if they were ours. */
static void
add_quote (SbPrompt *prompt, const char *caption, SbJson string)
{
  g_autofree char *text = sb_word_on_one_line (string, MAX_DESCRIPTION_CHARS);

  if (*text != '\0')
    sb_prompt_add_quote (prompt, caption, text);
}

static void
add_expander (GtkWidget *list, const char *title, GtkWidget *child)
{
  AdwExpanderRow *row = g_object_new (ADW_TYPE_EXPANDER_ROW, "title", title, NULL);

  adw_expander_row_add_row (row, g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", child, "activatable",
                                               FALSE, "focusable", FALSE, NULL));
  gtk_list_box_append (GTK_LIST_BOX (list), GTK_WIDGET (row));
}

static void
add_permissions (GtkWidget *list, SbJson request)
{
  GtkWidget *rows = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  g_autofree char *file = sb_json_get_string (request, "file");

  if (file != NULL)
    sb_list_add (rows, "text-x-generic-symbolic", _ ("The file in question"), file);
  sb_list_add_permissions (rows, request);
  add_expander (list,
                sb_json_count (sb_json_get (request, "packages")) > 0
                    ? _ ("Permissions and Packages")
                    : _ ("Permissions"),
                rows);
}

static void
add_source (GtkWidget *list, SbJson request)
{
  g_autofree char *difference = sb_approval_compare (request);
  gboolean has_changed = sb_json_get (request, "trustedSource").text != NULL && *difference != '\0';
  SbCodeView *view = g_object_new (sb_code_view_get_type (), NULL);
  g_autofree char *source = sb_approval_show_source (request);

  sb_code_view_set_text (view, has_changed ? difference : source, has_changed ? "diff" : "js");
  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Source"), -1);
  add_expander (list, has_changed ? _ ("Changes Since You Last Trusted It") : _ ("Source"),
                GTK_WIDGET (view));
}

static GtkWidget *
add_switch_for_edits (GtkWidget *list)
{
  return sb_row_add_switch (
      sb_list_add (
          list, NULL, _ ("Trust Edits for an Hour"),
          _ ("Changes that ask for no more then run without being shown, and get its secrets")),
      FALSE);
}

static void
on_described (gpointer prompt, SbJson request)
{
  State *state = sb_prompt_get_state (prompt);
  g_auto (GStrv) wishes = NULL;
  GtkWidget *list;

  /* The name of a site, which no run waits under. */
  if (sb_json_get (request, "source").text == NULL)
    {
      close_prompt (prompt);
      return;
    }

  g_free (state->described);
  state->described = sb_json_dup (request);
  wishes = sb_approval_list_wishes (request, sb_translate);
  sb_prompt_begin (prompt, wishes[0], (SbChoice){ _ ("_Deny"), deny },
                   (SbChoice){ _ ("_Allow"), allow });
  sb_prompt_hold_yes (prompt);
  add_lines (prompt, wishes + 1);
  add_effects (prompt, request);
  add_quote (prompt, _ ("What it tried to send"), sb_json_get (request, "request"));
  add_quote (prompt, _ ("How it describes itself, which Sunaba has not checked"),
             sb_json_get (request, "description"));

  list = sb_prompt_add (prompt, sb_list_new ());
  add_permissions (list, request);
  add_source (list, request);
  state->for_an_hour = sb_approval_is_for_script (request) || strchr (state->name, '/') != NULL
                           ? NULL
                           : add_switch_for_edits (list);
}

static void
on_not_described (gpointer prompt, const GError *error)
{
  close_prompt (prompt);
  sb_show_error (sb_find_main_window (), error);
}

static void
describe (SbPrompt *prompt)
{
  const State *state = sb_prompt_get_state (prompt);

  sb_prompt_call (prompt, "approvals.describe", sb_json_object ("name", state->name, NULL),
                  (SbHandlers){ on_described, on_not_described });
}

void
sb_show_approval (const char *name)
{
  State state = { g_strdup (name) };

  describe (sb_prompt_new (_ ("Approval"), HEIGHT, g_memdup2 (&state, sizeof state), state_free));
}
