/* SPDX-License-Identifier: MIT */

#include "mcp/resources.h"

#include <errno.h>
#include <gio/gio.h>
#include <string.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"

#define FILES "sunaba://"
#define GUIDE "sunaba://guide/"
#define TEMPLATE FILES "/{+path}"

/* The npm clients hang up at 10 MB. The largest file fits in base64. */
#define MAX_CONTENT_BYTES (10 * SB_MIB - 256 * SB_KIB)
#define MAX_FILE_MB 7
#define TOO_LARGE_ADVICE "Read a part with a tool, or have the user run: sunaba files get PATH"
#define MAX_COMPLETIONS 100

char *
sb_uri_of_path (const char *path)
{
  g_autofree char *escaped = g_uri_escape_string (path, "/", FALSE);

  return g_strconcat (FILES, escaped, NULL);
}

static void
on_sections (SbRequest *request, SbJson result, const sunaba_error *error)
{
  g_auto (GStrv) sections = sb_json_to_strv (sb_json_get (result, "sections"));
  GString *out = sb_json_new ('{');

  sb_json_open (out, "resources", '[');
  for (char **section = sections; *section != NULL; section++)
    {
      g_autofree char *uri = g_strconcat (GUIDE, *section, NULL);
      g_autofree char *name = g_strconcat ("Guide: ", *section, NULL);
      g_autofree char *json =
          sb_json_object ("uri", uri, "name", name, "mimeType", "text/markdown", NULL);

      sb_json_add (out, NULL, sb_json_of (json));
    }

  sb_json_close (out, ']');
  sb_request_respond_cacheable (request, out);
}

void
sb_handle_resources_list (SbRequest *request, SbJson params)
{
  sb_request_call (request, "guide.get", sb_json_of ("{}"), on_sections);
}

void
sb_handle_resource_templates_list (SbRequest *request, SbJson params)
{
  g_autofree char *template = sb_json_object (
      "uriTemplate", TEMPLATE, "name", "Files", "description",
      "A file of the sandbox, such as Documents/a.txt, or the list of what is in a folder.", NULL);
  GString *out = sb_json_new ('{');

  sb_json_open (out, "resourceTemplates", '[');
  sb_json_add (out, NULL, sb_json_of (template));
  sb_json_close (out, ']');
  sb_request_respond_cacheable (request, out);
}

static void
refuse (SbRequest *request, const char *code, const char *message)
{
  gboolean is_missing =
      g_strv_contains ((const char *const[]){ "not_found", "ENOENT", "ENOTDIR", NULL }, code);
  g_autofree char *data = sb_json_object ("uri", request->subject, NULL);
  g_autofree char *shown = sb_excerpt (request->subject);
  g_autofree char *text = g_strdup_printf ("%s: Cannot read %s.%s%s", code, shown,
                                           *message != '\0' ? " " : "", message);

  sb_request_fail (request,
                   is_missing && request->revision != SB_MCP_MODERN ? SB_RPC_RESOURCE_NOT_FOUND
                                                                    : SB_RPC_INVALID_PARAMS,
                   text, sb_json_of (data));
}

/* Returns FALSE, and leaves @request open, if the reply would be too large. */
static gboolean
respond_with (SbRequest *request, const char *type, const char *key, const char *text)
{
  g_autofree char *content =
      sb_json_object ("uri", request->subject, "mimeType", type, key, text, NULL);
  GString *out;

  if (strlen (content) > MAX_CONTENT_BYTES)
    return FALSE;

  out = sb_json_new ('{');
  sb_json_open (out, "contents", '[');
  sb_json_add (out, NULL, sb_json_of (content));
  sb_json_close (out, ']');
  sb_request_respond_cacheable (request, out);
  return TRUE;
}

static void
refuse_too_large (SbRequest *request)
{
  refuse (request, "too_large",
          "A resource may be at most " G_STRINGIFY (MAX_FILE_MB) " MB. " TOO_LARGE_ADVICE);
}

static void
on_guide (SbRequest *request, SbJson result, const sunaba_error *error)
{
  g_autofree char *text = sb_json_get_string (result, "text");

  if (error != NULL)
    refuse (request, error->code, error->message);
  else if (!respond_with (request, "text/markdown", "text", text))
    refuse_too_large (request);
}

/* Returns: (transfer full): the entries' paths, sorted, with a final slash for a folder. */
static GList *
list_paths (SbJson view)
{
  g_autofree char *folder = sb_json_get_string (view, "path");
  GList *paths = NULL;
  SbJson entry;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (view, "entries"));
       sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *name = sb_json_get_string (entry, "name");

      paths = g_list_prepend (
          paths, g_build_filename (
                     folder, name,
                     sb_json_equals (sb_json_get (entry, "type"), "folder") ? "/" : NULL, NULL));
    }

  return g_list_sort (paths, (GCompareFunc) strcmp);
}

