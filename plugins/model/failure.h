/* SPDX-License-Identifier: MIT */

/* Puts what went wrong with a request into words. */

#pragma once

#include "model/client.h"

#define SB_MAY_HAVE_STARTED "It may have started and been charged, so it was not repeated."

typedef enum
{
  SB_ADVICE_NONE,
  SB_ADVICE_RETRY,
  SB_ADVICE_STOP,
} SbAdvice;

/* A response whose status is not 2xx. */
typedef struct
{
  int status;
  GString *body;
  SbAdvice advice;
  double wait_s; /* that the server asks for, or NAN */
} SbFailure;

void sb_failure_read (SbFailure *failure, SbExchange *exchange);
void sb_failure_clear (SbFailure *failure);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SbFailure, sb_failure_clear)

void sb_failure_explain (const SbFailure *failure, SbClient *client, guint n_attempts,
                         gboolean starts_job, GError **error);

/* For a 2xx body, or an event of one: fails unless it is a JSON object with no error in it. */
gboolean sb_reply_parse (SbClient *client, const GString *body, SbJson *json, GError **error);

/* These return FALSE. @what is as "The request failed"; a refusal by Sunaba is passed on as it is.
 */
gboolean sb_fail_connection (const char *what, const GError *problem, GError **error);
gboolean sb_fail_reported (SbClient *client, const GString *body, GError **error);
gboolean sb_fail_stopped (SbClient *client, const char *reason, GError **error);
gboolean sb_fail_refused (SbClient *client, const char *reason, GError **error);
gboolean sb_fail_lacking (SbClient *client, const char *what, GError **error);

/* Makes the call a failure that still gives the tool its data and files. */
void sb_job_fail_partly (SbJob *job, const GError *error);
