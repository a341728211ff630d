/* SPDX-License-Identifier: MIT */

/* A script's own TCP connection, with TLS from its start, from a later point, or not at all. */

#pragma once

#include "common/host.h"

/* network.socket */
void sb_socket_start (sunaba_call *call, SbJson params);

/* network.flush */
void sb_socket_flush (sunaba_call *call, SbJson params);

/* network.start-tls */
void sb_socket_start_tls (sunaba_call *call, SbJson params);
