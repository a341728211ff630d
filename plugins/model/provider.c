/* SPDX-License-Identifier: MIT */

/* The list of providers, and helpers for their JSON. */

#include "model/provider.h"

#include <string.h>

static GSList *providers;

static int
compare_providers (gconstpointer a, gconstpointer b)
{
  return strcmp (((const SbProvider *) a)->name, ((const SbProvider *) b)->name);
}

void
sb_provider_register (const SbProvider *provider)
{
  providers = g_slist_insert_sorted (providers, (gpointer) provider, compare_providers);
}

const SbProvider *
sb_provider_find (SbJob *job, glong needs, GError **error)
{
  const char *name = sb_host->get_string (job->call, "provider");
  g_autoptr (GString) able = g_string_new (NULL);
  gboolean exists = FALSE;

  for (GSList *link = providers; link != NULL; link = link->next)
    {
      const SbProvider *provider = link->data;
      gboolean is_named = g_ascii_strcasecmp (provider->name, name) == 0;

      if (provider->find_own_base != NULL)
        continue;

      exists |= is_named;
      if (G_STRUCT_MEMBER (gpointer, provider, needs) == NULL)
        continue;
      if (is_named)
        return provider;
      g_string_append_printf (able, "%s%s", able->len > 0 ? ", " : "", provider->name);
    }

  if (exists)
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s has no %s. These providers have it: %s.", name,
             job->method, able->str);
  else
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "provider must be one of: %s. For a compatible server, give baseUrl.", able->str);
  return NULL;
}

void
sb_prefer_own_api (SbClient *client)
{
  for (GSList *link = providers; link != NULL; link = link->next)
    {
      const SbProvider *provider = link->data;
      GUri *base = provider->find_own_base != NULL ? provider->find_own_base (client) : NULL;

      if (base != NULL)
        {
          g_uri_unref (client->base);
          client->base = base;
          client->provider = provider;
          return;
        }
    }
}

SbJson
sb_json_first (SbJson array)
{
  SbJsonIter iter = sb_json_iter (array);
  SbJson item;

  return sb_json_next (&iter, NULL, &item) ? item : SB_JSON_NONE;
}

void
sb_json_add_list (GString *out, const char *key, GArray *values)
{
  sb_json_open (out, key, '[');
  for (guint i = 0; i < values->len; i++)
    sb_json_add (out, NULL, g_array_index (values, SbJson, i));
  sb_json_close (out, ']');
}

void
sb_json_open_typed (GString *out, const char *key, const char *type)
{
  sb_json_open (out, key, '{');
  sb_json_add_string (out, "type", type);
}
