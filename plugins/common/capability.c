/* SPDX-License-Identifier: MIT */

#include "common/capability.h"

#include <errno.h>
#include <string.h>

void
sb_capability_invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  g_autoptr (GString) data = sb_json_new ('{');
  g_autoptr (GError) error = NULL;
  SbJob job = { call, strchr (method, '.') + 1, sb_message_json (params), data };
  const SbMethod *found = sb_methods;

  while (!g_str_equal (found->name, job.method))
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
sb_name_after (const char *input, const char *extension)
{
  g_autofree char *name = g_path_get_basename (input);
  char *dot = strrchr (name, '.');

  if (dot != NULL && dot != name)
    *dot = '\0';
  return g_strconcat (name, ".", extension, NULL);
}
