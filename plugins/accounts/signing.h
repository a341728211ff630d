/* SPDX-License-Identifier: MIT */

/* accounts.sign */

#pragma once

#include "common/host.h"

void sb_sign (sunaba_call *call, SbJson params);

/* Tries again to store each refresh that could not be. */
void sb_signing_store_all (void);

void sb_signing_shut_down (void);
