/* SPDX-License-Identifier: MIT */

/* How a target is reached: directly or through a proxy, by address or by name. */

#pragma once

#include <libsoup/soup.h>

#include "network/proxy.h"
#include "network/target.h"

typedef struct SbRoute SbRoute;

struct SbRoute
{
  GSocketConnectable *connectable;
  SbProxy *proxy;      /* NULL for a direct route */
  gboolean is_by_name; /* the proxy looks the target up itself */
  gboolean is_relayed; /* the proxy reads each request, rather than carrying a tunnel */
  SbRoute *fallback;   /* for a proxy that refuses this route; may be NULL */
};

/* The lists are of GInetAddress, and @addresses have been checked. With a
 * proxy, no @addresses make a route by name. */
SbRoute *sb_route_new_direct (const SbTarget *target, GList *addresses);
SbRoute *sb_route_new_proxied (const SbTarget *target, GList *addresses, SbProxy *proxy,
                               GList *proxy_addresses);
SbRoute *sb_route_ref (SbRoute *route);
void sb_route_unref (SbRoute *route);

/* Adds what the proxy needs to the @headers of a request that is about to be sent. */
void sb_route_prepare (const SbRoute *route, SoupMessageHeaders *headers);

/* Fails if a response's @status is the proxy's demand for credentials. */
gboolean sb_route_check_response (const SbRoute *route, guint status, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbRoute, sb_route_unref)
