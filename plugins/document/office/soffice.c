/* SPDX-License-Identifier: MIT */

#include "document/office/soffice.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <sys/wait.h>

#include "document/office/ole.h"

/* The launcher beside it is a shell script. */
#define PROGRAM "program/soffice.bin"

#define ALWAYS_RECALCULATE "0"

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

/* Distributions' places, then that of LibreOffice's own packages, which has the version in it. */
static const char *const installations[] = {
  "/usr/lib/libreoffice",
  "/usr/lib64/libreoffice",
  "/usr/local/lib/libreoffice",
  "/opt/libreoffice*",
};

typedef struct
{
  const SbSource *source;
  GBytes *content;
  const char *extension;
  gboolean recalculates;
  const char *installation;
  const char *folder;
} Task;

static gboolean
has_part (const char *installation, const char *part)
{
  g_autofree char *program = g_build_filename (installation, PROGRAM, NULL);
  g_autofree char *registration = g_strdup_printf ("%s/share/registry/%s.xcd", installation, part);

  return g_file_test (program, G_FILE_TEST_IS_EXECUTABLE) &&
         g_file_test (registration, G_FILE_TEST_EXISTS);
}

/* Returns: (nullable): the newest that fits @pattern. Its path has no links, as the gate needs. */
static char *
find_newest (const char *pattern, const char *part)
{
  const char *newest = NULL;
  glob_t found = { 0 };
  char *path;

  glob (pattern, GLOB_NOSORT, NULL, &found);
  for (gsize i = 0; i < found.gl_pathc; i++)
    if (has_part (found.gl_pathv[i], part) &&
        (newest == NULL || strverscmp (found.gl_pathv[i], newest) > 0))
      newest = found.gl_pathv[i];

  path = newest != NULL ? realpath (newest, NULL) : NULL;
  globfree (&found);
  return path;
}

static char *
find_installation (const SbSource *source, GError **error)
{
  const char *part = imports[source->format].part;
  char *path = NULL;

  for (gsize i = 0; path == NULL && i < G_N_ELEMENTS (installations); i++)
    path = find_newest (installations[i], part);

  if (path == NULL)
    sb_fail (error, SB_ERROR_NOT_FOUND,
             "For %s this needs LibreOffice. The user can install it with: sudo apt install "
             "libreoffice-%s-nogui",
             source->path, part);
  return path;
}

gboolean
sb_soffice_has_equations (const SbSource *source)
{
  g_autofree char *installation = find_installation (source, NULL);

  return installation != NULL && has_part (installation, "math");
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
read_build_id (const char *installation)
{
  g_autofree char *path = g_build_filename (installation, "program", "versionrc", NULL);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  char *id = NULL;

  if (g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL))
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
write_profile (const Task *task, GError **error)
{
  const char *folder = task->folder;
  g_autofree char *build = read_build_id (task->installation);
  g_autoptr (GString) items =
      g_string_new ("<oor:items xmlns:oor='http://openoffice.org/2001/registry'>");

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    add_setting (items, settings[i].path, settings[i].name, settings[i].value);
  add_setting (items, "Setup/Office", "LastCompatibilityCheckID", build);

  /* Not for every workbook: Excel's own results are better where LibreOffice lacks a function. */
  if (task->recalculates)
    add_setting (items, "Office.Calc/Formula/Load",
                 task->source->format == SB_FORMAT_ODS ? "ODFRecalcMode" : "OOXMLRecalcMode",
                 ALWAYS_RECALCULATE);
  g_string_append (items, "</oor:items>");

  return write_file (folder, "user/registrymodifications.xcu", items->str, items->len, error) &&
         write_file (folder, "user/extensions/buildid", build, strlen (build), error);
}

static GStrv
build_environment (const Task *task, const char *gate)
{
  g_autofree char *libraries = g_build_filename (task->installation, "program", NULL);
  GStrv environment = g_environ_setenv (g_get_environ (), "LD_PRELOAD", gate, TRUE);

  /* Without /proc, the loader cannot tell where the program is. */
  environment = g_environ_setenv (environment, "LD_LIBRARY_PATH", libraries, TRUE);
  environment =
      g_environ_setenv (environment, "SUNABA_OFFICE_INSTALLATION", task->installation, TRUE);
  environment = g_environ_setenv (environment, "HOME", task->folder, TRUE);
  return g_environ_setenv (environment, "TMPDIR", task->folder, TRUE);
}

/* The output lies beside the input, so that relative links stay as they are, unless it would have
 * the same name. */
static const char *
choose_output_folder (const Task *task)
{
  return g_str_equal (task->extension, sb_format_name (task->source->format)) ? "out" : ".";
}

static gboolean
run (const Task *task, const char *input, int *status, GError **error)
{
  const char *folder = task->folder, *extension = task->extension;
  g_autofree char *outputs = g_canonicalize_filename (choose_output_folder (task), folder);
  g_autofree char *gate = sb_name_own_file ("office/gate.so");
  g_auto (GStrv) environment = build_environment (task, gate);
  g_autofree char *profile = g_strconcat ("-env:UserInstallation=file://", folder, NULL);
  g_autofree char *filter = g_strconcat ("--infilter=", imports[task->source->format].filter, NULL);
  const char *target =
      g_str_equal (extension, "html") ? "html:HTML (StarWriter):EmbedImages" : extension;
  g_autofree char *program = g_build_filename (task->installation, PROGRAM, NULL);
  const char *argv[] = { program,      profile,        "-env:SecureUserConfig=false",
                         "--headless", "--norestore",  "--nolockcheck",
                         filter,       "--convert-to", target,
                         "--outdir",   outputs,        input,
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

static GBytes *
convert_in_folder (const Task *task, GError **error)
{
  g_autofree char *input = g_strconcat ("document.", sb_format_name (task->source->format), NULL);
  g_autofree char *output = g_strconcat (task->folder, "/", choose_output_folder (task),
                                         "/document.", task->extension, NULL);
  g_autoptr (GMappedFile) result = NULL;
  int status = 0;

  if (!write_profile (task, error) ||
      !write_file (task->folder, input, g_bytes_get_data (task->content, NULL),
                   g_bytes_get_size (task->content), error) ||
      !run (task, input, &status, error))
    return NULL;

  /* It exits with 0 after most failures too. */
  if (status == 0 && (result = g_mapped_file_new (output, FALSE, NULL)) != NULL &&
      g_mapped_file_get_length (result) > 0)
    return g_mapped_file_get_bytes (result);

  explain_failure (task->source, status, error);
  return NULL;
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  g_remove (path);
  return 0;
}

static GBytes *
perform (Task task, GError **error)
{
  g_autofree char *installation = find_installation (task.source, error);
  char folder[] = "/tmp/office-XXXXXX";
  GBytes *result;

  if (installation == NULL)
    return NULL;
  if (g_mkdtemp (folder) == NULL)
    {
      sb_fail_errno (error, "Cannot make a folder for LibreOffice");
      return NULL;
    }

  task.installation = installation;
  task.folder = folder;
  result = convert_in_folder (&task, error);
  nftw (folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  return result;
}

GBytes *
sb_soffice_convert (const SbSource *source, GBytes *content, const char *extension,
                    gboolean recalculates, GError **error)
{
  return perform ((Task){ source, content, extension, recalculates }, error);
}

GBytes *
sb_soffice_recalculate (const SbSource *source, GError **error)
{
  return perform ((Task){ source, source->bytes, sb_format_name (source->format), TRUE }, error);
}
