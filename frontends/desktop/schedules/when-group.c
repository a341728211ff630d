/* SPDX-License-Identifier: MIT */

#include "desktop/schedules/when-group.h"

#include "base/cron.h"
#include "base/words/errors.h"
#include "common/trigger-words.h"
#include "desktop/forms/field.h"
#include "desktop/forms/place-dialog.h"
#include "desktop/schedules/timing-rows.h"
#include "desktop/words.h"

struct _SbWhenGroup
{
  AdwPreferencesGroup parent_instance;
  AdwComboRow *repeat, *kind;
  GtkWidget *folder_row, *summary, *options;
  GtkEditable *cron, *zone;
  GtkSwitch *catch_up;
  SbTimingRows times;

  char *first_cron; /* these two are what the schedule had */
  char *first_pattern;
  char *folder;
  SbRepeat shown;
  gboolean tool_reads_files;
  GtkWidget *wrong; /* the row that has a problem */
  guint call;
  SbResultFunc on_valid; /* while it is checked */
};

G_DEFINE_FINAL_TYPE (SbWhenGroup, sb_when_group, ADW_TYPE_PREFERENCES_GROUP)

static void
refuse (SbWhenGroup *self, gpointer row, const char *problem)
{
  self->wrong = row;
  sb_row_mark (row, problem);
  sb_row_set_texts (self->summary, problem, NULL);
  gtk_widget_add_css_class (self->summary, "error");
}

/* Times that have not been changed keep the spelling that they had. */
static char *
write_timing (SbWhenGroup *self, const SbTiming *timing)
{
  g_autofree char *written = sb_timing_write (timing);
  SbTiming first;
  g_autofree char *as_before = self->first_cron != NULL && sb_timing_read (self->first_cron, &first)
                                   ? sb_timing_write (&first)
                                   : NULL;

  return g_strdup (g_strcmp0 (written, as_before) == 0 ? self->first_cron : written);
}

static char *
read_times (SbWhenGroup *self)
{
  SbTiming timing;
  gpointer row;
  const char *problem = sb_timing_rows_read (&self->times, self->shown, &timing, &row);

  if (problem == NULL)
    return write_timing (self, &timing);

  refuse (self, row, problem);
  return NULL;
}

static char *
read_cron (SbWhenGroup *self)
{
  const char *typed = gtk_editable_get_text (self->cron);
  SbCron cron;

  if (self->shown != SB_REPEAT_CRON)
    return read_times (self);
  if (sb_cron_parse (typed, &cron, NULL))
    return g_strdup (typed);

  refuse (self, self->cron,
          _ ("Enter five fields that name a time that exists, such as 30 7 * * mon-fri."));
  return NULL;
}

/* The kinds may be followed by the pattern that it started with. */
static const char *
get_pattern (SbWhenGroup *self)
{
  const SbFileKind *kind = &sb_file_kinds[adw_combo_row_get_selected (self->kind)];

  return kind->name != NULL ? kind->pattern : self->first_pattern;
}

static void
end_check (SbWhenGroup *self, SbJson params)
{
  SbResultFunc on_valid = g_steal_pointer (&self->on_valid);
  GtkRoot *dialog = gtk_widget_get_root (GTK_WIDGET (self));

  if (on_valid != NULL && params.text != NULL)
    on_valid (dialog, params);
  else if (on_valid != NULL)
    {
      if (self->wrong == GTK_WIDGET (self->zone))
        adw_expander_row_set_expanded (ADW_EXPANDER_ROW (self->options), TRUE);
      if (self->wrong != NULL)
        sb_row_focus (self->wrong);
      sb_dialog_set_ready (SB_DIALOG (dialog));
    }
}

static char *
write_watch (const char *folder, const char *pattern)
{
  g_autofree char *watch = sb_json_object ("path", folder, "pattern", pattern, NULL);
  GString *params = sb_json_new ('{');

  sb_json_add (params, "watch", sb_json_of (watch));
  return sb_json_end (params);
}

static void
review_watch (SbWhenGroup *self)
{
  const char *pattern = get_pattern (self);
  g_autofree char *params = NULL;

  if (!self->tool_reads_files)
    refuse (self, self->repeat,
            _ ("This tool cannot read files, so it cannot run when one arrives."));
  else if (self->folder == NULL && self->on_valid != NULL)
    refuse (self, self->folder_row, _ ("Choose a folder."));
  else if (self->folder == NULL)
    sb_row_set_texts (self->summary, _ ("Choose a folder."), NULL);
  else
    {
      g_autofree char *words =
          sb_word_trigger (sb_json_of (params = write_watch (self->folder, pattern)));

      sb_row_set_texts (self->summary, words,
                        _ ("Subfolders count too. Files that are there already do not."));
    }

  /* Left out, an edit would keep the pattern. */
  if (params != NULL && pattern == NULL && self->first_pattern != NULL)
    {
      g_free (params);
      params = write_watch (self->folder, "");
    }
  end_check (self, sb_json_of (params));
}

