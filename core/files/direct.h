/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/side.h"

/* The side that changes the files themselves, each change after the journal has it. */
extern const SbSideOps sb_direct_ops;
