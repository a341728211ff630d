/* SPDX-License-Identifier: MIT */

#include "network/address.h"

#include <ifaddrs.h>
#include <netinet/in.h>
#include <string.h>

/* From the IANA special-purpose address registries. */
static const char *const not_public[] = {
  "0.0.0.0/8",                        /* reaches this machine */
  "10.0.0.0/8",     "100.64.0.0/10",  /* carriers, and VPNs such as Tailscale */
  "127.0.0.0/8",    "169.254.0.0/16", /* link-local, with the clouds' metadata services */
  "172.16.0.0/12",  "192.0.0.0/24",   "192.0.2.0/24",
  "192.168.0.0/16", "198.18.0.0/15",  "198.51.100.0/24",
  "203.0.113.0/24", "224.0.0.0/3",                 /* multicast, reserved and broadcast */
  "::/3",                                          /* of IPv6, only 2000::/3 is global */
  "4000::/2",       "8000::/1",       "2001::/23", /* protocol assignments, with Teredo */
  "2001:db8::/32",  "3fff::/20",
};

/* IPv6 addresses that stand for the IPv4 address at an offset in them. */
static const struct
{
  const char *range;
  gsize offset;
} tunnels[] = {
  { "::ffff:0:0/96", 12 }, /* mapped */
  { "64:ff9b::/96", 12 },  /* NAT64 */
  { "2002::/16", 2 },      /* 6to4 */
};

static gboolean
is_in (GInetAddress *address, const char *range)
{
  g_autoptr (GInetAddressMask) mask = g_inet_address_mask_new_from_string (range, NULL);

  return g_inet_address_mask_matches (mask, address);
}

/* A machine often has a global IPv6 address, and its services listen on that too. */
static gboolean
is_ours (GInetAddress *address)
{
  struct ifaddrs *interfaces = NULL;
  gboolean found = FALSE;

  if (getifaddrs (&interfaces) < 0)
    return FALSE;

  for (const struct ifaddrs *entry = interfaces; entry != NULL && !found; entry = entry->ifa_next)
    {
      gconstpointer own = entry->ifa_addr;

      if (own == NULL || entry->ifa_addr->sa_family != (int) g_inet_address_get_family (address))
        continue;

      if (entry->ifa_addr->sa_family == AF_INET)
        own = &((const struct sockaddr_in *) own)->sin_addr;
      else
        own = &((const struct sockaddr_in6 *) own)->sin6_addr;
      found = memcmp (own, g_inet_address_to_bytes (address),
                      g_inet_address_get_native_size (address)) == 0;
    }

  freeifaddrs (interfaces);
  return found;
}

gboolean
sb_address_is_public (GInetAddress *address)
{
  if (is_ours (address))
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (tunnels); i++)
    if (is_in (address, tunnels[i].range))
      {
        g_autoptr (GInetAddress) inner = g_inet_address_new_from_bytes (
            g_inet_address_to_bytes (address) + tunnels[i].offset, G_SOCKET_FAMILY_IPV4);

        return sb_address_is_public (inner);
      }

  for (gsize i = 0; i < G_N_ELEMENTS (not_public); i++)
    if (is_in (address, not_public[i]))
      return FALSE;

  return TRUE;
}
