/* SPDX-License-Identifier: MIT */

/* The commands for plugins. */

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "base/places.h"
#include "cli/cli.h"

/* The template is a working plugin with this id. */
#define TEMPLATE_ID "greeter"

static void
print_plugin (SbJson plugin)
{
  g_autofree char *id = sb_json_get_string (plugin, "id");
  g_autofree char *summary = sb_json_get_string (plugin, "summary");
  g_autofree char *problem = sb_json_get_string (plugin, "problem");

  sb_printf (stdout, "%-10s  %-9s  %s\n", id,
             problem != NULL                                     ? "broken"
             : sb_json_is_true (sb_json_get (plugin, "bundled")) ? "bundled"
                                                                 : "installed",
             problem != NULL ? problem : summary);
}

gboolean
sb_command_plugin_list (SbCli *cli, GError **error)
{
  g_autofree char *result = sb_cli_call (cli, "plugins.list", g_strdup ("{}"), error);
  SbJson plugin;

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (result), "plugins"));
       sb_json_next (&iter, NULL, &plugin);)
    print_plugin (plugin);
  return TRUE;
}

gboolean
sb_command_plugin_show (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "guide.get", sb_json_object ("section", cli->args[0], NULL), error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_print_string (stdout, sb_json_get (sb_json_of (result), "text"));

  return result != NULL;
}

static void
print_list (const char *label, SbJson items)
{
  g_autofree char *list = sb_json_join (items);

  if (*list != '\0')
    sb_printf (stdout, "%s: %s\n", label, list);
}

/* A source folder has the manifest too, so giving it is an easy slip. */
static void
point_to_build_folder (const char *folder, GError **error)
{
  g_autofree char *recipe = g_build_filename (folder, "meson.build", NULL);

  if (g_file_test (recipe, G_FILE_TEST_EXISTS))
    g_prefix_error (error, "That is a source folder. Did you mean its build folder? ");
}

gboolean
sb_command_plugin_install (SbCli *cli, GError **error)
{
  g_autofree char *folder = g_canonicalize_filename (cli->args[0], NULL);
  g_autofree char *result =
      sb_cli_call (cli, "plugins.install", sb_json_object ("folder", folder, NULL), error);
  g_autofree char *id = sb_json_get_string (sb_json_of (result), "id");

  if (result == NULL)
    point_to_build_folder (folder, error);
  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  sb_printf (stdout, "Installed %s. A tool gets it with: capabilities: [\"default\", \"%s\"]\n", id,
             id);
  print_list ("Methods", sb_json_get (sb_json_of (result), "methods"));
  print_list ("It reads, on this system", sb_json_get (sb_json_of (result), "systemPaths"));
  print_list ("It calls, with the tool's permissions", sb_json_get (sb_json_of (result), "uses"));
  return TRUE;
}

gboolean
sb_command_plugin_remove (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "plugins.remove", sb_json_object ("id", cli->args[0], NULL), error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "Removed %s\n", cli->args[0]);

  return result != NULL;
}

/* The folder of this Sunaba's sunaba-plugin.pc, for a string in a meson.build. */
static char *
find_pkg_config_folder (void)
{
  g_autofree char *uninstalled = sb_part_path ("meson-uninstalled");
  g_autofree char *installed = sb_part_path ("../pkgconfig");
  GString *text =
      g_string_new (g_file_test (uninstalled, G_FILE_TEST_IS_DIR) ? uninstalled : installed);

  g_string_replace (text, "\\", "\\\\", 0);
  g_string_replace (text, "'", "\\'", 0);
  return g_string_free (text, FALSE);
}

/* A name ends in .in where the build would take the file for its own. */
static gboolean
copy_template (const char *from, const char *name, const char *id, GError **error)
{
  g_autofree char *source = g_build_filename (from, name, NULL);
  g_autofree char *target = g_build_filename (id, name, NULL);
  g_autofree char *pkg_config_folder = find_pkg_config_folder ();
  g_autofree char *content = NULL;
  g_autoptr (GString) text = NULL;

  if (!g_file_get_contents (source, &content, NULL, error))
    return FALSE;
  if (g_str_has_suffix (target, ".in"))
    *strrchr (target, '.') = '\0';

  text = g_string_new (content);
  g_string_replace (text, TEMPLATE_ID, id, 0);
  g_string_replace (text, "@PKG_CONFIG_PATH@", pkg_config_folder, 0);
  return g_file_set_contents (target, text->str, (gssize) text->len, error);
}

gboolean
sb_command_plugin_new (SbCli *cli, GError **error)
{
  const char *id = cli->args[0];
  g_autofree char *template = sb_part_path ("plugin-template");
  g_autofree char *result = sb_json_object ("id", id, NULL);
  g_autofree char *checked = sb_cli_call (cli, "plugins.check-id", g_strdup (result), error);
  g_autoptr (GDir) files = checked != NULL ? g_dir_open (template, 0, error) : NULL;

  if (files == NULL)
    return FALSE;
  if (g_mkdir (id, 0777) < 0)
    return sb_fail_with_errno (error, errno, "Cannot make the folder %s: %s.", id,
                               g_strerror (errno));

  for (const char *name; (name = g_dir_read_name (files)) != NULL;)
    if (!copy_template (template, name, id, error))
      return FALSE;

  if (!sb_cli_print_json (cli, result))
    sb_printf (stdout,
               "Made %s. Next:\n  cd %s && meson setup build && meson compile -C build\n"
               "  meson test -C build\n  sunaba plugin install build\n",
               id, id);
  return TRUE;
}