static void
show_next_runs (SbWhenGroup *self, SbJson params, SbJson times)
{
  g_autofree char *words = sb_word_trigger (params);
  g_autoptr (GString) text = g_string_new (_ ("Next runs:"));
  SbJson time;

  for (SbJsonIter iter = sb_json_iter (times); sb_json_next (&iter, NULL, &time);)
    {
      g_autofree char *line = sb_word_time (time);

      g_string_append_printf (text, "\n%s", line);
    }
  sb_row_set_texts (self->summary, words, text->str);
}

/* The answer names the zone, also if it is this computer's. */
static void
on_next (gpointer owner, SbJson result)
{
  SbWhenGroup *self = owner;
  g_autofree char *cron = read_cron (self);
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "cron", cron);
  sb_json_add (params, "timezone", sb_json_get (result, "timezone"));
  sb_json_add_boolean (params, "catchUp", gtk_switch_get_active (self->catch_up));
  show_next_runs (self, sb_json_finish (params), sb_json_get (result, "nextRuns"));
  end_check (self, sb_json_of_string (params));
}

/* The expression has been parsed already. */
static void
on_no_next (gpointer owner, const GError *error)
{
  SbWhenGroup *self = owner;
  g_autofree char *words = sb_word_error (error);

  if (g_error_matches (error, SB_ERROR, SB_ERROR_INVALID_ARGUMENTS))
    refuse (self, self->zone, _ ("Enter a time zone, such as Asia/Tokyo or Europe/Paris."));
  else
    sb_row_set_texts (self->summary, words, NULL);
  end_check (self, SB_JSON_NONE);
}

static void
review_times (SbWhenGroup *self)
{
  g_autofree char *zone = g_strstrip (g_strdup (gtk_editable_get_text (self->zone)));
  g_autofree char *cron = read_cron (self);
  GString *params;

  if (cron == NULL)
    {
      end_check (self, SB_JSON_NONE);
      return;
    }

  params = sb_json_new ('{');
  sb_json_add_string (params, "cron", cron);
  sb_json_add_string (params, "timezone", *zone != '\0' ? zone : NULL);
  sb_json_add_int (params, "count", 3);
  self->call = sb_call_full (self, "scheduler.next", sb_json_end (params),
                             (SbHandlers){ on_next, on_no_next });
}

static void
show_rows (SbWhenGroup *self)
{
  sb_timing_rows_show_for (&self->times, self->shown);
  gtk_widget_set_visible (self->folder_row, self->shown == SB_REPEAT_WATCH);
  gtk_widget_set_visible (GTK_WIDGET (self->kind), self->shown == SB_REPEAT_WATCH);
  gtk_widget_set_visible (GTK_WIDGET (self->cron), self->shown == SB_REPEAT_CRON);
  gtk_widget_set_visible (self->options, self->shown != SB_REPEAT_WATCH);
}

static void
review (SbWhenGroup *self)
{
  show_rows (self);
  sb_call_withdraw (self->call);
  if (self->wrong != NULL)
    sb_row_mark (g_steal_pointer (&self->wrong), NULL);
  gtk_widget_remove_css_class (self->summary, "error");

  (self->shown == SB_REPEAT_WATCH ? review_watch : review_times) (self);
}

/* What is typed while it is checked has not been submitted. */
static void
on_changed (SbWhenGroup *self)
{
  if (self->on_valid != NULL)
    sb_dialog_set_ready (SB_DIALOG (gtk_widget_get_root (GTK_WIDGET (self))));
  self->on_valid = NULL;
  review (self);
}

/* Cron starts as what the simpler rows said. */
static void
on_repeat_chosen (SbWhenGroup *self)
{
  SbRepeat chosen = adw_combo_row_get_selected (self->repeat);
  g_autofree char *cron = NULL;

  if (chosen == SB_REPEAT_CRON && self->shown < SB_REPEAT_WATCH &&
      *gtk_editable_get_text (self->cron) == '\0')
    cron = read_cron (self);

  self->shown = chosen;
  if (cron != NULL)
    gtk_editable_set_text (self->cron, cron);
  on_changed (self);
  g_signal_emit_by_name (self, "changed");
}

static void
set_folder (SbWhenGroup *self, const char *path)
{
  g_autofree char *words = sb_word_folder (path);

  g_free (self->folder);
  self->folder = g_strdup (path);
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->folder_row), words);
}

static void
on_folder_chosen (gpointer self, const char *path)
{
  set_folder (self, path);
  on_changed (self);
}

static void
choose_folder (GtkWidget *widget, const char *action, GVariant *parameter)
{
  sb_choose_place (widget, FALSE, on_folder_chosen);
}

