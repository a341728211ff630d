/* SPDX-License-Identifier: MIT */

/* A service's HTTP request, through the network plugin. So the user's proxy, certificates and lists
 * of hosts apply. */

#pragma once

#include "common/host.h"

typedef struct SbHttpRequest SbHttpRequest;

typedef struct
{
  const char *method;
  const char *url;
  const char *own_url; /* the one that the user gave. Only its host may have a private address */
  SbJson headers;      /* a list, of sb_http_add_header() */
  GBytes *body;        /* or NULL */
  SbJson more;         /* further parameters of network.request. May be absent */
} SbHttpOptions;

/* None runs from inside a function here. */
typedef struct
{
  void (*head) (guint status, SbJson headers, gpointer user_data);
  void (*body) (const char *data, gsize length, gpointer user_data);

  /* Runs exactly once, also after cancelling. @error is set if there was no whole response. The
   * request is then freed. */
  void (*done) (const GError *error, gpointer user_data);
} SbHttpHandlers;

SbHttpRequest *sb_http_request_start (const SbHttpOptions *options, const SbHttpHandlers *handlers,
                                      gpointer user_data);

/* No more of the response is handed on. */
void sb_http_request_cancel (SbHttpRequest *request);

/* A NULL @value adds nothing. */
void sb_http_add_header (GString *list, const char *name, const char *value);

/* All values of @name, with commas between them, or NULL. */
char *sb_http_get_header (SbJson headers, const char *name);
