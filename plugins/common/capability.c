/* SPDX-License-Identifier: MIT */

#include "common/capability.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

bool
sb_capability_init (const sunaba_host *host, sunaba_context *context,
                    gboolean (*start) (GError **error))
{
  g_autoptr (GError) error = NULL;

  sb_plugin_init (host, context);
  if (start (&error))
    return true;

  host->log (context, error->message);
  return false;
}

void
sb_capability_invoke (const SbMethod *methods, sunaba_call *call, const char *method,
                      const sunaba_message *params)
{
  g_autoptr (GString) data = sb_json_new ('{');
  g_autoptr (GError) error = NULL;
  SbJob job = { call, strchr (method, '.') + 1, sb_message_json (params), data };
  const SbMethod *found = methods;

  while (found->name != NULL && !g_str_equal (found->name, job.method))
    found++;

  if (found->run (&job, &error))
    sb_host_complete (call, sb_json_of_string (g_string_append_c (data, '}')));
  else if (error->domain == SB_ERROR || error->domain == SB_ERRNO)
    sb_host_fail (call, error);
  else
    sb_host->fail (call, &(sunaba_error){ "invalid_arguments", error->message });
}

int
sb_job_open (SbJob *job, const char *path, GError **error)
{
  int fd = sb_host->open_input (job->call, path);

  if (fd < 0)
    sb_fail_with_errno (error, errno, "Cannot read %s: %s.", path, g_strerror (errno));
  return fd;
}

char *
sb_name_stem (const char *input)
{
  char *name = g_path_get_basename (input);
  char *dot = strrchr (name, '.');

  if (dot != NULL && dot != name)
    *dot = '\0';
  return name;
}

char *
sb_name_numbered (const char *stem, guint number, guint count, const char *extension)
{
  int n_digits = g_snprintf (NULL, 0, "%u", count);

  return g_strdup_printf ("%s-%0*u.%s", stem, n_digits, number, extension);
}

char *
sb_name_after (const char *input, const char *extension)
{
  g_autofree char *stem = sb_name_stem (input);

  return g_strconcat (stem, ".", extension, NULL);
}

char *
sb_name_own_file (const char *name)
{
  g_autofree char *folder = NULL;
  Dl_info plugin;

  dladdr (&sb_host, &plugin);
  folder = g_path_get_dirname (plugin.dli_fname);
  return g_build_filename (folder, name, NULL);
}

double
sb_option_number (SbJson options, const char *name, double fallback)
{
  return sb_json_to_double (sb_json_get (options, name), fallback);
}

gboolean
sb_option_is_true (SbJson options, const char *name)
{
  return sb_json_is_true (sb_json_get (options, name));
}

gboolean
sb_option_equals (SbJson options, const char *name, const char *value)
{
  return sb_json_equals (sb_json_get (options, name), value);
}
