/* SPDX-License-Identifier: MIT */

/* The way of one call from redirect to redirect, by the Fetch standard's rules. */

#pragma once

#include "network/message.h"

typedef struct
{
  SbJson options; /* the parameter `follow`, which may be absent */
  char *url;      /* of the present request */
  guint n_followed;
  gboolean has_left_origin; /* also if the way has led back */
  gboolean has_become_get;
} SbRedirects;

/* Moves on if @head, the response to @message at @from, is a redirect to follow. If it is one that
 * cannot be followed, it sets @obstacle to "location", "body" or "count". */
gboolean sb_redirects_follow (SbRedirects *redirects, const SbTarget *from,
                              const SbHttpMessage *message, const SbHead *head,
                              const char **obstacle);

/* Takes from the caller's @message what the way so far has left behind. */
void sb_redirects_apply (const SbRedirects *redirects, SbHttpMessage *message);
