/* SPDX-License-Identifier: MIT */

#include "mcp/reply.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/words/failures.h"
#include "base/words/rehearsal.h"
#include "mcp/resources.h"

#define MAX_FAILED_CALLS 10
#define MAX_NAMED_HOSTS 20
#define MAX_LINKS 20
#define MAX_REHEARSED_LINES 15
#define MAX_LINK_DEPTH 8

static SbReply *
reply_new (void)
{
  SbReply *reply = g_new0 (SbReply, 1);

  reply->blocks = g_array_new (FALSE, FALSE, sizeof (SbJson));
  reply->next_offset = -1;
  reply->kept = g_ptr_array_new_with_free_func (g_free);
  return reply;
}

void
sb_reply_free (SbReply *reply)
{
  g_array_unref (reply->blocks);
  g_ptr_array_unref (reply->kept);
  g_free (reply->task_id);
  g_free (reply);
}

SbJson
sb_reply_keep (SbReply *reply, GString *json)
{
  SbJson view = sb_json_of_string (json);

  g_ptr_array_add (reply->kept, g_string_free (json, FALSE));
  return view;
}

SbJson
sb_reply_quote (SbReply *reply, SbJson json)
{
  GString *string = g_string_new (NULL);

  sb_json_add_quoted (string, NULL, json);
  return sb_reply_keep (reply, string);
}

static SbJson
text_block (SbReply *reply, SbJson string)
{
  GString *block = sb_json_new ('{');

  sb_json_add_string (block, "type", "text");
  sb_json_add (block, "text", string);
  sb_json_close (block, '}');
  return sb_reply_keep (reply, block);
}

void
sb_reply_add_block (SbReply *reply, SbJson block)
{
  g_array_append_val (reply->blocks, block);
}

void
sb_reply_add_text (SbReply *reply, SbJson string)
{
  sb_reply_add_block (reply, text_block (reply, string));
}

void
sb_reply_add_printf (SbReply *reply, const char *format, ...)
{
  g_autoptr (GString) string = g_string_new (NULL);
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  sb_json_add_string (string, NULL, text);
  sb_reply_add_text (reply, sb_json_of_string (string));
}

SbReply *
sb_reply_from_result (SbJson result)
{
  SbReply *reply = reply_new ();
  SbJson content, is_error, block;

  sb_json_unpack (result, "content", &content, "structuredContent", &reply->structured, "isError",
                  &is_error, NULL);
  reply->is_error = sb_json_is_true (is_error);
  for (SbJsonIter iter = sb_json_iter (content); sb_json_next (&iter, NULL, &block);)
    sb_reply_add_block (reply, block);
  if (content.text == NULL && reply->structured.text != NULL)
    sb_reply_add_text (reply, sb_reply_quote (reply, reply->structured));

  return reply;
}

static void
set_object (SbReply *reply, SbJson object)
{
  reply->structured = object;
  sb_reply_add_text (reply, sb_reply_quote (reply, object));
}

SbReply *
sb_reply_from_object (SbJson object)
{
  SbReply *reply = reply_new ();

  set_object (reply, object);
  reply->task_id = sb_json_get_string (object, "taskId");
  return reply;
}

SbReply *
sb_reply_from_text (SbJson string)
{
  SbReply *reply = reply_new ();

  sb_reply_add_text (reply, string);
  return reply;
}

SbReply *
sb_reply_from_error (const sunaba_error *error)
{
  SbReply *reply = reply_new ();

  reply->is_error = TRUE;
  sb_reply_add_printf (reply, "%s: %s", error->code, error->message);
  return reply;
}

static void
describe_pending (SbReply *reply, SbJson status, SbJson question)
{
  GString *task = sb_json_new ('{');

  sb_json_add_string (task, "taskId", reply->task_id);
  sb_json_add (task, "status", status);
  sb_json_add (task, "progress", reply->progress);
  sb_json_add (task, "question", question);
  sb_json_close (task, '}');

  reply->is_pending = TRUE;
  set_object (reply, sb_reply_keep (reply, task));
  if (question.text != NULL)
    sb_reply_add_printf (
        reply,
        "The tool has asked the user a question, which you cannot answer for them. Unless they see a prompt, tell them to run: sunaba answer %s",
        reply->task_id);
  sb_reply_add_printf (
      reply, "It has not finished. Wait for it with get_call_tool_result {\"taskId\":\"%s\"}.",
      reply->task_id);
}

static void
add_console (SbReply *reply, SbJson console)
{
  g_autoptr (GString) text = g_string_new ("\"Console output:\\n");

  g_string_append_len (text, console.text + 1, (gssize) console.length - 1);
  sb_reply_add_text (reply, sb_json_of_string (text));
}

