/* SPDX-License-Identifier: MIT */

/* Adds the servers that the user chooses from their assistants' configurations, one after another.
 */

#include "base/words/errors.h"
#include "common/server-import.h"
#include "desktop/access/access.h"
#include "desktop/access/sign-in.h"

#define MAX_PLACE_CHARS 200

typedef struct
{
  const SbImport *import;
  const SbCandidate *candidate;
  GtkWidget *list;
  GtkWidget *row;
  GtkSwitch *toggle;
  GHashTable *inputs; /* name → field */
} Choice;

typedef struct
{
  GPtrArray *imports;
  GPtrArray *choices;
  Choice *current;
  gboolean has_added;
} State;

static void
choice_free (gpointer data)
{
  g_autofree Choice *choice = data;

  g_hash_table_unref (choice->inputs);
}

static void
state_free (gpointer data)
{
  g_autofree State *state = data;

  g_ptr_array_unref (state->choices);
  g_ptr_array_unref (state->imports);
}

static char *
add_input (const char *name, gpointer user_data)
{
  Choice *choice = user_data;
  GtkWidget *field;

  if (!g_hash_table_contains (choice->inputs, name))
    {
      field = sb_entry_row_add_secret (choice->list, name);
      g_object_bind_property (choice->toggle, "active", field, "visible", G_BINDING_SYNC_CREATE);
      g_hash_table_insert (choice->inputs, g_strdup (name), field);
    }

  return g_strdup ("");
}

static char *
read_input (const char *name, gpointer choice)
{
  return sb_entry_row_require (g_hash_table_lookup (((Choice *) choice)->inputs, name));
}

static void
rule_out (const Choice *choice, const char *reason)
{
  sb_row_set_texts (choice->row, choice->candidate->name, reason);
  gtk_switch_set_active (choice->toggle, FALSE);
  gtk_widget_set_sensitive (GTK_WIDGET (choice->toggle), FALSE);
}

static char *
describe (const SbCandidate *candidate)
{
  g_autofree char *whole = sb_entry_describe (candidate->entry);
  g_autofree char *place = sb_shorten (whole, MAX_PLACE_CHARS);
  GString *text = g_string_new (NULL);

  g_string_printf (text,
                   sb_json_get (candidate->entry, "command").text != NULL
                       ? _ ("Runs the program %s outside the sandbox")
                       : _ ("Connects to %s"),
                   place);
  if (candidate->is_disabled)
    g_string_append_printf (text, "\n%s", _ ("It is turned off in your assistant"));
  if (sb_entry_has_filter (candidate->entry))
    g_string_append_printf (
        text, "\n%s", _ ("Your assistant hides some of its tools, but Sunaba offers them all"));
  return g_string_free (text, FALSE);
}

/* Reading the entry once finds what it needs from the user, and whether it can be added at all. */
static void
try_reading (Choice *choice)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SbDraft) draft =
      sb_import_read (choice->import, choice->candidate, add_input, choice, &error);
  g_autofree char *problem = draft == NULL ? sb_word_error (error) : NULL;

  if (problem != NULL)
    rule_out (choice, problem);
}

static Choice *
add_choice (GtkWidget *list, const SbImport *import, const SbCandidate *candidate)
{
  g_autofree char *description = describe (candidate);
  Choice *choice = g_new (Choice, 1);

  *choice = (Choice){ import, candidate, list,
                      .inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  choice->toggle = sb_list_add_switch (list, candidate->name, description, FALSE);
  choice->row = gtk_widget_get_last_child (list);
  if (candidate->is_added)
    rule_out (choice, _ ("Sunaba has a server of this name"));
  else
    try_reading (choice);
  return choice;
}

static void
add_assistant (SbDialog *dialog, const SbAssistant *assistant, SbJson added)
{
  State *state = sb_dialog_get_state (dialog);
  g_autoptr (GError) error = NULL;
  SbImport *import = sb_import_new (assistant, added, &error);
  GtkWidget *list;

  if (import != NULL)
    g_ptr_array_add (state->imports, import);
  if (import != NULL ? import->candidates->len == 0
                     : g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND))
    return;

  list = sb_list_new ();
  if (import == NULL)
    sb_list_add_warning (list, _ ("Its settings cannot be read"), NULL);
  for (guint i = 0; import != NULL && i < import->candidates->len; i++)
    g_ptr_array_add (
        state->choices,
        add_choice (list, import, &g_array_index (import->candidates, SbCandidate, i)));
  sb_sign_in_add (dialog, sb_group_new (assistant->title, NULL, list));
}