static void
respond_with_folder (SbRequest *request, SbJson view)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GList *paths = list_paths (view);

  for (GList *link = paths; link != NULL; link = link->next)
    {
      g_autofree char *uri = sb_uri_of_path (link->data);

      g_string_append_printf (text, "%s\r\n", uri);
    }

  g_list_free_full (paths, g_free);
  if (!respond_with (request, "text/uri-list", "text", text->str))
    refuse_too_large (request);
}

/* The type is from the name alone: the daemon looks into no file of the user's. */
static void
respond_with_file (SbRequest *request, SbJson view, gsize size)
{
  g_autofree char *path = sb_json_get_string (view, "path");
  g_autofree char *type = g_content_type_guess (path, NULL, 0, NULL);
  g_autofree char *content = g_malloc0 (size + 1);
  gssize length = pread (request->answer_fd, content, size, 0);
  g_autofree char *base64 = NULL;

  if (length < 0)
    {
      refuse (request, "EIO", g_strerror (errno));
      return;
    }

  /* Escapes can make a text six times as long, and then it goes as a blob too. */
  if (g_utf8_validate_len (content, length, NULL) &&
      respond_with (request, g_content_type_is_unknown (type) ? "text/plain" : type, "text",
                    content))
    return;

  base64 = g_base64_encode ((guchar *) content, length);
  if (!respond_with (request, type, "blob", base64))
    refuse_too_large (request);
}

static void
on_viewed (SbRequest *request, SbJson view, const sunaba_error *error)
{
  gsize size = sb_json_to_int (sb_json_get (view, "size"), 0);

  if (error != NULL)
    refuse (request, error->code, error->message);
  else if (request->answer_fd < 0)
    respond_with_folder (request, view);
  else if (size > MAX_FILE_MB * SB_MIB)
    refuse_too_large (request);
  else
    respond_with_file (request, view, size);
}

static void
call_with (SbRequest *request, const char *method, const char *key, const char *value,
           SbRequestFunc on_answer)
{
  g_autofree char *params = sb_json_object (key, value, NULL);

  sb_request_call (request, method, sb_json_of (params), on_answer);
}

void
sb_handle_resources_read (SbRequest *request, SbJson params)
{
  const char *uri = request->subject = sb_json_get_string (params, "uri");
  g_autofree char *path = uri != NULL && g_str_has_prefix (uri, FILES "/")
                              ? g_uri_unescape_string (uri + strlen (FILES), NULL)
                              : NULL;

  if (uri == NULL)
    sb_request_fail (request, SB_RPC_INVALID_PARAMS,
                     "invalid_arguments: params.uri must be a string.", SB_JSON_NONE);
  else if (g_str_has_prefix (uri, GUIDE))
    call_with (request, "guide.get", "section", uri + strlen (GUIDE), on_guide);
  else if (path != NULL)
    call_with (request, "files.view", "path", path, on_viewed);
  else
    refuse (request, "not_found", "A resource is " FILES "/PATH or " GUIDE "SECTION.");
}

static void
on_folder_to_complete (SbRequest *request, SbJson view, const sunaba_error *error)
{
  GString *out = sb_json_new ('{');
  GList *paths = list_paths (view);
  gint64 total = 0;

  sb_json_open (out, "completion", '{');
  sb_json_open (out, "values", '[');
  for (GList *link = paths; link != NULL; link = link->next)
    if (g_str_has_prefix (link->data, request->subject) && total++ < MAX_COMPLETIONS)
      sb_json_add_string (out, NULL, (char *) link->data + 1);
  sb_json_close (out, ']');
  sb_json_add_int (out, "total", total);
  sb_json_add_boolean (out, "hasMore", total > MAX_COMPLETIONS);
  sb_json_close (out, '}');

  g_list_free_full (paths, g_free);
  sb_request_respond (request, out, "complete", SB_JSON_NONE);
}

void
sb_handle_complete (SbRequest *request, SbJson params)
{
  g_autofree char *typed = sb_json_get_string (sb_json_get (params, "argument"), "value");
  g_autofree char *folder = NULL;

  request->subject = g_strconcat ("/", typed != NULL ? typed + strspn (typed, "/") : "", NULL);
  folder = g_strndup (request->subject, strrchr (request->subject, '/') + 1 - request->subject);
  if (sb_json_equals (sb_json_get (sb_json_get (params, "ref"), "uri"), TEMPLATE))
    call_with (request, "files.view", "path", folder, on_folder_to_complete);
  else
    on_folder_to_complete (request, SB_JSON_NONE, NULL);
}
