/* SPDX-License-Identifier: MIT */

/* Edits an XLSX in place. */

#pragma once

#include "document/read.h"

SbDocumentMethod sb_method_edit_workbook;
