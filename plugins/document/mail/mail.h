/* SPDX-License-Identifier: MIT */

/* Mail, and web pages that are saved in its format. */

#pragma once

#include "document/read.h"

SbReader sb_mail_read;
SbDescriber sb_mail_describe;

/* Makes @source the file of that mail which the option `attachment` names. */
gboolean sb_mail_open_attachment (SbSource *source, GError **error);
