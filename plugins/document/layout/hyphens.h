/* SPDX-License-Identifier: MIT */

/* A hyphen at a line's end may be the author's, as in "well-known", or the layout's. */

#pragma once

#include "document/model/tree.h"

/* Marks it as the layout's where the document has the same word whole somewhere else. */
void sb_hyphens_resolve (SbDocument *document);
