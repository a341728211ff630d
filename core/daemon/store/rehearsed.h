/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/sqlite-store.h"

/* What a rehearsal stores for its tool, and for those that it calls. Only those runs see it, until
 * it is applied. */

/* Beside SB_SPACE_SECRETS, whose values are sealed. */
#define SB_SPACE_STATE "state"
#define SB_SPACE_PRIVATE "private" /* a row for sb_private_state_note(): origin and file */
#define SB_SPACE_DIGEST "digest"   /* that of the source which stored the rest */

/* The keys and values of the tool ?1 as the task ?2 sees them. That is NULL for any other run. */
#define SB_REHEARSED_IN(space)                                                                     \
  " FROM rehearsed_values WHERE task = ?2 AND tool = ?1 AND space = '" space "'"
#define SB_STATE_AS_SEEN                                                                           \
  "(SELECT key, value FROM state WHERE tool = ?1 AND key NOT IN (SELECT key" SB_REHEARSED_IN (     \
      SB_SPACE_STATE) ")"                                                                          \
                      " UNION ALL SELECT key, value" SB_REHEARSED_IN (                             \
                          SB_SPACE_STATE) " AND value IS NOT NULL)"
#define SB_SEALED_AS_SEEN                                                                          \
  "(SELECT space, key, is_secret, value FROM sealed WHERE tool = ?1"                               \
  " AND (space, key) NOT IN (SELECT space, key" SB_REHEARSED_IN (                                  \
      "secrets") ")"                                                                               \
                 " UNION ALL SELECT space, key, 1, value" SB_REHEARSED_IN (                        \
                     "secrets") " AND value IS NOT NULL)"

/* A NULL @value removes the key. */
gboolean sb_rehearsed_set (SbStore *store, const char *task_id, const char *tool, const char *space,
                           const char *key, const char *value, GError **error);

/* Call before @tool stores anything. That is applied only while it has the source of @digest. */
gboolean sb_rehearsed_note_source (SbStore *store, const char *task_id, const char *tool,
                                   const char *digest, GError **error);

/* The tools for which it has stored something. */
GStrv sb_rehearsed_list_tools (SbStore *store, const char *task_id, GError **error);

/* With a NULL @tool, of all of them. */
gboolean sb_rehearsed_count (SbStore *store, const char *task_id, const char *tool,
                             const char *space, gint64 *count, GError **error);

/* Fails if what it would replace has changed, or if @digest is no longer the tool's. */
gboolean sb_rehearsed_check (SbStore *store, const char *task_id, const char *tool,
                             const char *digest, GError **error);

/* Call in a transaction. */
gboolean sb_rehearsed_apply (SbStore *store, const char *task_id, const char *tool, gint64 version,
                             GError **error);

#define SB_ORIGIN_ACCOUNT "account:"

/* Notes that what @tool stores may hold private data. @origin is empty for something of @file, a
 * tool's name for that tool's secret in @file, or SB_ORIGIN_ACCOUNT and the name of the account
 * that gave it. See run/run-privacy.c. */
gboolean sb_private_state_note (SbStore *store, const char *tool, gint64 version,
                                const char *origin, const char *file, GError **error);