static void
show_times (SbWhenGroup *self, SbJson schedule)
{
  g_autofree char *zone = sb_json_get_string (schedule, "timezone");
  SbTiming timing;

  self->first_cron = sb_json_get_string (schedule, "cron");
  self->shown = SB_REPEAT_CRON;
  if (sb_timing_read (self->first_cron, &timing))
    self->shown = sb_timing_rows_set (&self->times, &timing);
  else
    gtk_editable_set_text (self->cron, self->first_cron);
  gtk_editable_set_text (self->zone, zone);
  gtk_switch_set_active (self->catch_up, sb_json_is_true (sb_json_get (schedule, "catchUp")));
}

static void
show_watch (SbWhenGroup *self, SbJson watch)
{
  GListModel *kinds = adw_combo_row_get_model (self->kind);
  g_autofree char *path = sb_json_get_string (watch, "path");
  const SbFileKind *kind;

  self->shown = SB_REPEAT_WATCH;
  self->first_pattern = sb_json_get_string (watch, "pattern");
  set_folder (self, path);
  if ((kind = sb_file_kind_find (self->first_pattern)) == NULL)
    gtk_string_list_append (GTK_STRING_LIST (kinds), self->first_pattern);
  adw_combo_row_set_selected (self->kind, kind != NULL ? kind - sb_file_kinds
                                                       : g_list_model_get_n_items (kinds) - 1);
}

static void
connect_rows (SbWhenGroup *self)
{
  const gpointer entries[] = { self->cron, self->zone };

  g_signal_connect_object (self->repeat, "notify::selected", G_CALLBACK (on_repeat_chosen), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->kind, "notify::selected", G_CALLBACK (on_changed), self,
                           G_CONNECT_SWAPPED);
  sb_timing_rows_connect (&self->times, G_CALLBACK (on_changed), self);
  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    {
      g_signal_connect_object (entries[i], "changed", G_CALLBACK (on_changed), self,
                               G_CONNECT_SWAPPED);
      sb_row_submit_on_enter (entries[i]);
    }
}

SbWhenGroup *
sb_when_group_new (SbJson schedule)
{
  SbWhenGroup *self = g_object_new (sb_when_group_get_type (), NULL);

  if (sb_json_get (schedule, "watch").text != NULL)
    show_watch (self, sb_json_get (schedule, "watch"));
  else if (schedule.text != NULL)
    show_times (self, schedule);

  adw_combo_row_set_selected (self->repeat, self->shown);
  connect_rows (self);
  review (self);
  return self;
}

gboolean
sb_when_group_is_watch (SbWhenGroup *self)
{
  return self->shown == SB_REPEAT_WATCH;
}

void
sb_when_group_set_tool_reads_files (SbWhenGroup *self, gboolean reads_files)
{
  self->tool_reads_files = reads_files;
  on_changed (self);
}

void
sb_when_group_check (SbWhenGroup *self, SbResultFunc on_valid)
{
  self->on_valid = on_valid;
  review (self);
}

static void
sb_when_group_init (SbWhenGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->tool_reads_files = TRUE;
  sb_row_add_button (self->folder_row, NULL, _ ("Choose…"), "when.choose-folder", NULL);
  sb_timing_rows_fill (&self->times);
  for (const SbFileKind *kind = sb_file_kinds; kind->name != NULL; kind++)
    gtk_string_list_append (GTK_STRING_LIST (adw_combo_row_get_model (self->kind)), _ (kind->name));
}

static void
sb_when_group_finalize (GObject *object)
{
  SbWhenGroup *self = SB_WHEN_GROUP (object);

  g_free (self->first_cron);
  g_free (self->first_pattern);
  g_free (self->folder);
  G_OBJECT_CLASS (sb_when_group_parent_class)->finalize (object);
}

#define BIND_TIMING_ROW(klass, name)                                                               \
  gtk_widget_class_bind_template_child_full (klass, #name, FALSE,                                  \
                                             G_STRUCT_OFFSET (SbWhenGroup, times.name))

static void
sb_when_group_class_init (SbWhenGroupClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = sb_when_group_finalize;
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("when-group"));
  gtk_widget_class_bind_template_child (widget, SbWhenGroup, repeat);
  BIND_TIMING_ROW (widget, weekdays_row);
  BIND_TIMING_ROW (widget, weekdays);
  BIND_TIMING_ROW (widget, day);
  BIND_TIMING_ROW (widget, time);
  BIND_TIMING_ROW (widget, interval);
  BIND_TIMING_ROW (widget, minute);
  gtk_widget_class_bind_template_child (widget, SbWhenGroup, folder_row);
  gtk_widget_class_bind_template_child (widget, SbWhenGroup, kind);
  gtk_widget_class_bind_template_child (widget, SbWhenGroup, cron);
  gtk_widget_class_bind_template_child (widget, SbWhenGroup, summary);
  gtk_widget_class_bind_template_child (widget, SbWhenGroup, options);
  gtk_widget_class_bind_template_child (widget, SbWhenGroup, zone);
  gtk_widget_class_bind_template_child (widget, SbWhenGroup, catch_up);
  gtk_widget_class_install_action (widget, "when.choose-folder", NULL, choose_folder);
}
