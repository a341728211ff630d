/* SPDX-License-Identifier: MIT */

#include "base/module.h"

#include <gmodule.h>

#include "base/error.h"

/* The size of a plugin's table at minor version 0. */
#define MIN_TABLE_SIZE (offsetof (sunaba_plugin, shutdown) + sizeof (void (*) (void)))

gboolean
sb_module_check_abi (gint64 major, gint64 minor, GError **error)
{
  if (major == SUNABA_ABI_MAJOR && minor <= SUNABA_ABI_MINOR)
    return TRUE;

  return sb_fail (error, SB_ERROR_INTERNAL,
                  "it needs plugin ABI %" G_GINT64_FORMAT ".%" G_GINT64_FORMAT
                  ", and this Sunaba has %d.%d",
                  major, minor, SUNABA_ABI_MAJOR, SUNABA_ABI_MINOR);
}

static gboolean
start (const sunaba_plugin *table, const sunaba_host *host, sunaba_context *context, GError **error)
{
  if (table == NULL || table->size < MIN_TABLE_SIZE || table->init == NULL || table->invoke == NULL)
    return sb_fail (error, SB_ERROR_INTERNAL,
                    "its module does not export a valid " SUNABA_PLUGIN_SYMBOL);

  return sb_module_check_abi (SUNABA_ABI_MAJOR, table->minor, error) &&
         (table->init (host, context) ||
          sb_fail (error, SB_ERROR_INTERNAL, "it failed to start; the daemon's log says why"));
}

const sunaba_plugin *
sb_module_load (const char *path, const sunaba_host *host, sunaba_context *context, GError **error)
{
  GModule *module = g_module_open_full (path, G_MODULE_BIND_LOCAL, error);
  const sunaba_plugin *table = NULL;

  if (module == NULL)
    return NULL;

  /* Types that a module has registered cannot be taken back. */
  g_module_make_resident (module);
  g_module_symbol (module, SUNABA_PLUGIN_SYMBOL, (gpointer *) &table);
  return start (table, host, context, error) ? table : NULL;
}
