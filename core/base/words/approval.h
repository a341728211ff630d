/* SPDX-License-Identifier: MIT */

/* A request for approval in words. @request is the answer of approvals.describe, or a run's
 * "question" event: either {host}, or
 *
 *   name, permissions, source
 *   description      its own, if it has one
 *   taskId           the run that asks, or that was refused, if any
 *   trustedSource    the last source that the user approved, if any
 *   asks             some of "run", "secrets", "files", "secretFiles" and "accounts"
 *   file, secretOf   what it wanted to read, made safe to show, and whose secret that holds
 *   isStored         it wanted what an earlier run stored after reading the file
 *   hosts            for "files": those that would get private data
 *   account          for "files": the data is from that account, or those, and not from a file
 *   request          for "accounts": what it wanted to send, made safe to show
 *   requestAccount   the account or server that this was for, if that is known */

#pragma once

#include "base/json.h"

/* With nothing in it invisible. */
char *sb_approval_show_source (SbJson request);

/* The lines of the source that the user has not yet trusted, as a diff. */
char *sb_approval_compare (SbJson request);

/* What it wants, the source or how it has changed, the permissions, and what approving allows. */
char *sb_approval_describe (SbJson request);
