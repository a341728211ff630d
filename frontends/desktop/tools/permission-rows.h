/* SPDX-License-Identifier: MIT */

#pragma once

#include "desktop/widgets.h"

/* Adds rows to a boxed list: the permissions and the packages of a tool or an approval. */
void sb_list_add_permissions (GtkWidget *list, SbJson described);
