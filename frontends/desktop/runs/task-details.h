/* SPDX-License-Identifier: MIT */

/* The parts of a run's page that come from its receipt. Each adds rows to a boxed list. */

#pragma once

#include "desktop/widgets.h"

/* The sites, accounts and servers that it reached, and the files that it read. */
void sb_list_add_reach (GtkWidget *list, SbJson receipt);

/* What a programmer wants to know of @task. */
void sb_list_add_technical (GtkWidget *list, SbJson task);

/* One row with the first of @paths, if it has any. */
void sb_list_add_paths (GtkWidget *list, const char *title, SbJson paths);

/* A row for each path that an undo leaves alone, with the reason. */
void sb_list_add_skipped (GtkWidget *list, SbJson skipped);
