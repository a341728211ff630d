/* SPDX-License-Identifier: MIT */

/* Chromium's home folder, where it finds the authorities that the user trusts. */

#pragma once

#include "common/host.h"

#define SB_BROWSER_HOME "/tmp/home"

/* @certificates are DER in base64. */
gboolean sb_home_prepare (GStrv certificates, GError **error);
