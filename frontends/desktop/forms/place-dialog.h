/* SPDX-License-Identifier: MIT */

/* Choosing a file or a folder among those that tools can see. */

#pragma once

#include "desktop/widgets.h"

/* @path is as tools see it, such as /Downloads/a.pdf. */
typedef void (*SbPlaceFunc) (gpointer owner, const char *path);

/* Runs @on_chosen unless the user cancels, or the widget @owner has gone by then. */
void sb_choose_place (gpointer owner, gboolean takes_files, SbPlaceFunc on_chosen);
