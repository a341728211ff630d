/* SPDX-License-Identifier: MIT */

/* Requests to one provider: its key, redirects, retries, and errors in words. */

#pragma once

#include "model/exchange.h"

#define SB_URI_FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE)

typedef struct SbProvider SbProvider;

typedef struct
{
  SbJob *job;
  const SbProvider *provider;
  const char *model;
  char *key;
  GUri *base;
  char *host; /* for messages */
  gint64 start_us;
} SbClient;

/* By the options "model", "apiKey" and "baseUrl". Clear @client also after a failure. */
gboolean sb_client_init (SbClient *client, SbJob *job, const SbProvider *provider, GError **error);
void sb_client_clear (SbClient *client);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SbClient, sb_client_clear)

typedef struct
{
  const char *path; /* after the base URL, or a whole URL */
  GPtrArray *body;  /* of GBytes; NULL for a GET */
  const char *type;

  /* A server that fails may have begun the work, so only a 429 is retried. */
  gboolean starts_job;
} SbRequest;

/* Returns an exchange whose status is 2xx. The key goes to the base URL's origin alone. */
SbExchange *sb_client_send (SbClient *client, const SbRequest *request, GError **error);

/* Closes the object @body and takes it, as a request's body. */
GPtrArray *sb_body_new (GString *body);

/* Returns a JSON object that is no error. */
char *sb_client_read_json (SbClient *client, SbExchange *exchange, GError **error);
char *sb_client_call (SbClient *client, const SbRequest *request, GError **error);

/* Takes the open object @body. */
char *sb_client_post (SbClient *client, const char *path, GString *body, gboolean starts_job,
                      GError **error);

GBytes *sb_client_download (SbClient *client, const char *url, GError **error);

/* The base URL without the provider's version, with a final slash. NULL for the provider's own
 * host, and for a path or a query that the provider's API does not have. */
char *sb_client_get_root (SbClient *client);

/* For a short text at the base URL's origin that may not be there: one GET, with no redirects.
 * Returns "" if it is not there, and NULL if the server could not tell. */
char *sb_client_peek (SbClient *client, const char *url);

/* Reports the call's seconds so far as its progress. */
void sb_client_sleep (SbClient *client, double seconds);

void sb_headers_add (GString *headers, const char *name, const char *value);
void sb_headers_add_bearer (GString *headers, const char *key);
