/* SPDX-License-Identifier: MIT */

/* Between the bus's JSON and libsoup's messages. */

#pragma once

#include <libsoup/soup.h>

#include "base/json.h"
#include "network/target.h"

/* From the parameters of network.request, which may come from a hostile worker. */
SoupMessage *sb_http_message_new (const SbTarget *target, SbJson params, GError **error);

/* For a response's body that has no more to give: fails if it was cut short. */
gboolean sb_http_body_check_end (GInputStream *body, GError **error);

/* The "response" event: {status, statusText, headers}. */
GString *sb_http_message_describe_response (SoupMessage *message);
