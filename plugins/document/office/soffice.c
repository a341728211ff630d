/* SPDX-License-Identifier: MIT */

#include "document/office/soffice.h"

#include <dlfcn.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#include "document/office/ole.h"

#define INSTALLATION "/usr/lib/libreoffice"
#define PROGRAM_FOLDER INSTALLATION "/program"

/* The launcher beside it is a shell script. */
#define PROGRAM PROGRAM_FOLDER "/soffice.bin"

/* It has changed its profile, and asks to be started again. */
#define EXIT_RESTART 81

/* With its filter named, a file that does not fit is refused, and not read as plain text. */
static const struct
{
  const char *part;
  const char *filter;
} imports[] = {
  [SB_FORMAT_DOCX] = { "writer", "MS Word 2007 XML" },
  [SB_FORMAT_XLSX] = { "calc", "Calc MS Excel 2007 XML" },
  [SB_FORMAT_PPTX] = { "impress", "Impress MS PowerPoint 2007 XML" },
  [SB_FORMAT_ODT] = { "writer", "writer8" },
  [SB_FORMAT_ODS] = { "calc", "calc8" },
  [SB_FORMAT_ODP] = { "impress", "impress8" },
  [SB_FORMAT_DOC] = { "writer", "MS Word 97" },
  [SB_FORMAT_XLS] = { "calc", "MS Excel 97" },
  [SB_FORMAT_PPT] = { "impress", "MS PowerPoint 97" },
  [SB_FORMAT_RTF] = { "writer", "Rich Text Format" },
  [SB_FORMAT_HTML] = { "writer", "HTML (StarWriter)" },
};

static const struct
{
  const char *path;
  const char *name;
  const char *value;
} settings[] = {
  /* Nothing in a document runs, and nothing outside it is loaded. */
  { "Office.Common/Security/Scripting", "DisableMacrosExecution", "true" },
  { "Office.Common/Security/Scripting", "MacroSecurityLevel", "3" },
  { "Office.Common/Security/Scripting", "BlockUntrustedRefererLinks", "true" },
  { "Office.Calc/Content/Update", "Link", "1" },

  /* Text that names no language gets Japanese forms of kanji, where Chinese is the default. */
  { "Office.Linguistic/General", "DefaultLocale_CJK", "ja-JP" },

  /* A new profile would be filled with samples, and the graphics tested. */
  { "Setup/Office", "ooSetupInstCompleted", "true" },
  { "Setup/Product", "ooSetupLastVersion", "999.0" },
  { "Office.Common/Misc", "FirstRun", "false" },
  { "Office.Common/Misc", "UseOpenCL", "false" },
};

static gboolean
check_installed (const SbSource *source, GError **error)
{
  const char *part = imports[source->format].part;
  g_autofree char *registration = g_strdup_printf (INSTALLATION "/share/registry/%s.xcd", part);

  return (g_file_test (PROGRAM, G_FILE_TEST_IS_EXECUTABLE) &&
          g_file_test (registration, G_FILE_TEST_EXISTS)) ||
         sb_fail (error, SB_ERROR_NOT_FOUND,
                  "For %s this needs LibreOffice. The user can install it with: sudo apt install "
                  "libreoffice-%s-nogui",
                  source->path, part);
}

static gboolean
write_file (const char *folder, const char *name, const char *data, gsize length, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  return (g_mkdir_with_parents (parent, 0700) == 0 &&
          g_file_set_contents_full (path, data, (gssize) length, G_FILE_SET_CONTENTS_NONE, 0600,
                                    NULL)) ||
         sb_fail (error, SB_ERROR_TOO_LARGE, "LibreOffice has no room for the file. Split it.");
}

static char *
read_build_id (void)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  char *id = NULL;

  if (g_key_file_load_from_file (file, PROGRAM_FOLDER "/versionrc", G_KEY_FILE_NONE, NULL))
    id = g_key_file_get_value (file, "Version", "buildid", NULL);
  return id != NULL ? id : g_strdup ("");
}

static void
add_setting (GString *out, const char *path, const char *name, const char *value)
{
  g_autofree char *item = g_markup_printf_escaped (
      "<item oor:path='/org.openoffice.%s'><prop oor:name='%s'><value>%s</value></prop></item>",
      path, name, value);

  g_string_append (out, item);
}

/* A profile that seems to have met this build already spares a restart. */
static gboolean
write_profile (const char *folder, GError **error)
{
  g_autofree char *build = read_build_id ();
  g_autoptr (GString) items =
      g_string_new ("<oor:items xmlns:oor='http://openoffice.org/2001/registry'>");

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    add_setting (items, settings[i].path, settings[i].name, settings[i].value);
  add_setting (items, "Setup/Office", "LastCompatibilityCheckID", build);
  g_string_append (items, "</oor:items>");

  return write_file (folder, "user/registrymodifications.xcu", items->str, items->len, error) &&
         write_file (folder, "user/extensions/buildid", build, strlen (build), error);
}

