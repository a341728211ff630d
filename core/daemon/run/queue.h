/* SPDX-License-Identifier: MIT */

/* Decides when work that needs a sandbox may start.
 *
 * There are two lanes with the same number of places: one for work that a
 * client waits for, and one for the background. So long runs never keep a
 * short call waiting.
 *
 * A tool that calls another lends it its place, so a chain of calls always gets on. Further calls
 * of its own take places that nobody else wants. */

#pragma once

#include "state/config.h"

typedef struct SbQueue SbQueue;

typedef struct SbTicket SbTicket;

/* Lives in its owner, who fills in the first part. */
struct SbTicket
{
  void (*start) (gpointer user_data);
  gpointer user_data;
  gboolean background;
  guint memory_mb;
  gsize argument_bytes;
  SbTicket *caller; /* or NULL. It has started, and leaves only after this one. Its lane counts */

  /* At most group_limit of a group run at once, apart from a ticket's own callers. */
  const char *group;
  guint group_limit;
  gboolean in_order; /* within its group, whatever the lanes */

  /* Or NULL. Those with the same run one at a time, in the same way. */
  const char *login;

  gboolean is_aside;
  guint n_calls; /* those that are in the queue, and those of them that have started */
  guint n_started_calls;
  GQueue *list;
  GList link;
};

/* Borrows @config, which gives the number of places. */
SbQueue *sb_queue_new (SbConfig *config);
void sb_queue_free (SbQueue *queue);

/* Fails with SB_ERROR_BUSY when too much is waiting. */
gboolean sb_queue_check_room (SbQueue *queue, gsize argument_bytes, GError **error);

/* For a @ticket with a caller, before it enters. Fails with SB_ERROR_BUSY if it could never start,
 * since its turn is held by runs that wait for its callers. */
gboolean sb_queue_check_call (SbQueue *queue, const SbTicket *ticket, GError **error);

/* start() runs from the main loop. */
void sb_queue_enter (SbQueue *queue, SbTicket *ticket);

/* Does nothing for a ticket that is not in the queue. */
void sb_queue_leave (SbQueue *queue, SbTicket *ticket);

/* The same, but one that has started stays. */
void sb_queue_withdraw (SbQueue *queue, SbTicket *ticket);

void sb_queue_move_to_background (SbQueue *queue, SbTicket *ticket);

/* While a ticket that has started waits for a person, another may have its place. It keeps its
 * memory and its turn in its group. When it comes back, its lane may be over the limit for a while.
 */
void sb_queue_set_aside (SbQueue *queue, SbTicket *ticket, gboolean is_aside);

/* For a ticket that has started, and needs more memory than it said, or now has a login. If that
 * does not fit, returns FALSE: the ticket waits again, first in line. */
gboolean sb_queue_resize (SbQueue *queue, SbTicket *ticket, guint memory_mb);

/* Whether nothing runs or waits. */
gboolean sb_queue_is_empty (SbQueue *queue);
