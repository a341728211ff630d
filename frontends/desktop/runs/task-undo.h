/* SPDX-License-Identifier: MIT */

/* Undo and redo, with a preview. */

#pragma once

#include "desktop/widgets.h"

/* Shows what undoing the task @id would do, and does it if the user agrees. With @is_redo, that
 * task is the undo of the one that the user has in mind. */
void sb_offer_undo (GtkWidget *owner, const char *id, gboolean is_redo);
