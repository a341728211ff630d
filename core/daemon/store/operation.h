/* SPDX-License-Identifier: MIT */

/* A task that runs no tool, such as an undo or an uninstall. It is in the history so that it can
 * be undone. */

#pragma once

#include "daemon/store/history.h"

typedef struct SbOperation SbOperation;

/* Its receipt tells what it is by having @subject under @kind, as in {"undoOf": ID}. */
SbOperation *sb_operation_begin (SbHistory *history, SbCall *call, const char *kind,
                                 const char *subject, GError **error);

const char *sb_operation_get_id (SbOperation *operation);

/* For the lists of files. */
SbReceipt *sb_operation_get_receipt (SbOperation *operation);

/* Stores @value, an object, as the result, or @failure if that is not NULL. Frees @operation. */
void sb_operation_end (SbOperation *operation, SbJson value, const GError *failure);
