/* SPDX-License-Identifier: MIT */

/* One request to an authorization server, through the network plugin. So the user's proxy,
 * certificates and lists of hosts apply. Redirects are not followed. */

#pragma once

#include <gio/gio.h>

#include "common/host.h"

typedef struct
{
  const char *url;
  const char *own_url; /* the one that the user gave. Only its host may have a private address */
  const char *form;    /* the body of a POST, or NULL for a GET */
  const char *authorization; /* or NULL */
  const char *json;          /* in place of a form */
} SbFetchRequest;

/* @body is absent unless it is a JSON object. @error is set if there was no whole response. */
typedef void (*SbFetchFunc) (guint status, SbJson body, const GError *error, gpointer user_data);

/* @cancellable may be NULL. */
void sb_fetch (const SbFetchRequest *request, GCancellable *cancellable, SbFetchFunc func,
               gpointer user_data);

/* Gives those that are under way only a little longer, as the daemon stops. */
void sb_fetch_hurry_all (void);