static void
add_failed_calls (SbReply *reply, SbJson task)
{
  g_auto (GStrv) lines = sb_list_failed_calls (task);
  g_autoptr (GString) list = g_string_new (NULL);
  guint n_lines = g_strv_length (lines);

  for (guint i = 0; i < MIN (n_lines, MAX_FAILED_CALLS); i++)
    g_string_append_printf (list, "\n%s", lines[i]);
  if (n_lines > MAX_FAILED_CALLS)
    g_string_append_printf (list, "\nAnd %u more.", n_lines - MAX_FAILED_CALLS);
  if (n_lines > 0)
    sb_reply_add_printf (reply, "Failed calls:%s", list->str);
}

static void
add_refused_hosts (SbReply *reply, SbJson hosts)
{
  g_auto (GStrv) names = sb_json_to_strv (hosts);
  g_autoptr (GString) list = g_string_new (names[0]);
  guint n_names = g_strv_length (names);

  for (guint i = 1; i < MIN (n_names, MAX_NAMED_HOSTS); i++)
    g_string_append_printf (list, ", %s", names[i]);
  if (n_names > MAX_NAMED_HOSTS)
    g_string_append_printf (list, " and %u more", n_names - MAX_NAMED_HOSTS);

  sb_reply_add_printf (
      reply,
      "Refused hosts: %s. A host needs networkEnabled and an entry in domainsAllowed. The user's "
      "network.allow and network.deny apply too, and to a private host, network.allow-private.",
      list->str);
}

static void
add_link (SbReply *reply, const char *path, guint n_files)
{
  g_autofree char *uri = sb_uri_of_path (path);
  g_autofree char *count = n_files > 0 ? g_strdup_printf ("%u files written", n_files) : NULL;
  g_autofree char *json = sb_json_object ("type", "resource_link", "uri", uri, "name", path,
                                          "description", count, NULL);

  sb_reply_add_block (reply, sb_reply_keep (reply, g_string_new (json)));
}

/* @path, cut to its first @depth folders. */
static char *
folder_at (const char *path, guint depth)
{
  const char *end = path;

  for (const char *next; depth > 0 && (next = strchr (end + 1, '/')) != NULL; depth--)
    end = next;

  return g_strndup (path, end - path);
}

/* Returns FALSE, and adds nothing, if that would be too many links. */
static gboolean
add_links_by_folder (SbReply *reply, GStrv paths, guint depth)
{
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GList) folders = NULL;

  for (char **path = paths; *path != NULL; path++)
    {
      char *folder = folder_at (*path, depth);

      g_hash_table_replace (
          counts, folder,
          GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (counts, folder)) + 1));
      if (g_hash_table_size (counts) > MAX_LINKS && depth > 1)
        return FALSE;
    }

  folders = g_list_sort (g_hash_table_get_keys (counts), (GCompareFunc) g_strcmp0);
  for (GList *link = folders; link != NULL; link = link->next)
    add_link (reply, link->data, GPOINTER_TO_UINT (g_hash_table_lookup (counts, link->data)));
  return TRUE;
}

static void
add_links (SbReply *reply, SbJson written)
{
  g_auto (GStrv) paths = sb_json_to_strv (written);
  guint depth = MAX_LINK_DEPTH;

  if (g_strv_length (paths) <= MAX_LINKS)
    for (char **path = paths; *path != NULL; path++)
      add_link (reply, *path, 0);
  else
    while (!add_links_by_folder (reply, paths, depth))
      depth--;
}

/* A name that was guessed may be somebody else's package. An installed tool's were named then. */
static void
add_packages (SbReply *reply, SbJson task)
{
  g_autofree char *packages =
      sb_json_join (sb_json_get (sb_json_get (task, "receipt"), "packages"));

  if (*packages != '\0' && sb_json_get (task, "name").text == NULL)
    sb_reply_add_printf (reply, "Packages from npm: %s", packages);
}

static void
add_rehearsal (SbReply *reply, SbJson summary)
{
  g_autofree char *changes = NULL;

  if (summary.text == NULL)
    return;

  changes = sb_rehearsal_describe (summary, MAX_REHEARSED_LINES);
  if (sb_rehearsal_is_worth_applying (summary))
    sb_reply_add_printf (
        reply,
        "%sMake these changes within a day with apply_task {\"taskId\":\"%s\"}. list_tasks with that id lists more of them.",
        changes, reply->task_id);
  else
    sb_reply_add_printf (reply, "%s", g_strchomp (changes));
}

