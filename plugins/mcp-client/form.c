/* SPDX-License-Identifier: MIT */

#include "mcp-client/form.h"

#include <string.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "common/host.h"
#include "mcp-client/field.h"

#define MAX_FIELDS 50
#define MAX_FORM_BYTES SB_MIB

/* What questions.ask takes. */
#define MAX_QUESTION_CHARS 2000

/* A client may answer in the user's place, and would give the same wrong answer for ever. */
#define MAX_TRIES 3

struct SbForm
{
  SbDefinition *definition;
  char *task_id; /* JSON */
  char *params;
  SbJsonIter fields;
  SbField field; /* without a name if the form has none, and so is a confirmation */
  guint n_tries;
  GString *content;
  sunaba_call *call;
  SbFormFunc func; /* NULL once it is cancelled */
  gpointer user_data;
};

static SbJson
get_of_schema (SbJson params, const char *key)
{
  return sb_json_get (sb_json_get (params, "requestedSchema"), key);
}

gboolean
sb_form_is_supported (SbJson params)
{
  SbJson mode = sb_json_get (params, "mode");

  return (mode.text == NULL || sb_json_equals (mode, "form")) && params.length <= MAX_FORM_BYTES &&
         sb_json_type (get_of_schema (params, "properties")) != SB_JSON_ARRAY &&
         sb_json_count (get_of_schema (params, "properties")) <= MAX_FIELDS;
}

static void
finish (SbForm *form, const char *action)
{
  g_autoptr (GString) result = sb_json_new ('{');

  sb_json_add_string (result, "action", action);
  if (g_str_equal (action, "accept"))
    sb_json_add (result, "content", sb_json_finish (form->content));
  if (form->func != NULL)
    form->func (sb_json_finish (result), form->user_data);

  sb_definition_unref (form->definition);
  g_string_free (form->content, TRUE);
  g_free (form->field.name);
  g_free (form->params);
  g_free (form->task_id);
  g_free (form);
}

static gboolean
take_next_field (SbForm *form)
{
  SbJson name;

  if (!sb_json_next (&form->fields, &name, &form->field.schema))
    return FALSE;

  g_free (form->field.name);
  form->field.name = sb_json_to_string (name);
  form->field.is_required =
      sb_json_contains (get_of_schema (sb_json_of (form->params), "required"), form->field.name);
  form->n_tries = 0;
  return TRUE;
}

static char *
write_question (SbForm *form, const GError *mistake)
{
  g_autofree char *message = sb_json_get_string (sb_json_of (form->params), "message");
  g_autofree char *words = message != NULL
                               ? sb_definition_quote (form->definition, message, strlen (message))
                               : g_strdup ("");
  g_autoptr (GString) text = g_string_new (NULL);
  char *masked;

  g_string_printf (text, "The server %s asks: %s", form->definition->name, words);
  if (mistake != NULL)
    g_string_append_printf (text, "\n%s", mistake->message);
  if (form->field.name != NULL)
    sb_field_describe (&form->field, g_string_append_c (text, '\n'));

  masked = sb_definition_mask (form->definition, text->str, text->len);
  if (g_utf8_strlen (masked, -1) > MAX_QUESTION_CHARS)
    *g_utf8_offset_to_pointer (masked, MAX_QUESTION_CHARS) = '\0';
  return masked;
}

static void ask (SbForm *form, const GError *mistake);

static void
read_answer (SbForm *form, const char *answer)
{
  g_autoptr (GError) mistake = NULL;

  if (form->field.name == NULL)
    finish (form, g_str_equal (answer, "yes") ? "accept" : "decline");
  else if (sb_field_read (&form->field, answer, form->content, &mistake)
               ? take_next_field (form)
               : form->n_tries < MAX_TRIES)
    ask (form, mistake);
  else
    finish (form, mistake == NULL ? "accept" : "cancel");
}

static void
on_answer (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbForm *form = user_data;
  g_autofree char *answer = sb_json_get_string (sb_message_json (result), "answer");

  if (answer != NULL && form->func != NULL)
    read_answer (form, answer);
  else
    finish (form,
            failure != NULL && g_str_equal (failure->code, "cancelled") ? "decline" : "cancel");
}

static void
ask (SbForm *form, const GError *mistake)
{
  static const sunaba_listener listener = { .done = on_answer };
  g_autofree char *question = write_question (form, mistake);
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add (params, "taskId", sb_json_of (form->task_id));
  sb_json_add_string (params, "message", question);
  if (form->field.name != NULL)
    sb_field_add_options (&form->field, params);
  else
    sb_json_add (params, "choices", sb_json_of ("[\"yes\",\"no\"]"));

  form->n_tries++;
  form->call = sb_host_call (NULL, "questions.ask", sb_json_finish (params), &listener, form);
}

SbForm *
sb_form_start (SbDefinition *definition, SbJson task_id, SbJson params, SbFormFunc func,
               gpointer user_data)
{
  char *masked = sb_mask_json (definition->mask, params);
  SbForm *form = g_new (SbForm, 1);

  *form = (SbForm){ sb_definition_ref (definition),
                    sb_json_dup (task_id),
                    masked != NULL ? masked : sb_json_dup (params),
                    .content = sb_json_new ('{'),
                    .func = func,
                    .user_data = user_data };
  form->fields = sb_json_iter (get_of_schema (sb_json_of (form->params), "properties"));
  take_next_field (form);
  ask (form, NULL);
  return form;
}

void
sb_form_cancel (SbForm *form)
{
  form->func = NULL;
  sb_host->cancel (form->call);
}
