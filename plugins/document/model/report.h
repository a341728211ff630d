/* SPDX-License-Identifier: MIT */

/* What the caller must be told about a reading: `data.omitted` and `message`. */

#pragma once

#include <glib.h>

typedef struct SbReport SbReport;

SbReport *sb_report_new (void);
void sb_report_free (SbReport *report);

/* Counts one piece of content that the result lacks. @what is its kind in the singular, such as
 * "embedded object". @page is 0 for a format that has none. */
void sb_report_omit (SbReport *report, guint page, const char *what);

/* Adds a sentence to the message. */
void sb_report_remark (SbReport *report, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Adds all of @other, as if it were on @page. */
void sb_report_merge (SbReport *report, const SbReport *other, guint page);

/* Returns: (nullable): the message. */
char *sb_report_describe (const SbReport *report);

/* Adds "omitted" and "message" to an open object. */
void sb_report_write (const SbReport *report, GString *out);