static void
on_listed (gpointer dialog, SbJson result)
{
  const State *state = sb_dialog_get_state (dialog);

  for (const SbAssistant *assistant = sb_assistants; assistant->id != NULL; assistant++)
    add_assistant (dialog, assistant, sb_json_get (result, "servers"));

  sb_dialog_add (
      dialog,
      sb_group_new (
          NULL, NULL,
          sb_label_new (
              state->choices->len > 0
                  ? _ ("A program outside the sandbox can read and change all your files. Import only those that you trust. Your assistant keeps its own copies.")
                  : _ ("None of the assistants on this computer has a server to import."),
              "body")));
}

static void import_next (SbDialog *dialog);

static void
on_added (gpointer dialog, SbJson result)
{
  State *state = sb_dialog_get_state (dialog);

  state->has_added = TRUE;
  if (sb_json_get (result, "problem").text != NULL)
    {
      g_autofree char *text = g_strdup_printf (_ ("%s was added, but does not answer"),
                                               state->current->candidate->name);

      sb_toast (text);
    }
  rule_out (state->current, _ ("Added"));
  import_next (dialog);
}

/* Its row tells which one it was. */
static void
on_not_added (gpointer dialog, const GError *error)
{
  const Choice *choice = ((State *) sb_dialog_get_state (dialog))->current;

  sb_sign_in_show_form (dialog);
  sb_dialog_fail (dialog, error);
  sb_row_set_texts (choice->row, choice->candidate->name, _ ("It could not be added"));
  gtk_switch_set_active (choice->toggle, FALSE);
}

static void
import_one (SbDialog *dialog, Choice *choice)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SbDraft) draft =
      sb_import_read (choice->import, choice->candidate, read_input, choice, NULL);
  char *params;

  if (draft == NULL)
    sb_sign_in_show_form (dialog); /* An input is empty, as its field has said. */
  else if ((params = sb_draft_write_addition (draft, FALSE, &error)) == NULL)
    on_not_added (dialog, error);
  else
    sb_sign_in_call (dialog, "mcp-client.add", params, (SbHandlers){ on_added, on_not_added });
}

static void
import_next (SbDialog *dialog)
{
  State *state = sb_dialog_get_state (dialog);
  g_autoptr (GError) none =
      g_error_new_literal (SB_WORDED_ERROR, 0, _ ("Turn on the servers that you want to import."));

  for (guint i = 0; i < state->choices->len; i++)
    if (gtk_switch_get_active ((state->current = state->choices->pdata[i])->toggle))
      {
        import_one (dialog, state->current);
        return;
      }

  if (state->has_added)
    gtk_window_close (GTK_WINDOW (dialog));
  else
    sb_dialog_fail (dialog, none);
}

void
sb_show_server_import (void)
{
  SbDialog *dialog = sb_sign_in_dialog_new (_ ("Import Servers"), _ ("_Import"), import_next);
  State state = { g_ptr_array_new_with_free_func ((GDestroyNotify) sb_import_free),
                  g_ptr_array_new_with_free_func (choice_free) };

  sb_dialog_set_state (dialog, g_memdup2 (&state, sizeof state), state_free);
  sb_call (dialog, "mcp-client.list", NULL, on_listed);
}
