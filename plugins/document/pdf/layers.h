/* SPDX-License-Identifier: MIT */

/* The text layers of a PDF's pages, read on several cores. */

#pragma once

#include <poppler.h>

/* A string for each of @numbers, which is empty for a page that is lost. */
GStrv sb_layers_read (PopplerDocument *document, GArray *numbers);
