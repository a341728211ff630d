/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* A target may define these too. */
int LLVMFuzzerInitialize (int *argc, char ***argv);
size_t LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t max_size, unsigned int seed);

/* libFuzzer's own mutator. */
size_t LLVMFuzzerMutate (uint8_t *data, size_t size, size_t max_size);
