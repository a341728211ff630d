/* SPDX-License-Identifier: MIT */

#include "mcp-client/listing.h"

#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/host.h"
#include "mcp-client/headers.h"

#define MAX_PAGES 1000
#define MAX_TOOLS 10000
#define MAX_BYTES (16 * SB_MIB)

typedef struct
{
  SbRpc *rpc;
  SbListing *listing;
  guint n_pages;
  gsize n_tools;
  gsize n_bytes;
  SbListingFunc func;
  gpointer user_data;
} Walk;

void
sb_listing_free (SbListing *listing)
{
  g_string_free (listing->tools, TRUE);
  g_hash_table_unref (listing->schemas);
  g_free (listing);
}

gboolean
sb_uses_headers (SbRpc *rpc)
{
  return sb_rpc_get_definition (rpc)->url != NULL && sb_rpc_get_revision (rpc) == SB_MCP_MODERN;
}

/* @failure is NULL for success. */
static void
finish (Walk *walk, const SbAnswer *failure)
{
  sb_json_close (walk->listing->tools, ']');
  if (failure != NULL)
    g_clear_pointer (&walk->listing, sb_listing_free);
  walk->func (walk->listing, failure, walk->user_data);
  g_free (walk);
}

/* Returns whether @tool may be used. */
static gboolean
note_headers (Walk *walk, SbJson tool)
{
  SbJson schema = sb_json_get (tool, "inputSchema");
  g_autofree char *name = sb_json_get_string (tool, "name");
  g_autoptr (GError) error = NULL;
  g_autofree char *shown = NULL;
  g_autofree char *line = NULL;

  if (name == NULL || !sb_headers_are_asked_for (schema))
    return TRUE;

  if (sb_headers_check_schema (schema, &error))
    {
      g_hash_table_replace (walk->listing->schemas, g_steal_pointer (&name), sb_json_dup (schema));
      return TRUE;
    }

  shown = sb_excerpt (name);
  line = g_strdup_printf ("Left out %s/%s, since %s.", sb_rpc_get_definition (walk->rpc)->name,
                          shown, error->message);
  sb_host->log (sb_context, line);
  return FALSE;
}

/* The core stores the tools unencrypted, and a description may quote the server's settings. */
static void
add_tools (Walk *walk, SbJson tools)
{
  g_autofree char *masked = sb_mask_json (sb_rpc_get_definition (walk->rpc)->mask, tools);
  SbJson tool;

  for (SbJsonIter iter = sb_json_iter (masked != NULL ? sb_json_of (masked) : tools);
       sb_json_next (&iter, NULL, &tool);)
    if (!sb_uses_headers (walk->rpc) || note_headers (walk, tool))
      sb_json_add (walk->listing->tools, NULL, tool);
}

static gboolean
read_page (Walk *walk, SbJson page, GError **error)
{
  const char *name = sb_rpc_get_definition (walk->rpc)->name;
  SbJson tools = sb_json_get (page, "tools");
  gint64 ttl_ms = sb_json_to_int (sb_json_get (page, "ttlMs"), -1);

  if (sb_json_type (tools) != SB_JSON_ARRAY)
    return sb_fail_for (error, SB_REASON ("server-not-understood", name), SB_ERROR_TOOL_ERROR,
                        "The server %s answered tools/list without a list of tools.", name);

  walk->n_bytes += tools.length;
  walk->n_tools += sb_json_count (tools);
  if (++walk->n_pages > MAX_PAGES || walk->n_tools > MAX_TOOLS || walk->n_bytes > MAX_BYTES)
    return sb_fail_for (
        error, SB_REASON ("server-too-many-tools", name), SB_ERROR_TOO_LARGE,
        "The server %s lists more than %d tools, %d pages or %zu MB. The user can set it up to offer fewer.",
        name, MAX_TOOLS, MAX_PAGES, MAX_BYTES / SB_MIB);

  if (ttl_ms >= 0 && (walk->listing->ttl_ms < 0 || ttl_ms < walk->listing->ttl_ms))
    walk->listing->ttl_ms = ttl_ms;
  add_tools (walk, tools);
  return TRUE;
}

static void request_page (Walk *walk, SbJson cursor);

/* A server with only resources or prompts does not know the method. */
static void
on_page (const SbAnswer *answer, gpointer user_data)
{
  Walk *walk = user_data;
  SbJson cursor = sb_json_get (answer->result, "nextCursor");
  g_autoptr (GError) error = NULL;

  if (answer->error != NULL)
    finish (walk, sb_answer_get_code (answer) == SB_RPC_METHOD_NOT_FOUND ? NULL : answer);
  else if (!read_page (walk, answer->result, &error))
    finish (walk, &(SbAnswer){ .error = error });
  else if (sb_json_string_length (cursor) > 0)
    request_page (walk, cursor);
  else
    finish (walk, NULL);
}

static void
request_page (Walk *walk, SbJson cursor)
{
  GString *params = sb_json_new ('{');

  sb_json_add (params, "cursor", cursor);
  sb_rpc_request (walk->rpc, &(SbRequest){ "tools/list", params, sb_get_timeout_ms () }, on_page,
                  walk);
}

void
sb_list_tools (SbRpc *rpc, SbListingFunc func, gpointer user_data)
{
  SbListing listing = { sb_json_new ('['),
                        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free), -1 };
  Walk walk = { rpc, g_memdup2 (&listing, sizeof listing), .func = func, .user_data = user_data };

  request_page (g_memdup2 (&walk, sizeof walk), SB_JSON_NONE);
}
