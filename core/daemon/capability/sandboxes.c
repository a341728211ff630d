/* SPDX-License-Identifier: MIT */

#include "daemon/capability/sandboxes.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "daemon/capability/spares.h"

#define KEY "sandboxes"

/* Each may use its whole memory budget. */
#define MAX_DEFAULT_PARALLEL_CALLS 4

typedef struct
{
  SbSandboxes *sandboxes;
  SbPlugin *plugin;
  SbSandbox *sandbox;
  gboolean has_cache;
  SbClaim *claim; /* NULL while it is free */
} Slot;

struct SbSandboxes
{
  GPtrArray *slots;
  GQueue claims;  /* all that have not ended */
  GQueue waiting; /* those of them that have had no sandbox yet */
  guint next_turn;
  SbBlobs *blobs;
};

static void
slot_free (gpointer data)
{
  Slot *slot = data;

  if (!slot->has_cache && sb_sandbox_is_loaded (slot->sandbox))
    sb_spares_replace (slot->plugin);
  sb_sandbox_free (slot->sandbox);
  g_free (slot);
}

SbSandboxes *
sb_sandboxes_of (SbCaller *caller)
{
  SbSandboxes *sandboxes = g_datalist_get_data (&caller->data, KEY);

  if (sandboxes != NULL)
    return sandboxes;

  sandboxes = g_new0 (SbSandboxes, 1);
  sandboxes->slots = g_ptr_array_new_with_free_func (slot_free);
  sandboxes->blobs = sb_blobs_new ();
  g_datalist_set_data (&caller->data, KEY, sandboxes);
  return sandboxes;
}

static void
end_claim (const SbClaim *claim, const GError *reason)
{
  claim->handlers->ended (NULL, reason, claim->user_data);
}

void
sb_sandboxes_stop (SbCaller *caller)
{
  SbSandboxes *sandboxes = g_datalist_get_data (&caller->data, KEY);

  if (sandboxes == NULL)
    return;

  while (sandboxes->claims.length > 0)
    end_claim (g_queue_peek_head (&sandboxes->claims), NULL);
  sb_clear_source (&sandboxes->next_turn);
  g_ptr_array_set_size (sandboxes->slots, 0);
}

void
sb_sandboxes_free (SbCaller *caller)
{
  g_autofree SbSandboxes *sandboxes = g_datalist_remove_no_notify (&caller->data, KEY);

  if (sandboxes == NULL)
    return;

  g_ptr_array_unref (sandboxes->slots);
  sb_blobs_free (sandboxes->blobs);
}

SbBlobs *
sb_sandboxes_get_blobs (SbSandboxes *sandboxes)
{
  return sandboxes->blobs;
}

static void
on_loaded (SbSandbox *sandbox, gpointer user_data)
{
  Slot *slot = user_data;

  if (slot->claim != NULL)
    slot->claim->handlers->loaded (sandbox, slot->claim->user_data);
}

static void
on_frame (SbSandbox *sandbox, const SbFrame *frame, gpointer user_data)
{
  Slot *slot = user_data;

  if (slot->claim != NULL)
    slot->claim->handlers->frame (sandbox, frame, slot->claim->user_data);
  else if (frame->type == SB_FRAME_CALL)
    sb_channel_send_error (sb_sandbox_get_channel (sandbox), frame->id, "cancelled",
                           "The call has ended.");
}

static void
on_ended (SbSandbox *sandbox, const GError *reason, gpointer user_data)
{
  Slot *slot = user_data;

  if (slot->claim != NULL)
    end_claim (slot->claim, reason);
  else
    g_ptr_array_remove (slot->sandboxes->slots, slot);
}

static Slot *
add_slot (SbSandboxes *sandboxes, SbPlugin *plugin, gboolean with_cache, GError **error)
{
  static const SbSandboxHandlers handlers = { on_loaded, on_frame, on_ended };
  g_autofree Slot *slot = g_new (Slot, 1);
  SbSandbox *sandbox = with_cache ? NULL : sb_spares_take (plugin, &handlers, slot);

  if (sandbox == NULL)
    sandbox = sb_sandbox_start (plugin, (SbExtras){ with_cache }, &handlers, slot, error);
  if (sandbox == NULL)
    return NULL;

  *slot = (Slot){ sandboxes, plugin, sandbox, with_cache };
  g_ptr_array_add (sandboxes->slots, slot);
  return g_steal_pointer (&slot);
}

/* Returns NULL with @error unset if the claim has to wait. */
static Slot *
find_slot (SbSandboxes *sandboxes, SbPlugin *plugin, gboolean with_cache, GError **error)
{
  gint64 room = sb_json_to_int (sb_plugin_get (plugin, "parallelCalls"),
                                MIN (g_get_num_processors (), MAX_DEFAULT_PARALLEL_CALLS));

  for (guint i = 0; i < sandboxes->slots->len; i++)
    {
      Slot *slot = sandboxes->slots->pdata[i];

      if (slot->plugin != plugin || slot->has_cache != with_cache)
        continue;
      if (slot->claim == NULL)
        return slot;
      room--;
    }

  return room > 0 ? add_slot (sandboxes, plugin, with_cache, error) : NULL;
}

static void
assign (SbSandboxes *sandboxes, SbClaim *claim)
{
  g_autoptr (GError) error = NULL;
  Slot *slot = find_slot (sandboxes, claim->plugin, claim->with_cache, &error);

  if (error != NULL)
    end_claim (claim, error);
  if (slot == NULL)
    return;

  g_queue_remove (&sandboxes->waiting, claim);
  slot->claim = claim;
  if (sb_sandbox_is_loaded (slot->sandbox))
    claim->handlers->loaded (slot->sandbox, claim->user_data);
}

static void
take_turn (gpointer user_data)
{
  SbSandboxes *sandboxes = user_data;

  sandboxes->next_turn = 0;
  for (GList *link = sandboxes->waiting.head, *next; link != NULL; link = next)
    {
      next = link->next;
      assign (sandboxes, link->data);
    }
}

static void
schedule_turn (SbSandboxes *sandboxes)
{
  if (sandboxes->next_turn == 0 && sandboxes->waiting.length > 0)
    sandboxes->next_turn = g_timeout_add_once (0, take_turn, sandboxes);
}

void
sb_sandboxes_add (SbSandboxes *sandboxes, SbClaim *claim)
{
  g_queue_push_tail (&sandboxes->claims, claim);
}

void
sb_sandboxes_request (SbSandboxes *sandboxes, SbClaim *claim)
{
  g_queue_push_tail (&sandboxes->waiting, claim);
  schedule_turn (sandboxes);
}

void
sb_sandboxes_release (SbSandboxes *sandboxes, SbClaim *claim, gboolean is_reusable)
{
  for (guint i = 0; i < sandboxes->slots->len; i++)
    {
      Slot *slot = sandboxes->slots->pdata[i];

      if (slot->claim != claim)
        continue;

      slot->claim = NULL;
      if (!is_reusable)
        g_ptr_array_remove_index (sandboxes->slots, i);
      break;
    }

  schedule_turn (sandboxes);
}

void
sb_sandboxes_remove (SbSandboxes *sandboxes, SbClaim *claim)
{
  g_queue_remove (&sandboxes->claims, claim);
  g_queue_remove (&sandboxes->waiting, claim);
  sb_sandboxes_release (sandboxes, claim, FALSE);
}
