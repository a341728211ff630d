/* SPDX-License-Identifier: MIT */

/* Name trees and number trees, which are a PDF's sorted tables. */

#pragma once

#include "document/pdf/objects.h"

typedef struct
{
  qpdf_oh key, value;
} SbPdfEntry;

/* Returns: (element-type SbPdfEntry). @kind is "/Names" or "/Nums". */
GArray *sb_pdf_read_tree (qpdf_data q, qpdf_oh tree, const char *kind);

/* The same for one of the catalog's name trees, such as "/Dests". */
GArray *sb_pdf_read_names (qpdf_data q, const char *key);

/* A name tree in the making. */
GTree *sb_pdf_names_new (void);

/* FALSE if the string @name, which is of @q, is taken. */
gboolean sb_pdf_names_add (GTree *names, qpdf_data q, qpdf_oh name, qpdf_oh value);
qpdf_oh sb_pdf_names_to_tree (GTree *names, qpdf_data q);
