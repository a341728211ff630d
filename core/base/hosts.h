/* SPDX-License-Identifier: MIT */

/* Host patterns, as in domainsAllowed and the [network] configuration.
 *
 *   example.com        that host on ports 80 and 443
 *   example.com:8443   that port
 *   *.example.com      any depth of subdomain, without the bare domain
 *   *                  any host on any port */

#pragma once

#include <glib.h>

/* The one spelling of a host: lowercase punycode without a final dot, a dotted
 * quad for any spelling of an IPv4 address, or an IPv6 address in brackets.
 * Returns NULL if @host is none of these. */
char *sb_host_normalize (const char *host);

/* The one spelling of a pattern, which the functions below expect. The error
 * suggests the right form. */
char *sb_host_pattern_normalize (const char *pattern, GError **error);

/* The narrowest pattern for a normalized @host and @port. */
char *sb_host_pattern_for (const char *host, guint16 port);

/* What a pattern without a port stands for. */
typedef enum
{
  SB_PORTS_WEB, /* 80 and 443 */
  SB_PORTS_ANY,
} SbPorts;

gboolean sb_host_patterns_match (const char *const *patterns, SbPorts ports, const char *host,
                                 guint16 port);

/* Whether @patterns allow all that @pattern does. */
gboolean sb_host_patterns_cover (const char *const *patterns, const char *pattern);

/* Whether @patterns allow all that @pattern does, or it all that one of them does. */
gboolean sb_host_patterns_overlap (const char *const *patterns, const char *pattern);

/* Splits and normalizes a configuration value, "a.test;b.test:8443". */
GStrv sb_host_patterns_parse (const char *list, GError **error);
