/* SPDX-License-Identifier: MIT */

/* The approvals that are in force, and taking them back. */

#pragma once

#include "daemon/trust/approval.h"

/* Adds two arrays to an open object. Each leaves out what allows nothing at present.
 *
 *   approvals   {name, isScript, since, editsUntil?, editsEnded?, runs, hasSecrets, sendsAnywhere,
 *               accounts, servers, secretsOf, hosts, source?} for all the sources of a subject
 *               together. Its hosts are those of the second array that it can reach. Only
 *               the script @source_of has its source
 *   hosts       {name, since?} for each of approval.file-hosts that no other covers */
gboolean sb_standing_write (SbTrust *trust, const char *source_of, GString *out, GError **error);

gboolean sb_standing_has (SbTrust *trust, const char *name, gboolean *has, GError **error);

/* Takes back all that any source of @name was approved for. For a script, that ends the time in
 * which others with one of its accounts are covered, and adds those accounts to @shared.
 * Adds "hosts" to @out: those that it can reach, and that stay approved for every tool. */
gboolean sb_standing_revoke (SbTrust *trust, const char *name, GPtrArray *shared, GString *out,
                             GError **error);

/* Takes @pattern, and those that it covers, out of approval.file-hosts. */
gboolean sb_standing_revoke_host (SbTrust *trust, const char *pattern, GError **error);

/* Has the last timed approval of @name cover edits for @for_ms from now. */
gboolean sb_standing_renew (SbTrust *trust, const char *name, gint64 for_ms, GError **error);
