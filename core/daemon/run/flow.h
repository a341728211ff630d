/* SPDX-License-Identifier: MIT */

/* Where private data has come in, and where it could go out, for a run and all that it calls.
 * Tools that call each other pass on whatever they like, so they count as one. run-privacy.c
 * decides; this only keeps the record. */

#pragma once

#include "daemon/trust/need.h"

/* A way out: the hosts of one run, or one tool of a server. */
typedef struct
{
  SbGrant *grant;
  GPtrArray *chain; /* the SbSubject of the run that has it, and those of its callers */
} SbOutlet;

typedef struct
{
  char *file;                 /* the first that it has seen; empty if that is not known; or NULL */
  gboolean has_cleared_files; /* the user lets each of its outlets get files */
  GPtrArray *origins;         /* the accounts and servers whose data it has seen */
  GPtrArray *outlets;
} SbFlow;

SbFlow *sb_flow_new (void);
SbFlow *sb_flow_ref (SbFlow *flow);
void sb_flow_unref (SbFlow *flow);

void sb_flow_note_file (SbFlow *flow, const char *file);
gboolean sb_flow_has_origin (SbFlow *flow, const char *account);
void sb_flow_add_origin (SbFlow *flow, const char *account);

/* Its chain is empty. */
SbOutlet *sb_outlet_new (SbGrant *grant);
void sb_outlet_free (SbOutlet *outlet);

gboolean sb_flow_has_outlet (SbFlow *flow, const SbOutlet *outlet);

/* Takes @outlet. */
void sb_flow_add_outlet (SbFlow *flow, SbOutlet *outlet);

/* For the next script of a sandboxId, which may find the data in a global. */
void sb_flow_close_outlets (SbFlow *flow);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbOutlet, sb_outlet_free)
