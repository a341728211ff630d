/* SPDX-License-Identifier: MIT */

#include "desktop/schedules/timing-rows.h"

#include "common/trigger-words.h"
#include "desktop/forms/field.h"
#include "desktop/forms/typed.h"

/* In minutes: all that divide an hour, or in whole hours a day. */
static const guint intervals[] = { 1,  2,  3,  4,   5,   6,   10,  12,  15,
                                   20, 30, 60, 120, 180, 240, 360, 480, 720 };

static SbTiming
get_interval (guint index)
{
  return intervals[index] < 60 ? (SbTiming){ SB_TIMING_MINUTES, .step = intervals[index] }
                               : (SbTiming){ SB_TIMING_HOURS, .step = intervals[index] / 60 };
}

static const char *
read_interval (SbTimingRows *self, SbTiming *timing, gpointer *wrong)
{
  g_autofree char *number = sb_read_number (gtk_editable_get_text (self->minute));
  guint64 minute = 0;

  *timing = get_interval (adw_combo_row_get_selected (self->interval));
  *wrong = self->minute;
  if (timing->kind == SB_TIMING_HOURS &&
      (number == NULL || !g_ascii_string_to_unsigned (number, 10, 0, 59, &minute, NULL)))
    return _ ("Enter a minute from 0 to 59.");

  timing->minute = (guint) minute;
  return NULL;
}

const char *
sb_timing_rows_read (SbTimingRows *self, SbRepeat repeat, SbTiming *timing, gpointer *wrong)
{
  if (repeat == SB_REPEAT_INTERVAL)
    return read_interval (self, timing, wrong);

  *timing = (SbTiming){ repeat == SB_REPEAT_DAYS ? SB_TIMING_DAYS : SB_TIMING_MONTHLY,
                        .day = adw_combo_row_get_selected (self->day) + 1 };
  for (guint day = 0; day < G_N_ELEMENTS (self->toggles); day++)
    timing->weekdays |= (guint) gtk_toggle_button_get_active (self->toggles[day]) << day;

  *wrong = self->weekdays_row;
  if (timing->kind == SB_TIMING_DAYS && timing->weekdays == 0)
    return _ ("Choose at least one day.");

  *wrong = self->time;
  if (!sb_read_clock (gtk_editable_get_text (self->time), &timing->hour, &timing->minute))
    return _ ("Enter a time, such as 7:30 or 18:00.");
  return NULL;
}

SbRepeat
sb_timing_rows_set (SbTimingRows *self, const SbTiming *timing)
{
  g_autofree char *time = g_strdup_printf ("%u:%02u", timing->hour, timing->minute);
  g_autofree char *minute = g_strdup_printf ("%u", timing->minute);

  gtk_editable_set_text (timing->step != 0 ? self->minute : self->time,
                         timing->step != 0 ? minute : time);
  if (timing->kind == SB_TIMING_MONTHLY)
    adw_combo_row_set_selected (self->day, timing->day - 1);
  for (guint day = 0; timing->kind == SB_TIMING_DAYS && day < G_N_ELEMENTS (self->toggles); day++)
    gtk_toggle_button_set_active (self->toggles[day], (timing->weekdays >> day & 1) != 0);
  for (guint i = 0; i < G_N_ELEMENTS (intervals); i++)
    if (get_interval (i).kind == timing->kind && get_interval (i).step == timing->step)
      adw_combo_row_set_selected (self->interval, i);

  return timing->step != 0                ? SB_REPEAT_INTERVAL
         : timing->kind == SB_TIMING_DAYS ? SB_REPEAT_DAYS
                                          : SB_REPEAT_MONTHLY;
}

void
sb_timing_rows_show_for (SbTimingRows *self, SbRepeat repeat)
{
  gboolean is_hourly =
      get_interval (adw_combo_row_get_selected (self->interval)).kind == SB_TIMING_HOURS;

  gtk_widget_set_visible (self->weekdays_row, repeat == SB_REPEAT_DAYS);
  gtk_widget_set_visible (GTK_WIDGET (self->day), repeat == SB_REPEAT_MONTHLY);
  gtk_widget_set_visible (GTK_WIDGET (self->time),
                          repeat == SB_REPEAT_DAYS || repeat == SB_REPEAT_MONTHLY);
  gtk_widget_set_visible (GTK_WIDGET (self->interval), repeat == SB_REPEAT_INTERVAL);
  gtk_widget_set_visible (GTK_WIDGET (self->minute), repeat == SB_REPEAT_INTERVAL && is_hourly);
}

void
sb_timing_rows_connect (SbTimingRows *self, GCallback on_changed, gpointer owner)
{
  g_signal_connect_object (self->day, "notify::selected", on_changed, owner, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->interval, "notify::selected", on_changed, owner,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->time, "changed", on_changed, owner, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->minute, "changed", on_changed, owner, G_CONNECT_SWAPPED);
  for (gsize i = 0; i < G_N_ELEMENTS (self->toggles); i++)
    g_signal_connect_object (self->toggles[i], "toggled", on_changed, owner, G_CONNECT_SWAPPED);
}

static void
add_weekday (SbTimingRows *self, guint day)
{
  GtkWidget *toggle = gtk_toggle_button_new_with_label (sb_word_weekday_briefly (day));

  gtk_accessible_reset_relation (GTK_ACCESSIBLE (toggle), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  gtk_accessible_update_property (GTK_ACCESSIBLE (toggle), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  sb_word_weekday (day), -1);
  gtk_box_append (GTK_BOX (self->weekdays), toggle);
  self->toggles[day] = GTK_TOGGLE_BUTTON (toggle);
}

static GtkStringList *
get_choices (AdwComboRow *row)
{
  return GTK_STRING_LIST (adw_combo_row_get_model (row));
}

void
sb_timing_rows_fill (SbTimingRows *self)
{
  for (guint day = 1; day <= G_N_ELEMENTS (self->toggles); day++)
    add_weekday (self, day % 7);
  for (guint day = 1; day <= 31; day++)
    gtk_string_list_take (get_choices (self->day), g_strdup_printf ("%u", day));
  for (guint i = 0; i < G_N_ELEMENTS (intervals); i++)
    {
      SbTiming timing = get_interval (i);

      gtk_string_list_take (get_choices (self->interval), sb_word_timing (&timing));
    }

  sb_timing_rows_set (self, &(SbTiming){ SB_TIMING_HOURS, .step = 1 });
  sb_timing_rows_set (self, &(SbTiming){ SB_TIMING_DAYS, .hour = 9, .weekdays = SB_EVERY_DAY });
  sb_row_submit_on_enter (GTK_WIDGET (self->time));
  sb_row_submit_on_enter (GTK_WIDGET (self->minute));
}
