/* SPDX-License-Identifier: MIT */

/* What a run did, as named lists: "hosts", "refusedHosts". */

#pragma once

#include "base/reason.h"

typedef struct SbReceipt SbReceipt;

SbReceipt *sb_receipt_new (void);
void sb_receipt_free (SbReceipt *receipt);

/* A list keeps each subject once, in the order of arrival. */
void sb_receipt_record (SbReceipt *receipt, const char *list, const char *subject);

/* Adds @text to "notices", and to the list for its @reason. */
void sb_receipt_note (SbReceipt *receipt, SbReason reason, const char *text);

/* "filesMoved" is a list of {from, to}. */
void sb_receipt_record_move (SbReceipt *receipt, const char *from, const char *to);

/* "accounts" is a list of {name, reads, writes}. Only those that have been added are counted. */
void sb_receipt_add_account (SbReceipt *receipt, const char *account);
void sb_receipt_count_use (SbReceipt *receipt, const char *account, gboolean is_write);

/* "calls" is a list of {name, count, failures}. */
void sb_receipt_count_call (SbReceipt *receipt, const char *tool);
void sb_receipt_count_failure (SbReceipt *receipt, const char *tool);

/* Adds what a called tool reached. @other is its written receipt. */
void sb_receipt_absorb (SbReceipt *receipt, SbJson other);

/* Adds the lists to the object that is open in @out. */
void sb_receipt_write (const SbReceipt *receipt, GString *out);
