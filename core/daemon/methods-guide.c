/* SPDX-License-Identifier: MIT */

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/methods.h"
#include "daemon/plugin.h"
#include "daemon/resources.h"

gboolean
sb_method_guide_get (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *section = sb_json_get_string (params, "section");
  g_autoptr (GString) sections = g_string_new ("files, node, settings");
  g_autofree char *resource = g_strdup_printf ("guide/%s.md", section != NULL ? section : "main");
  g_autofree char *text = section != NULL ? g_strdup (sb_resource_text (resource)) : NULL;
  g_auto (GStrv) names = NULL;

  for (guint i = 0; text == NULL && i < daemon->plugins->len; i++)
    {
      SbPlugin *plugin = daemon->plugins->pdata[i];
      g_autofree char *guide = sb_plugin_read_guide (plugin);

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
