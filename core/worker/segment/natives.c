/* SPDX-License-Identifier: MIT */

/* Text boundaries, from the system's ICU. The copy inside SpiderMonkey has no
 * break data, and exports no symbol that could clash with this one's. */

#include "worker/natives.h"

#include <unicode/ubrk.h>

/* Keep in step with segmenter.js. */
enum
{
  ENDS_SEGMENT = 1,
  ENDS_WORD = 2,
};

/* The iterator's cache of boundaries. Its rules stay in the library's data. */
#define BREAKER_BYTES 2048

static SbValue
icu_error (UErrorCode status)
{
  return sb_value_error (g_strdup_printf ("ICU cannot segment text: %s", u_errorName (status)));
}

static void
close_breaker (gpointer breaker)
{
  ubrk_close (breaker);
}

/* openBreaker(UBreakIteratorType, locale) → handle */
static SbValue
open_breaker (const SbValue *args)
{
  UErrorCode status = U_ZERO_ERROR;
  UBreakIterator *breaker = ubrk_open ((int) args[0].number, args[1].data, NULL, 0, &status);

  if (U_FAILURE (status))
    return icu_error (status);

  return sb_value_handle (breaker, close_breaker, BREAKER_BYTES);
}

/* markBoundaries(handle, utf16, marks) sets marks[i] where a segment ends
 * before code unit i. */
static SbValue
mark_boundaries (const SbValue *args)
{
  UBreakIterator *breaker = args[0].handle;
  gsize n_units = args[1].length / sizeof (UChar);
  guint8 *marks = (guint8 *) args[2].data;
  UErrorCode status = U_ZERO_ERROR;

  g_assert (n_units < args[2].length && n_units <= G_MAXINT32);

  /* The iterator only borrows the text, and is not used again without a new one. */
  ubrk_setText (breaker, (const UChar *) args[1].data, (int32_t) n_units, &status);
  if (U_FAILURE (status))
    return icu_error (status);

  for (int32_t end; (end = ubrk_next (breaker)) != UBRK_DONE;)
    marks[end] = ubrk_getRuleStatus (breaker) >= UBRK_WORD_NONE_LIMIT ? ENDS_WORD : ENDS_SEGMENT;

  return (SbValue){ SB_VALUE_UNDEFINED };
}

const SbNative sb_segment_natives[] = {
  { "openBreaker", "ns", open_breaker },
  { "markBoundaries", "hbb", mark_boundaries },
  { NULL, NULL, NULL },
};
