/* SPDX-License-Identifier: MIT */

/* The daemon's database. */

#pragma once

#include "base/sqlite-store.h"

SbStore *sb_store_open (const char *path, GError **error);
