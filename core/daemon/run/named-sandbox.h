/* SPDX-License-Identifier: MIT */

/* The sessions that live on under a sandboxId. */

#pragma once

#include "base/mask.h"
#include "daemon/run/flow.h"
#include "daemon/run/session.h"

typedef struct SbNamedSandbox SbNamedSandbox;

/* Finds or makes @caller's sandbox @id, and keeps it in @all until the matching release. */
SbNamedSandbox *sb_named_sandbox_claim (GHashTable *all, SbCaller *caller, const char *id,
                                        GError **error);
void sb_named_sandbox_release (SbNamedSandbox *sandbox);

const char *sb_named_sandbox_get_id (SbNamedSandbox *sandbox);

/* Differs from that of every other sandbox. */
const char *sb_named_sandbox_get_key (SbNamedSandbox *sandbox);

/* Returns: (transfer full) (nullable): the living session, for one script. */
SbSession *sb_named_sandbox_take_session (SbNamedSandbox *sandbox);

/* Takes the session back. It is kept if it is alive and has been given its permissions. */
void sb_named_sandbox_return_session (SbNamedSandbox *sandbox, SbSession *session);

/* The first script sets the permissions and the memory limit; a later one that asks for more is
 * refused. But where a browser holds a page, which would be lost, it may add hosts.
 * Returns: (transfer full): the grant to run under. */
SbGrant *sb_named_sandbox_admit (SbNamedSandbox *sandbox, SbPlugins *plugins,
                                 const SbMetadata *metadata, GError **error);

/* Call once a script is allowed to start under @grant, which has its terms. Fails if its accounts
 * lead to other hosts than they first did: those must not get what earlier scripts left in a
 * global. */
gboolean sb_named_sandbox_keep_grant (SbNamedSandbox *sandbox, SbGrant *grant, GError **error);

/* Returns: (transfer none): what its scripts have seen. It needs one that has been admitted. */
SbFlow *sb_named_sandbox_get_flow (SbNamedSandbox *sandbox);

/* Puts the sandbox's memory limit into @limits, once it has one. */
void sb_named_sandbox_apply_limits (SbNamedSandbox *sandbox, SbLimits *limits);

/* A secret answer or a credential may stay in a global, so the masks of its later scripts hide it
 * too. */
void sb_named_sandbox_keep_code (SbNamedSandbox *sandbox, SbJson code);
void sb_named_sandbox_keep_secrets (SbNamedSandbox *sandbox, SbJson secrets);
void sb_named_sandbox_fill_mask (SbNamedSandbox *sandbox, SbMask *mask);
