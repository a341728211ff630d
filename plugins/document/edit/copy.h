/* SPDX-License-Identifier: MIT */

/* A ZIP that libzip reads from an input and writes, with its changes, to an output. libzip copies
 * the entries that have not changed without unpacking them. */

#pragma once

#include <zip.h>

#include "common/capability.h"

/* @original must outlive it. zip_close() writes nothing if nothing has changed. */
zip_t *sb_copy_open (GBytes *original, sunaba_output *output);
