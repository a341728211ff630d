/* SPDX-License-Identifier: MIT */

/* The stored session: a list of cookies, which runs at once share. Each run stores only what it has
 * changed, so that it cannot undo what another has stored meanwhile. */

#pragma once

#include "common/host.h"

/* @failure is NULL on success. */
typedef void (*SbStoredFunc) (const sunaba_error *failure);

/* @cookies are all that the browser has now; the first time, those that it was given. @func runs
 * once, maybe before this returns, and only then may this be called again. */
void sb_jar_update (SbJson cookies, SbStoredFunc func);
