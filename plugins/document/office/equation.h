/* SPDX-License-Identifier: MIT */

/* Equations as one line of text, such as x=(−b±√(b^2−4ac))/(2a). */

#pragma once

#include "document/office/node.h"

/* From Office's <m:oMath>, and from MathML's <math>. */
char *sb_equation_from_omml (const SbNode *math);
char *sb_equation_from_mathml (const SbNode *math);
