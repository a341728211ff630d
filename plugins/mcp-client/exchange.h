/* SPDX-License-Identifier: MIT */

/* One HTTP request to a server. Its response is JSON, or a stream of events that each hold some. */

#pragma once

#include "common/events.h"
#include "common/http-request.h"

typedef struct SbExchange SbExchange;

typedef struct
{
  void (*head) (SbJson headers, gpointer user_data);
  void (*message) (SbJson message, gpointer user_data);

  /* Runs exactly once, also after cancelling. The exchange is then freed. */
  void (*done) (const SbExchange *exchange, const GError *error, gpointer user_data);
} SbExchangeHandlers;

struct SbExchange
{
  guint status;
  char *challenge;
  gboolean is_stream;
  SbEvents events; /* of a stream */
  GString *body;   /* of any other response. It is handed on only if the status is a success */

  SbHttpRequest *request;
  GError *problem; /* for which it was cancelled */
  const SbExchangeHandlers *handlers;
  gpointer user_data;
};

SbExchange *sb_exchange_start (const SbHttpOptions *options, const SbExchangeHandlers *handlers,
                               gpointer user_data);
void sb_exchange_cancel (SbExchange *exchange);
