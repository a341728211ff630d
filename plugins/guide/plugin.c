/* SPDX-License-Identifier: MIT */

/* guide.get: the guide's own sections, and one for each plugin that has something to say. */

#include <gio/gio.h>

#include "base/json-writer.h"
#include "common/host.h"
#include "guide/reference.h"

typedef struct
{
  sunaba_call *call;
  char *section; /* NULL for the main one, with the list of the others */
} Request;

/* Returns: (transfer full) (nullable): a file of sections/. */
static char *
read_own (const char *name, const char *extension)
{
  g_autofree char *path = g_strconcat ("/sunaba/guide/sections/", name, extension, NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

  return bytes != NULL ? g_strdup (g_bytes_get_data (bytes, NULL)) : NULL;
}

/* Returns: (transfer full) (nullable): the section of an entry of plugins.manifests. */
static char *
read_section (SbJson plugin)
{
  SbJson manifest = sb_json_get (plugin, "manifest");
  g_autofree char *folder = sb_json_get_string (plugin, "folder");
  g_autofree char *path = g_build_filename (folder, "guide.md", NULL);
  g_autofree char *conventions = read_own ("conventions", ".txt");
  g_autofree char *text = NULL;

  if (manifest.text != NULL)
    g_file_get_contents (path, &text, NULL, NULL);

  /* The methods of a plugin with a script are for that script. */
  return sb_json_equals (sb_json_get (manifest, "kind"), "capability") &&
                 sb_json_get (manifest, "script").text == NULL
             ? sb_reference_write (manifest, conventions, text)
             : g_steal_pointer (&text);
}

/* "main" comes first. */
static GStrv
list_sections (SbJson plugins)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  SbJson plugin;

  g_strv_builder_add_many (names, "main", "files", "node", "office", "settings", "tools", NULL);
  for (SbJsonIter iter = sb_json_iter (plugins); sb_json_next (&iter, NULL, &plugin);)
    {
      g_autofree char *id = sb_json_get_string (plugin, "id");
      g_autofree char *text = read_section (plugin);

      if (text != NULL)
        g_strv_builder_add (names, id);
    }

  return g_strv_builder_end (names);
}

/* A plugin that has no section of its own is covered by the main one. */
static char *
find_section (SbJson plugins, const char *name)
{
  SbJson plugin = sb_json_find (plugins, "id", name);
  char *text = read_own (name, ".md");

  if (text == NULL && plugin.text != NULL && (text = read_section (plugin)) == NULL)
    text = read_own ("main", ".md");
  return text;
}

static gboolean
write_answer (SbJson plugins, const char *section, GString *out, GError **error)
{
  gboolean is_main = section == NULL || *section == '\0';
  g_autofree char *text = find_section (plugins, is_main ? "main" : section);
  g_auto (GStrv) names = is_main || text == NULL ? list_sections (plugins) : NULL;
  g_autofree char *further = names != NULL ? g_strjoinv (", ", names + 1) : NULL;
  g_autofree char *with_list = NULL;

  if (text == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "No installed plugin has the section \"%s\". The sections are: %s.", section,
                    further);

  if (is_main)
    with_list = g_strdup_printf ("%s\nFurther sections: %s.\n", text, further);
  sb_json_add_string (out, "text", is_main ? with_list : text);
  if (section == NULL)
    sb_json_add_strv (out, "sections", (const char *const *) names);
  return TRUE;
}

static void
on_manifests (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  g_autofree Request *request = user_data;
  g_autofree char *section = request->section;
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  if (failure != NULL)
    sb_host->fail (request->call, failure);
  else if (write_answer (sb_json_get (sb_message_json (result), "plugins"), section, out, &error))
    sb_host_complete (request->call, sb_json_finish (out));
  else
    sb_host_fail (request->call, error);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  static const sunaba_listener listener = { .done = on_manifests };
  Request request = { call, sb_json_get_string (sb_message_json (params), "section") };

  sb_host_call (NULL, "plugins.manifests", sb_json_of ("{}"), &listener,
                g_memdup2 (&request, sizeof request));
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .init = sb_plugin_init,
  .invoke = invoke,
};
