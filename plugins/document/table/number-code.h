/* SPDX-License-Identifier: MIT */

/* A format code taken apart, between number-code.c and number-format.c. */

#pragma once

#include "document/table/number-format.h"

/* For positive numbers, negative ones, and zero. A fourth is for text. */
#define SB_MAX_SECTIONS 3

typedef enum
{
  SB_TOKEN_LITERAL,
  SB_TOKEN_DIGIT, /* "0", "#" or "?" */
  SB_TOKEN_POINT,
  SB_TOKEN_EXPONENT, /* such as "E+" */
  SB_TOKEN_SLASH,    /* of a fraction, with its denominator if that is fixed */
  SB_TOKEN_GENERAL,
} SbTokenKind;

/* The part of a number that a digit is in. */
typedef enum
{
  SB_ZONE_WHOLE,
  SB_ZONE_DECIMALS,
  SB_ZONE_EXPONENT,
  SB_ZONE_NUMERATOR,
  SB_ZONE_DENOMINATOR,
  SB_ZONE_COUNT,
} SbZone;

typedef struct
{
  SbTokenKind kind;
  SbZone zone;
  char *text;
} SbToken;

typedef struct
{
  GArray *tokens;
  int n_digits[SB_ZONE_COUNT];
  int shift;       /* the power of ten that it multiplies by: 2 for per cent, -3 for thousands */
  int denominator; /* if it is fixed */
  gboolean is_grouped;
  gboolean is_general;
  gboolean is_for_text;

  /* Its condition, as in [>=1000]. With none of the three, it has none. */
  gboolean takes_less, takes_equal, takes_greater;
  double bound;
} SbSection;

struct SbNumberFormat
{
  SbSection sections[SB_MAX_SECTIONS];
  guint n_sections;
};
