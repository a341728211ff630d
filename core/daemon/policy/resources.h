/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/json.h"

/* A file of resources.xml, which is compiled in and never freed. */
SbJson sb_resource_json (const char *name);
