/* SPDX-License-Identifier: MIT */

#include <locale.h>

#include "archive/methods.h"

static const SbMethod methods[] = {
  { "compress", sb_archive_compress },
  { "extract", sb_archive_extract },
  { "list", sb_archive_list },
  { NULL },
};

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  sb_capability_invoke (methods, call, method, params);
}

static bool
init (const sunaba_host *host, sunaba_context *context)
{
  /* libarchive gives and takes names in the locale's encoding. */
  if (setlocale (LC_CTYPE, "C.UTF-8") == NULL)
    {
      host->log (context, "The locale C.UTF-8 is missing.");
      return false;
    }

  return sb_plugin_init (host, context);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 6,
  .init = init,
  .invoke = invoke,
};
