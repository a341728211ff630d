/* SPDX-License-Identifier: MIT */

/* The app's one connection to the daemon. It has many calls open at once, and mends itself.
 *
 * Signals:
 *   changed::TOPIC  as the daemon tells, and for every topic on connecting
 *   task (json)     a run's new state
 *   status          the connection was made or lost */

#pragma once

#include <gtk/gtk.h>

#include "base/error.h"
#include "base/json-writer.h"

G_DECLARE_FINAL_TYPE (SbLink, sb_link, SB, LINK, GObject)

/* Returns: (transfer none): the link, which starts to connect when it is first asked for. */
SbLink *sb_link_get (void);

/* Why there is no connection, or NULL. */
const GError *sb_link_get_problem (void);
void sb_link_reconnect (void);

typedef void (*SbResultFunc) (gpointer owner, SbJson result);

/* Each may be NULL. Without on_error, an error is shown in a dialog. */
typedef struct
{
  SbResultFunc on_result;
  void (*on_error) (gpointer owner, const GError *error);
  void (*on_event) (gpointer owner, const char *name, SbJson event);
} SbHandlers;

/* Takes @params, which may be NULL. Once the object @owner has gone, no handler runs.
 * Returns an id for sb_call_withdraw(). */
guint sb_call_full (gpointer owner, const char *method, char *params, SbHandlers handlers);

/* The same, and takes @fd, which goes with the call. */
guint sb_call_with_fd (gpointer owner, const char *method, char *params, int fd,
                       SbHandlers handlers);
void sb_call (gpointer owner, const char *method, char *params, SbResultFunc on_result);
void sb_call_withdraw (guint id);
