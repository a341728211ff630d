/* SPDX-License-Identifier: MIT */

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/api/reference.h"
#include "daemon/loader/plugins.h"
#include "daemon/policy/resources.h"

static char *
read_guide (const SbPlugin *plugin)
{
  g_autofree char *path = g_build_filename (plugin->folder, "guide.md", NULL);
  g_autofree char *text = NULL;

  if (plugin->failure == NULL)
    g_file_get_contents (path, &text, NULL, NULL);

  /* A session plugin's methods are for its script. */
  return sb_plugin_offers_capability (plugin) && !plugin->is_session_plugin
             ? sb_reference_write (sb_json_of (plugin->manifest), text)
             : g_steal_pointer (&text);
}

static gboolean
guide_get (SbPlugins *plugins, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *section = sb_json_get_string (params, "section");
  g_autoptr (GString) sections = g_string_new ("files, node, settings");
  g_autofree char *resource = g_strdup_printf ("guide/%s.md", section != NULL ? section : "main");
  g_autofree char *text = section != NULL ? g_strdup (sb_resource_text (resource)) : NULL;
  g_auto (GStrv) names = NULL;

  for (guint i = 0; text == NULL && i < plugins->all->len; i++)
    {
      SbPlugin *plugin = plugins->all->pdata[i];
      g_autofree char *guide = read_guide (plugin);

      if (guide != NULL)
        g_string_append_printf (sections, ", %s", plugin->id);
      if (g_strcmp0 (section, plugin->id) == 0)
        text = guide != NULL ? g_steal_pointer (&guide)
                             : g_strdup (sb_resource_text ("guide/main.md"));
    }

  if (section == NULL || *section == '\0')
    text = g_strdup_printf ("%s\nFurther sections: %s.\n", sb_resource_text ("guide/main.md"),
                            sections->str);
  if (text == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "No installed plugin has the section \"%s\". The sections are: %s.", section,
                    sections->str);

  sb_json_add_string (out, "text", text);
  names =
      section == NULL ? g_strsplit (g_string_prepend (sections, "main, ")->str, ", ", -1) : NULL;
  if (names != NULL)
    sb_json_add_strv (out, "sections", (const char *const *) names);
  return TRUE;
}

const SbMethod sb_api_guide[] = {
  { "guide.get", SB_QUICK, G_CALLBACK (guide_get) },
  { NULL },
};