SbReply *
sb_reply_from_task (SbJson task)
{
  SbJson id, status, progress, result, console, receipt, new_sandbox, report, refused, notice;
  SbReply *reply;

  sb_json_unpack (task, "taskId", &id, "status", &status, "progress", &progress, "result", &result,
                  "console", &console, "receipt", &receipt, "newSandbox", &new_sandbox, "report",
                  &report, NULL);
  reply = sb_reply_from_result (result);
  reply->task_id = sb_json_to_string (id);
  reply->is_of_run = TRUE;
  reply->n_result_blocks = reply->blocks->len;
  reply->progress = progress;
  refused = sb_json_get (receipt, "refusedHosts");

  if (result.text == NULL)
    describe_pending (reply, status, sb_json_get (task, "question"));
  if (console.text != NULL)
    add_console (reply, console);
  if (refused.text != NULL)
    add_refused_hosts (reply, refused);
  add_failed_calls (reply, task);
  add_packages (reply, task);
  add_rehearsal (reply, sb_json_get (receipt, "rehearsal"));
  add_links (reply, sb_json_get (receipt, "filesWritten"));
  if (new_sandbox.text != NULL)
    sb_reply_add_printf (
        reply,
        "This script began in a new sandbox: sandboxId %.*s held nothing from earlier scripts.",
        (int) new_sandbox.length, new_sandbox.text);
  for (SbJsonIter iter = sb_json_iter (sb_json_get (receipt, "notices"));
       sb_json_next (&iter, NULL, &notice);)
    sb_reply_add_text (reply, notice);
  if (report.text != NULL)
    sb_reply_add_text (reply, report);

  return reply;
}

gboolean
sb_reply_repeats (const SbReply *reply, SbJson json)
{
  for (guint i = 0; i < reply->blocks->len; i++)
    {
      SbJson string = sb_json_get (g_array_index (reply->blocks, SbJson, i), "text");
      g_autoptr (GString) text = NULL;

      if (string.length < json.length)
        continue;

      text = g_string_new (NULL);
      sb_json_decode (string, text);
      if (text->len == json.length && memcmp (text->str, json.text, json.length) == 0)
        return TRUE;
    }

  return FALSE;
}

void
sb_reply_unstructure (SbReply *reply, guint index)
{
  if (reply->structured.text != NULL && !sb_reply_repeats (reply, reply->structured))
    {
      SbJson block = text_block (reply, sb_reply_quote (reply, reply->structured));

      g_array_insert_val (reply->blocks, index, block);
    }

  reply->structured = SB_JSON_NONE;
}

static SbJson
adapt_block (SbReply *reply, SbJson block, SbRevision revision)
{
  SbJson type = revision < SB_MCP_2025_06_18 ? sb_json_get (block, "type") : SB_JSON_NONE;

  if (sb_json_equals (type, "resource_link"))
    return text_block (reply, sb_reply_quote (reply, block));
  if (sb_json_equals (type, "audio") && revision < SB_MCP_2025_03_26)
    return text_block (reply,
                       sb_json_of ("\"[Audio, which this client's version of MCP cannot carry]\""));

  return block;
}

static gboolean
has_place_for (SbJson structured, SbRevision revision)
{
  return revision == SB_MCP_MODERN ||
         (revision >= SB_MCP_2025_06_18 && sb_json_type (structured) == SB_JSON_OBJECT);
}

void
sb_reply_adapt (SbReply *reply, SbRevision revision)
{
  for (guint i = 0; i < reply->blocks->len; i++)
    g_array_index (reply->blocks, SbJson, i) =
        adapt_block (reply, g_array_index (reply->blocks, SbJson, i), revision);

  if (!has_place_for (reply->structured, revision))
    sb_reply_unstructure (reply, reply->blocks->len);
}

void
sb_reply_write (const SbReply *reply, SbRevision revision, GString *out)
{
  sb_json_open (out, "content", '[');
  for (guint i = 0; i < reply->blocks->len; i++)
    sb_json_add (out, NULL, g_array_index (reply->blocks, SbJson, i));
  sb_json_close (out, ']');

  if (has_place_for (reply->structured, revision))
    sb_json_add (out, "structuredContent", reply->structured);
  sb_json_add_boolean (out, "isError", reply->is_error);
}

GString *
sb_reply_get_meta (const SbReply *reply)
{
  GString *meta;

  if (reply->task_id == NULL && reply->next_offset < 0)
    return NULL;

  meta = sb_json_new ('{');
  sb_json_add_string (meta, "sunaba/taskId", reply->task_id);
  sb_json_add (meta, "sunaba/progress", reply->progress);
  if (reply->next_offset >= 0)
    sb_json_add_int (meta, "sunaba/nextOffset", reply->next_offset);
  sb_json_close (meta, '}');
  return meta;
}
