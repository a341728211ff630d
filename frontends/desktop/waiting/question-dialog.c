/* SPDX-License-Identifier: MIT */

#include "desktop/pages.h"
#include "desktop/prompt.h"
#include "desktop/waiting/waiting-words.h"

#define HEIGHT 400

typedef struct
{
  char *task;
  char *token;  /* NULL until the question is shown */
  char *answer; /* NULL until one is given */
  gboolean is_replying;
} State;

static void
state_free (gpointer data)
{
  g_autofree State *state = data;

  g_free (state->task);
  g_free (state->token);
  g_free (state->answer);
}

static void
close_with (gpointer prompt, const char *toast)
{
  gtk_window_close (prompt);
  sb_toast (toast);
}

static void
on_gone (gpointer prompt)
{
  close_with (prompt, _ ("The question no longer waits for an answer"));
}

static void
on_replied (gpointer prompt, SbJson result)
{
  gtk_window_close (prompt);
}

static void
on_not_replied (gpointer prompt, const GError *error)
{
  State *state = sb_prompt_get_state (prompt);

  state->is_replying = FALSE;
  if (g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND))
    on_gone (prompt);
  else
    sb_prompt_fail (prompt, error);
}

/* A NULL @text declines. */
static void
reply (SbPrompt *prompt, const char *text)
{
  State *state = sb_prompt_get_state (prompt);
  GString *params = sb_json_new ('{');

  state->is_replying = TRUE;
  sb_json_add_string (params, "token", state->token);
  sb_json_add_string (params, "answer", text);
  sb_json_add_boolean (params, "declines", text == NULL);
  sb_prompt_call (prompt, "questions.answer", sb_json_end (params),
                  (SbHandlers){ on_replied, on_not_replied });
}

static void
answer (SbPrompt *prompt)
{
  reply (prompt, ((State *) sb_prompt_get_state (prompt))->answer);
}

static void
decline (SbPrompt *prompt)
{
  reply (prompt, NULL);
}

static void
set_answer (SbPrompt *prompt, const char *text)
{
  State *state = sb_prompt_get_state (prompt);

  g_free (state->answer);
  state->answer = g_strdup (text);
  sb_prompt_enable_yes (prompt, *text != '\0');
}

static void
on_typed (SbPrompt *prompt, GtkEditable *entry)
{
  set_answer (prompt, gtk_editable_get_text (entry));
}

static void
submit (GtkWidget *prompt)
{
  gtk_widget_activate_action (prompt, "prompt.yes", NULL);
}

static void
add_entry (SbPrompt *prompt, gboolean is_secret)
{
  GtkWidget *row = g_object_new (is_secret ? ADW_TYPE_PASSWORD_ENTRY_ROW : ADW_TYPE_ENTRY_ROW,
                                 "title", _ ("Your Answer"), NULL);

  gtk_list_box_append (sb_prompt_add (prompt, sb_list_new ()), row);
  g_signal_connect_object (row, "changed", G_CALLBACK (on_typed), prompt, G_CONNECT_SWAPPED);
  g_signal_connect_object (row, "entry-activated", G_CALLBACK (submit), prompt, G_CONNECT_SWAPPED);
  gtk_widget_grab_focus (row);
}

static void
on_toggled (SbPrompt *prompt, GtkCheckButton *button)
{
  if (gtk_check_button_get_active (button))
    set_answer (prompt, g_object_get_data (G_OBJECT (button), "choice"));
}

static GtkCheckButton *
add_choice (SbPrompt *prompt, GtkWidget *list, SbJson choice, GtkCheckButton *group)
{
  g_autofree char *shown = sb_word_on_one_line (choice, G_MAXINT);
  AdwActionRow *row = ADW_ACTION_ROW (sb_list_add (list, NULL, shown, NULL));
  GtkWidget *button = g_object_new (GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_check_button_set_group (GTK_CHECK_BUTTON (button), group);
  g_object_set_data_full (G_OBJECT (button), "choice", sb_json_to_string (choice), g_free);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, shown,
                                  -1);
  g_signal_connect_object (button, "toggled", G_CALLBACK (on_toggled), prompt, G_CONNECT_SWAPPED);
  adw_action_row_add_prefix (row, button);
  adw_action_row_set_activatable_widget (row, button);
  return GTK_CHECK_BUTTON (button);
}

/* None is chosen at first, so that a stray key gives no answer. */
static void
add_choices (SbPrompt *prompt, SbJson choices)
{
  GtkWidget *list = sb_prompt_add (prompt, sb_list_new ());
  GtkCheckButton *group = NULL;
  SbJson choice;

  for (SbJsonIter iter = sb_json_iter (choices); sb_json_next (&iter, NULL, &choice);)
    group = add_choice (prompt, list, choice, group);
  gtk_widget_grab_focus (gtk_widget_get_first_child (list));
}

/* Without the runs of empty lines that would part its words from the caption that calls them its.
 */
static char *
word_message (SbJson question)
{
  g_autofree char *message = sb_json_get_string (question, "message");
  g_autoptr (GRegex) gap = g_regex_new ("\\R[\\s\\p{Z}\\p{Cf}]*\\R", 0, 0, NULL);

  return g_regex_replace_literal (gap, g_strstrip (message), -1, 0, "\n\n", 0, NULL);
}

static void
show_question (SbPrompt *prompt, SbJson question)
{
  g_autofree char *heading = sb_word_question (question);
  g_autofree char *message = word_message (question);
  gboolean is_secret = sb_json_is_true (sb_json_get (question, "secret"));
  SbJson choices = sb_json_get (question, "choices");

  sb_prompt_begin (prompt, heading, (SbChoice){ _ ("_Decline"), decline },
                   (SbChoice){ _ ("_Answer"), answer });
  sb_prompt_enable_yes (prompt, FALSE);
  sb_prompt_add_quote (prompt, _ ("These are its words, not Sunaba’s"), message);
  if (choices.text != NULL)
    add_choices (prompt, choices);
  else
    add_entry (prompt, is_secret);
  sb_prompt_add_text (
      prompt,
      is_secret ? _ ("The tool gets your answer. Sunaba hides it in what the tool reports.")
                : _ ("The tool gets your answer, and may show it to your assistant."),
      "caption dim-label");
}

static void
on_listed (gpointer prompt, SbJson result)
{
  State *state = sb_prompt_get_state (prompt);
  SbJson question = sb_json_find (sb_json_get (result, "questions"), "taskId", state->task);

  if (state->is_replying)
    return;

  if (question.text != NULL && state->token == NULL)
    {
      state->token = sb_json_get_string (question, "token");
      show_question (prompt, question);
    }
  else if (question.text == NULL || !sb_json_equals (sb_json_get (question, "token"), state->token))
    on_gone (prompt);
}

static void
refresh (gpointer prompt)
{
  sb_call_full (prompt, "questions.list", NULL, (SbHandlers){ on_listed, sb_prompt_fail });
}

void
sb_show_question (const char *task)
{
  State state = { g_strdup (task) };
  SbPrompt *prompt =
      sb_prompt_new (_ ("Question"), HEIGHT, g_memdup2 (&state, sizeof state), state_free);

  g_signal_connect_object (sb_link_get (), "changed::waiting", G_CALLBACK (refresh), prompt,
                           G_CONNECT_SWAPPED);
  refresh (prompt);
}
