/* SPDX-License-Identifier: MIT */

#include "mcp-client/elicitations.h"

#include "mcp-client/form.h"

#define MAX_OPEN 32

typedef struct
{
  SbElicitations *all;
  char *id; /* JSON */
  char *params;
  gint64 related;
  SbCaller *caller;
  SbForm *form;
} Elicitation;

static void
end (Elicitation *elicitation)
{
  SbElicitations *all = elicitation->all;

  all->open = g_list_remove (all->open, elicitation);
  sb_rpc_set_paused (all->rpc, all->open != NULL);
  g_clear_pointer (&elicitation->form, sb_form_cancel);
  g_free (elicitation->params);
  g_free (elicitation->id);
  g_free (elicitation);
}

static void
on_filled (SbJson result, gpointer user_data)
{
  Elicitation *elicitation = user_data;

  elicitation->form = NULL;
  sb_rpc_respond (elicitation->all->rpc, sb_json_of (elicitation->id), "result", result);
  end (elicitation);
}

/* On stdio nothing tells which call an elicitation belongs to. The newest is the likeliest. */
static SbCaller *
find_caller (SbElicitations *all, gint64 related)
{
  for (GList *link = all->callers.head; link != NULL; link = link->next)
    if (related == 0 || ((SbCaller *) link->data)->request == related)
      return link->data;

  return NULL;
}

static void
put_to_user (Elicitation *elicitation)
{
  SbElicitations *all = elicitation->all;

  g_clear_pointer (&elicitation->form, sb_form_cancel);
  elicitation->caller = find_caller (all, elicitation->related);
  if (elicitation->caller != NULL)
    elicitation->form =
        sb_form_start (sb_rpc_get_definition (all->rpc), elicitation->caller->task_id,
                       sb_json_of (elicitation->params), on_filled, elicitation);
  else
    on_filled (sb_json_of ("{\"action\":\"cancel\"}"), elicitation);
}

void
sb_elicitations_add_caller (SbElicitations *all, SbCaller *caller)
{
  caller->link.data = caller;
  g_queue_push_head_link (&all->callers, &caller->link);
}

void
sb_elicitations_remove_caller (SbElicitations *all, SbCaller *caller)
{
  g_queue_unlink (&all->callers, &caller->link);
  for (GList *link = all->open, *next; link != NULL; link = next)
    {
      next = link->next;
      if (((Elicitation *) link->data)->caller == caller)
        put_to_user (link->data);
    }
}

/* With no call open there is nobody to ask, and the clocks of other requests must not stop. */
void
sb_elicitations_start (SbElicitations *all, SbJson id, SbJson params, gint64 related)
{
  Elicitation *elicitation;

  if (!sb_form_is_supported (params))
    sb_rpc_respond (
        all->rpc, id, "error",
        sb_json_of (
            "{\"code\":-32602,\"message\":\"Only a form of up to 50 fields can be shown\"}"));
  else if (find_caller (all, related) == NULL || g_list_length (all->open) == MAX_OPEN)
    sb_rpc_respond (all->rpc, id, "result", sb_json_of ("{\"action\":\"cancel\"}"));
  else
    {
      elicitation = g_new (Elicitation, 1);
      *elicitation = (Elicitation){ all, sb_json_dup (id), sb_json_dup (params), related };
      all->open = g_list_prepend (all->open, elicitation);
      sb_rpc_set_paused (all->rpc, TRUE);
      put_to_user (elicitation);
    }
}

void
sb_elicitations_withdraw (SbElicitations *all, SbJson id)
{
  g_autofree char *text = sb_json_dup (id);

  for (GList *link = all->open; link != NULL; link = link->next)
    if (g_strcmp0 (((Elicitation *) link->data)->id, text) == 0)
      {
        end (link->data);
        return;
      }
}
