/* SPDX-License-Identifier: MIT */

/* What a run did, as named lists: "hosts", "refusedHosts". */

#pragma once

#include <glib.h>

typedef struct SbReceipt SbReceipt;

SbReceipt *sb_receipt_new (void);
void sb_receipt_free (SbReceipt *receipt);

/* A list keeps each subject once, in the order of arrival. */
void sb_receipt_record (SbReceipt *receipt, const char *list, const char *subject);

/* Adds the lists to the object that is open in @out. */
void sb_receipt_write (const SbReceipt *receipt, GString *out);
