/* SPDX-License-Identifier: MIT */

/* What a result has lost, for the call's message. */

#pragma once

#include "common/picture/picture.h"

/* Call this on the main input once it is known whether its frames are wanted. */
void sb_remark_on_input (SbPicture *picture, const SbFormat *format, SbJson options);

/* The same for an @input that is drawn on @picture. */
void sb_remark_on_other_input (SbPicture *picture, const SbPicture *input);
