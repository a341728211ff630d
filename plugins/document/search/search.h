/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/read.h"

SbDocumentMethod sb_method_search;
