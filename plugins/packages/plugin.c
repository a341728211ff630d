/* SPDX-License-Identifier: MIT */

#include <glib/gstdio.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/message.h"
#include "cache.h"
#include "common/host.h"
#include "preparation.h"
#include "script.h"

static void
read_tarball (sunaba_call *call, const char *path)
{
  g_autofd int fd = sb_cache_open (path);
  struct stat st = { 0 };
  g_autofree char *result =
      sb_json_object_of_int ("size", fd >= 0 && fstat (fd, &st) == 0 ? st.st_size : 0);
  sunaba_message message = sb_message (sb_json_of (result), fd);

  sb_host->complete (call, &message);
}

static void
use_cache (sunaba_call *call, const char *method, const sunaba_message *message)
{
  SbJson params = sb_message_json (message);
  g_autofree char *integrity = sb_json_get_string (params, "integrity");
  g_autofree char *path =
      integrity != NULL ? sb_cache_find_tarball (integrity) : sb_cache_find_draft ();
  gint64 position = sb_json_to_int (sb_json_get (params, "position"), 0);
  g_autoptr (GError) error = NULL;

  if (g_str_equal (method, "packages.read"))
    read_tarball (call, path);
  else
    {
      /* A damaged tarball may be longer than the one that replaces it. */
      if (integrity != NULL && position == 0)
        g_unlink (path);
      if (sb_cache_write (path, position, message->data, message->data_length, &error))
        sb_host_complete (call, sb_json_of ("{}"));
      else
        sb_host_fail (call, error);
    }
}

static void
check_config (sunaba_call *call, SbJson params)
{
  g_autofree char *registry = sb_json_get_string (params, "value");
  g_autoptr (GError) error = NULL;

  sb_script_check_registry (registry, &error);
  sb_host_conclude (call, error);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  g_autofree char *token = sb_json_get_string (sb_message_json (params), "token");

  if (g_str_equal (method, "packages.prepare"))
    sb_prepare (call, sb_message_json (params));
  else if (g_str_equal (method, "packages.check-config"))
    check_config (call, sb_message_json (params));
  else if (sb_is_builders_token (token))
    use_cache (call, method, params);
  else
    sb_host->fail (
        call, &(sunaba_error){ "permission_denied", "A tool cannot use the cache of packages." });
}

static bool
init (const sunaba_host *host, sunaba_context *context)
{
  g_autoptr (GError) error = NULL;

  if (sb_plugin_init (host, context) && !sb_script_load (&error))
    host->log (context, error->message);
  return error == NULL;
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 2,
  .init = init,
  .invoke = invoke,
  .shutdown = sb_script_unload,
};
