/* SPDX-License-Identifier: MIT */

/* AdwAlertDialog where libadwaita has it. There, the older AdwMessageDialog causes warnings. */

#pragma once

#include <adwaita.h>

#if ADW_CHECK_VERSION(1, 5, 0)
typedef AdwAlertDialog SbAlert;
#define SB_TYPE_ALERT ADW_TYPE_ALERT_DIALOG
#define sb_alert_add_response adw_alert_dialog_add_response
#define sb_alert_set_response_appearance adw_alert_dialog_set_response_appearance
#define sb_alert_get_body adw_alert_dialog_get_body
#else
typedef AdwMessageDialog SbAlert;
#define SB_TYPE_ALERT ADW_TYPE_MESSAGE_DIALOG
#define sb_alert_add_response adw_message_dialog_add_response
#define sb_alert_set_response_appearance adw_message_dialog_set_response_appearance
#define sb_alert_get_body adw_message_dialog_get_body
#endif

static inline void
sb_alert_present (SbAlert *alert, GtkWindow *parent)
{
#if ADW_CHECK_VERSION(1, 5, 0)
  adw_dialog_present (ADW_DIALOG (alert), GTK_WIDGET (parent));
#else
  gtk_window_set_transient_for (GTK_WINDOW (alert), parent);
  gtk_window_present (GTK_WINDOW (alert));
#endif
}
