/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/text.h"

SbDocumentMethod sb_method_search;
