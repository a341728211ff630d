/* SPDX-License-Identifier: MIT */

#pragma once

/* Shows a StatusNotifierItem wherever and whenever there is a tray for it. While there is,
 * closing the window leaves the app running. */
void sb_tray_start (void);
