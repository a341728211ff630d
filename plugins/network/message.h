/* SPDX-License-Identifier: MIT */

/* Between the bus's JSON and the heads of HTTP messages. */

#pragma once

#include "base/json.h"
#include "network/response.h"
#include "network/target.h"

typedef struct
{
  char *method;
  SoupMessageHeaders *headers;
  SbJson body_length; /* absent for no body, and -1 if unknown */
  gboolean repeats_body;
  gboolean needs_http1;
} SbHttpMessage;

/* From the parameters of network.request, which may come from a hostile worker. */
SbHttpMessage *sb_http_message_new (SbJson params, const SbTarget *target, GError **error);
void sb_http_message_free (SbHttpMessage *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbHttpMessage, sb_http_message_free)

/* Keeps those of the connection: without its length, a body would pass for a second request. */
void sb_http_message_remove_headers (SbHttpMessage *message, const char *const *names);

/* Drops the body, and the headers that describe it. */
void sb_http_message_become_get (SbHttpMessage *message);

/* Whether it can be sent twice without harm, and whether it can be sent twice at all. */
gboolean sb_http_message_is_repeatable (const SbHttpMessage *message);
gboolean sb_http_message_can_resend (const SbHttpMessage *message);

/* The host with any unusual port, and the path with any query. */
char *sb_http_format_authority (const SbTarget *target);
char *sb_http_format_path (const SbTarget *target);

/* The "response" event: {status, statusText, headers, unfollowed}. @unfollowed may be NULL. */
GString *sb_http_describe_head (const SbHead *head, const char *unfollowed);
