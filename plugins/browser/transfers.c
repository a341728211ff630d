/* SPDX-License-Identifier: MIT */

#include "browser/transfers.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/message.h"

/* As in js/downloads.js. */
#define DOWNLOADS "/tmp/downloads"

/* Returns -1 with errno set. */
static int
open_in (const char *folder, const char *name, int flags, char **path)
{
  if (name == NULL || strchr (name, '/') != NULL)
    {
      errno = EINVAL;
      return -1;
    }

  *path = g_build_filename (folder, name, NULL);
  return g_mkdir_with_parents (folder, 0700) == 0 ? open (*path, flags | O_CLOEXEC, 0600) : -1;
}

static void
fail_with_errno (sunaba_call *call, const char *what)
{
  g_autoptr (GError) error = NULL;

  sb_fail (&error, SB_ERROR_TOOL_ERROR, "%s: %s.", what, g_strerror (errno));
  sb_host_fail (call, error);
}

/* Each upload has a folder of its own, since the page sees the file's name. */
void
sb_upload_append (sunaba_call *call, const sunaba_message *params)
{
  g_autofree char *folder =
      g_strdup_printf ("/tmp/uploads/%.0f", sb_host->get_number (call, "upload", 0));
  g_autofree char *path = NULL;
  g_autofd int fd =
      open_in (folder, sb_host->get_string (call, "name"), O_WRONLY | O_CREAT | O_APPEND, &path);

  if (fd < 0 || write (fd, params->data, params->data_length) != (gssize) params->data_length)
    {
      fail_with_errno (call, "Cannot hand the file to the browser");
      return;
    }

  sb_host->set_string (call, "path", path);
  sb_host->complete (call, NULL);
}

void
sb_download_take (sunaba_call *call)
{
  g_autofree char *path = NULL;
  g_autofd int fd = open_in (DOWNLOADS, sb_host->get_string (call, "guid"), O_RDONLY, &path);
  sunaba_message result = sb_message (sb_json_of ("{}"), fd);

  if (fd < 0 || unlink (path) < 0)
    fail_with_errno (call, "Cannot take the download from the browser");
  else
    sb_host->complete (call, &result);
}
