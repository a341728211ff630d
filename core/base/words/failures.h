/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/json.h"

/* The failedCalls of @task's receipt, without one that the task's own error repeats. */
GStrv sb_list_failed_calls (SbJson task);
