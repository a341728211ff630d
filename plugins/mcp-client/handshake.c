/* SPDX-License-Identifier: MIT */

/* As the revision 2026-07-28 says: first probe with server/discover, and take any answer that is
 * not modern to mean that the server wants initialize. */

#include "mcp-client/handshake.h"

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"

/* Some legacy programs never answer the probe. One that is only slow to start looks the same, so
 * after this long initialize is sent as well, and the probe stays open. */
#define PROBE_PATIENCE_MS 2000

typedef struct
{
  SbRpc *rpc;
  SbAnswerFunc func;
  gpointer user_data;
  gint64 probe;
  gint64 greeting;
  guint timer;
  gboolean has_probed_again;
  gboolean may_have_choked; /* it is a program, and has not answered the probe */
  char *discovered;         /* a modern answer that came after initialize was sent */
} Handshake;

static void
finish (Handshake *handshake, const SbAnswer *answer)
{
  sb_clear_source (&handshake->timer);
  sb_rpc_abandon (handshake->rpc, handshake->probe);
  handshake->func (answer, handshake->user_data);
  g_free (handshake->discovered);
  g_free (handshake);
}

static void
fail_for_revision (Handshake *handshake, SbJson offered)
{
  const SbDefinition *definition = sb_rpc_get_definition (handshake->rpc);
  g_autofree char *shown = offered.text != NULL
                               ? sb_definition_quote (definition, offered.text, offered.length)
                               : g_strdup ("none");
  g_autoptr (GError) error = sb_error_new_for (
      SB_REASON ("server-not-understood", definition->name), SB_ERROR_TOOL_ERROR,
      "The server %s speaks no revision of MCP that Sunaba does, from %s to %s. It offers %s. A newer Sunaba may help.",
      definition->name, sb_revision_name (SB_MCP_2024_11_05), sb_revision_name (SB_MCP_MODERN),
      shown);

  finish (handshake, &(SbAnswer){ .error = error });
}

static gboolean
is_legacy (SbJson name)
{
  SbRevision revision = sb_revision_from_json (name);

  return revision != SB_MCP_UNKNOWN && revision <= SB_MCP_LAST_LEGACY;
}

static gboolean
has_legacy (SbJson names)
{
  SbJson name;

  for (SbJsonIter iter = sb_json_iter (names); sb_json_next (&iter, NULL, &name);)
    if (is_legacy (name))
      return TRUE;

  return FALSE;
}

static gboolean
is_silence (const SbAnswer *answer)
{
  return answer->error != NULL && answer->refusal.text == NULL && answer->status == 0;
}

/* The revisions that the server names as it refuses ours. */
static SbJson
get_supported (const SbAnswer *answer)
{
  return sb_answer_get_code (answer) == SB_RPC_UNSUPPORTED_VERSION
             ? sb_json_get (sb_json_get (answer->refusal, "data"), "supported")
             : SB_JSON_NONE;
}

static void greet (gpointer user_data);
static void probe (Handshake *handshake);

/* Returns FALSE unless the server has named the modern revision for the first time. */
static gboolean
probes_again (Handshake *handshake, const SbAnswer *answer)
{
  if (handshake->has_probed_again ||
      !sb_json_contains (get_supported (answer), sb_revision_name (SB_MCP_MODERN)))
    return FALSE;

  sb_rpc_abandon (handshake->rpc, handshake->probe);
  handshake->greeting = 0;
  handshake->may_have_choked = FALSE;
  handshake->has_probed_again = TRUE;
  probe (handshake);
  return TRUE;
}

/* Some legacy programs crash or hang at a request before initialize. */
static void
start_again_without_probe (Handshake *handshake)
{
  handshake->may_have_choked = FALSE;
  sb_rpc_abandon (handshake->rpc, handshake->probe);
  sb_rpc_start (handshake->rpc);
  greet (handshake);
}

/* A server of both eras keeps to the legacy one once it has accepted initialize. */
static void
on_greeted (const SbAnswer *answer, gpointer user_data)
{
  Handshake *handshake = user_data;
  SbJson revision = sb_json_get (answer->result, "protocolVersion");

  if (is_legacy (revision))
    {
      sb_rpc_set_revision (handshake->rpc, sb_revision_from_json (revision));
      sb_rpc_notify (handshake->rpc, "notifications/initialized", SB_JSON_NONE);
      finish (handshake, answer);
    }
  else if (answer->error == NULL)
    fail_for_revision (handshake, revision);
  else if (handshake->discovered != NULL)
    {
      sb_rpc_set_revision (handshake->rpc, SB_MCP_MODERN);
      finish (handshake, &(SbAnswer){ sb_json_of (handshake->discovered) });
    }
  else if (handshake->may_have_choked && is_silence (answer))
    start_again_without_probe (handshake);
  else if (!probes_again (handshake, answer))
    finish (handshake, answer);
}

static void
greet (gpointer user_data)
{
  Handshake *handshake = user_data;
  GString *params = sb_json_new ('{');

  handshake->timer = 0;
  sb_json_add_string (params, "protocolVersion", sb_revision_name (SB_MCP_LAST_LEGACY));
  sb_json_add (params, "capabilities", sb_json_of ("{\"elicitation\":{}}"));
  sb_mcp_add_own_info (params, "clientInfo");
  sb_rpc_set_revision (handshake->rpc, SB_MCP_UNKNOWN);
  handshake->greeting =
      sb_rpc_request (handshake->rpc, &(SbRequest){ "initialize", params, sb_get_timeout_ms () },
                      on_greeted, handshake);
}

static void
on_probed (const SbAnswer *answer, gpointer user_data)
{
  Handshake *handshake = user_data;
  gboolean is_modern = sb_json_contains (sb_json_get (answer->result, "supportedVersions"),
                                         sb_revision_name (SB_MCP_MODERN));
  SbJson supported = get_supported (answer);

  sb_clear_source (&handshake->timer);
  handshake->may_have_choked &= is_silence (answer);
  if (handshake->greeting != 0)
    handshake->discovered = is_modern ? sb_json_dup (answer->result) : NULL;
  else if (handshake->may_have_choked)
    start_again_without_probe (handshake);
  else if (is_modern || is_silence (answer) || answer->status == 401)
    finish (handshake, answer);
  else if (probes_again (handshake, answer))
    return;
  else if (sb_json_count (supported) > 0 && !has_legacy (supported))
    fail_for_revision (handshake, supported);
  else
    greet (handshake);
}

static void
probe (Handshake *handshake)
{
  sb_rpc_set_revision (handshake->rpc, SB_MCP_MODERN);
  handshake->probe =
      sb_rpc_request (handshake->rpc, &(SbRequest){ "server/discover", NULL, sb_get_timeout_ms () },
                      on_probed, handshake);
}

void
sb_shake_hands (SbRpc *rpc, SbAnswerFunc func, gpointer user_data)
{
  Handshake *handshake = g_new (Handshake, 1);

  *handshake = (Handshake){ rpc, func, user_data,
                            .may_have_choked = sb_rpc_get_definition (rpc)->url == NULL };
  sb_rpc_start (rpc);
  probe (handshake);
  if (handshake->may_have_choked)
    handshake->timer = g_timeout_add_once (PROBE_PATIENCE_MS, greet, handshake);
}