static char *
find_gate (void)
{
  g_autofree char *folder = NULL;
  Dl_info module;

  dladdr (imports, &module);
  folder = g_path_get_dirname (module.dli_fname);
  return g_build_filename (folder, "office", "gate.so", NULL);
}

static GStrv
build_environment (const char *folder, const char *gate)
{
  GStrv environment = g_environ_setenv (g_get_environ (), "LD_PRELOAD", gate, TRUE);

  /* Without /proc, the loader cannot tell where the program is. */
  environment = g_environ_setenv (environment, "LD_LIBRARY_PATH", PROGRAM_FOLDER, TRUE);
  environment = g_environ_setenv (environment, "HOME", folder, TRUE);
  return g_environ_setenv (environment, "TMPDIR", folder, TRUE);
}

static gboolean
run (const SbSource *source, const char *folder, const char *input, const char *extension,
     int *status, GError **error)
{
  g_autofree char *gate = find_gate ();
  g_auto (GStrv) environment = build_environment (folder, gate);
  g_autofree char *profile = g_strconcat ("-env:UserInstallation=file://", folder, NULL);
  g_autofree char *filter = g_strconcat ("--infilter=", imports[source->format].filter, NULL);
  const char *target =
      g_str_equal (extension, "html") ? "html:HTML (StarWriter):EmbedImages" : extension;
  const char *program = PROGRAM;
  const char *argv[] = { program,
                         profile,
                         "-env:SecureUserConfig=false",
                         "--headless",
                         "--norestore",
                         "--nolockcheck",
                         filter,
                         "--convert-to",
                         target,
                         input,
                         NULL };
  g_autoptr (GError) problem = NULL;

  /* The loader would go on without it. */
  if (!g_file_test (gate, G_FILE_TEST_EXISTS))
    return sb_fail (error, SB_ERROR_INTERNAL, "The plugin's gate.so is missing. Reinstall Sunaba.");

  for (guint attempt = 0; attempt < 2; attempt++)
    {
      if (!g_spawn_sync (folder, (char **) argv, environment,
                         G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL,
                         NULL, status, &problem))
        return sb_fail (error, SB_ERROR_INTERNAL, "LibreOffice did not start: %s",
                        problem->message);
      if (!WIFEXITED (*status) || WEXITSTATUS (*status) != EXIT_RESTART)
        break;
    }

  return TRUE;
}

static gboolean
explain_failure (const SbSource *source, int status, GError **error)
{
  if (source->format >= SB_FORMAT_DOC && source->format <= SB_FORMAT_PPT &&
      sb_ole_seems_locked (source))
    {
      SbSource locked = *source;

      locked.format = SB_FORMAT_LOCKED;
      return sb_source_check_readable (&locked, error);
    }

  if (!WIFEXITED (status) || WEXITSTATUS (status) > 1)
    return sb_source_fail (source, error,
                           "damaged or too large: LibreOffice crashed on it (%s %d). The user can "
                           "save a new copy.",
                           WIFEXITED (status) ? "status" : "signal",
                           WIFEXITED (status) ? WEXITSTATUS (status) : WTERMSIG (status));

  return sb_source_fail (source, error,
                         "damaged or cut short: LibreOffice cannot open it as %s. Get it again.",
                         sb_format_name (source->format));
}

/* The output lies beside the input, so that relative links stay as they are. */
static GBytes *
convert_in (const char *folder, const SbSource *source, GBytes *content, const char *extension,
            GError **error)
{
  g_autofree char *input = g_strconcat ("document.", sb_format_name (source->format), NULL);
  g_autofree char *output = g_strconcat (folder, "/document.", extension, NULL);
  g_autoptr (GMappedFile) result = NULL;
  int status = 0;

  if (!write_profile (folder, error) ||
      !write_file (folder, input, g_bytes_get_data (content, NULL), g_bytes_get_size (content),
                   error) ||
      !run (source, folder, input, extension, &status, error))
    return NULL;

  /* It exits with 0 after most failures too. */
  if (status == 0 && (result = g_mapped_file_new (output, FALSE, NULL)) != NULL &&
      g_mapped_file_get_length (result) > 0)
    return g_mapped_file_get_bytes (result);

  explain_failure (source, status, error);
  return NULL;
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  g_remove (path);
  return 0;
}

GBytes *
sb_soffice_convert (const SbSource *source, GBytes *content, const char *extension, GError **error)
{
  char folder[] = "/tmp/office-XXXXXX";
  GBytes *result;

  if (!check_installed (source, error))
    return NULL;
  if (g_mkdtemp (folder) == NULL)
    {
      sb_fail_errno (error, "Cannot make a folder for LibreOffice");
      return NULL;
    }

  result = convert_in (folder, source, content, extension, error);
  nftw (folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  return result;
}
