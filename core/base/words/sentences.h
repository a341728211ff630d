/* SPDX-License-Identifier: MIT */

/* The tables that errors.c chooses from. Each ends with NULLs. */

#pragma once

#include <glib/gi18n.h>

typedef struct
{
  const char *key;
  const char *text; /* not yet translated; a "%s" stands for the subject */
} SbSentence;

/* By the reason of an error or a notice. */
extern const SbSentence sb_reason_sentences[];

/* By an error's code, where it has no reason. */
extern const SbSentence sb_code_sentences[];

/* By a failed run's code, where that means more than it does for a call. */
extern const SbSentence sb_run_sentences[];

/* By the part that doctor.check has tried. */
extern const SbSentence sb_finding_sentences[];
