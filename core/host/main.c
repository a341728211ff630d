/* SPDX-License-Identifier: MIT */

/* sunaba-host: runs one capability plugin. The daemon starts it inside bubblewrap. */

#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

#include "base/error.h"
#include "base/host-protocol.h"
#include "base/json-writer.h"
#include "base/module.h"
#include "host/call.h"
#include "host/pages.h"

static const sunaba_plugin *plugin;

/* Nothing of the plugin runs before this, and so before the daemon has set its limits. */
static void
load (const SbFrame *frame)
{
  g_autofree char *module = sb_json_get_string (frame->body, "module");
  g_autofree char *path = g_build_filename (SB_HOST_PLUGIN_FOLDER, module, NULL);
  g_autoptr (GString) message = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  /* There is one plugin here, so its context has nothing to tell apart. */
  plugin = sb_module_load (path, &sb_host_table, (sunaba_context *) &plugin, &error);
  if (sb_json_is_true (sb_json_get (frame->body, "releasesPages")))
    sb_pages_release ();
  sb_json_add_string (message, NULL, plugin != NULL ? "" : error->message);
  sb_link_send (&(SbFrame){ plugin != NULL ? SB_FRAME_RESULT : SB_FRAME_ERROR, frame->id, NULL,
                            sb_json_of_string (message), -1 });
}

static void
on_frame (const SbFrame *frame)
{
  if (frame->type != SB_FRAME_CALL)
    sb_call_on_answer (frame);
  else if (plugin == NULL)
    load (frame);
  else
    sb_call_invoke (plugin, frame);
}

int
main (void)
{
  (void) setlocale (LC_CTYPE, "");

  /* Those two are a script worker's, and a program that the plugin starts gets none. */
  close (SB_WORKER_IMAGE_FD);
  close (SB_WORKER_FILTER_FD);
  fcntl (SB_WORKER_CHANNEL_FD, F_SETFD, FD_CLOEXEC);

  sb_link_open (SB_WORKER_CHANNEL_FD, on_frame);
  sb_link_send (&(SbFrame){ .type = SB_FRAME_EVENT, .name = "ready", .fd = -1 });
  for (;;)
    g_main_context_iteration (NULL, TRUE);
}
