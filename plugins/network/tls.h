/* SPDX-License-Identifier: MIT */

/* Which certificates are trusted: the system's, and those of network.ca-file. */

#pragma once

#include <gio/gio.h>

#include "common/host.h"

/* network.authorities */
void sb_tls_list_authorities (sunaba_call *call);

/* Takes what the system's authorities find wrong with @chain, and returns what is left. Without
 * an @identity, no name is checked. */
GTlsCertificateFlags sb_tls_try_extra_authorities (GTlsCertificate *chain,
                                                   GSocketConnectable *identity,
                                                   GTlsCertificateFlags problems);

/* Replaces @error with one that words @problems, and returns FALSE. */
gboolean sb_tls_fail (GTlsCertificateFlags problems, GError **error);

/* Makes @client, which is for one connection, speak TLS. */
void sb_tls_guard (GSocketClient *client);

/* Whether the @connection that @client made may be used. It is NULL if that failed with @error,
 * which is replaced if the server's certificate was the cause. */
gboolean sb_tls_check (GSocketClient *client, GSocketConnection *connection, GError **error);

/* Whether @path would do as network.ca-file. */
gboolean sb_tls_check_authorities (const char *path, GError **error);
