/* SPDX-License-Identifier: MIT */

/* Reads server-sent events, or lines of JSON, from bytes that may be split anywhere. */

#pragma once

#include <glib.h>

typedef struct
{
  GString *input; /* append to this */
  gboolean is_by_line;
  gsize scanned;
  gsize line_start;
  gboolean is_after_cr;
  GString *data;
  gboolean is_error; /* an event has been marked as one */
  char *last_id;     /* from which a broken stream can be resumed, or NULL */
  guint retry_ms;    /* how long the server wants a client to wait before that */
} SbEvents;

#define SB_EVENTS_INIT                                                                             \
  {                                                                                                \
    g_string_new (NULL), .data = g_string_new (NULL)                                               \
  }

void sb_events_clear (SbEvents *events);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SbEvents, sb_events_clear)

/* Returns: (transfer full): the data of the next whole event, or NULL. */
GString *sb_events_next (SbEvents *events);
