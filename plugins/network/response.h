/* SPDX-License-Identifier: MIT */

/* Finds the head, the body and the end of one HTTP/1 response, by RFC 9112.
 *
 * A SoupSession takes a cut head, a short body and a malformed chunk for whole
 * ones, and does not show the bytes that would tell. So libsoup parses the
 * head, and the framing is checked here. */

#pragma once

#include <libsoup/soup.h>

#include "base/bounds.h"

/* Of a response's head, or of one line between chunks. */
#define SB_HTTP_MAX_HEAD_BYTES (100 * SB_KIB)

/* What a method or a header's name is made of. */
#define SB_HTTP_TOKEN_CHARS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "!#$%&'*+-.^_`|~"

typedef struct
{
  guint status;
  char *reason;
  SoupMessageHeaders *headers;
} SbHead;

typedef struct SbResponse SbResponse;

/* @method is the request's. */
SbResponse *sb_response_new (const char *method);
void sb_response_free (SbResponse *response);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbResponse, sb_response_free)

/* Takes the connection's next @length bytes, or none once it has closed. Moves those of the body
 * to the start of @data, and returns their number. They are good even if @error is set. */
gsize sb_response_feed (SbResponse *response, char *data, gsize length, GError **error);

/* NULL until all of it has come. Interim responses, such as 103, are skipped. */
const SbHead *sb_response_get_head (const SbResponse *response);

gboolean sb_response_is_whole (const SbResponse *response);

/* Whether another request may follow on its connection. */
gboolean sb_response_keeps_alive (const SbResponse *response);
