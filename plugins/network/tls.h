/* SPDX-License-Identifier: MIT */

/* Which certificates are trusted: the system's, and those of network.ca-file. */

#pragma once

#include <libsoup/soup.h>

#include "common/host.h"

/* network.authorities */
void sb_tls_list_authorities (sunaba_call *call);

/* Applies to each connection that is opened for @message. */
void sb_tls_guard (SoupMessage *message);

/* If @message failed for its server's certificate, makes @error say so. */
void sb_tls_explain (SoupMessage *message, GError **error);
