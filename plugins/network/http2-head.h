/* SPDX-License-Identifier: MIT */

/* Heads as HTTP/2 spells them. */

#pragma once

#include <nghttp2/nghttp2.h>

#include "network/message.h"

/* Returns the request's head, as an array of nghttp2_nv. */
GArray *sb_http2_list_fields (const SbHttpMessage *message, const SbTarget *target);

/* Adds a field that nghttp2 has checked to a response's @head. */
void sb_http2_take_field (SbHead *head, const char *name, const char *value);
