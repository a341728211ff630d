/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/words/errors.h"
