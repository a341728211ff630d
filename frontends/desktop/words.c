/* SPDX-License-Identifier: MIT */

#include "desktop/words.h"

const SbPreset sb_presets[] = {
  { "0 9 * * *", N_ ("Every day at 9:00") },
  { "0 9 * * 1-5", N_ ("Weekdays at 9:00") },
  { "0 9 * * 1", N_ ("Mondays at 9:00") },
  { "0 9 1 * *", N_ ("Monthly at 9:00") },
  { "0 * * * *", N_ ("Every hour") },
  { "*/15 * * * *", N_ ("Every 15 minutes") },
  { NULL },
};

const char *
sb_word_cron (const char *cron)
{
  for (const SbPreset *preset = sb_presets; preset->cron != NULL; preset++)
    if (g_str_equal (preset->cron, cron))
      return _ (preset->name);
  return cron;
}

char *
sb_word_time (SbJson time)
{
  g_autofree char *text = sb_json_to_string (time);
  g_autoptr (GDateTime) given = text != NULL ? g_date_time_new_from_iso8601 (text, NULL) : NULL;
  g_autoptr (GDateTime) local = given != NULL ? g_date_time_to_local (given) : NULL;
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();

  if (local == NULL)
    return g_strdup ("");
  if (g_date_time_get_year (local) == g_date_time_get_year (now) &&
      g_date_time_get_day_of_year (local) == g_date_time_get_day_of_year (now))
    return g_date_time_format (local, _ ("Today %H:%M"));
  return g_date_time_format (local, _ ("%a %-d %b %Y, %H:%M"));
}

const char *
sb_word_status (SbJson task)
{
  static const char *const words[][2] = {
    { "approval_required", N_ ("Needed approval") },
    { "settings_required", N_ ("Needed settings") },
    { "running", N_ ("Running") },
    { "completed", N_ ("Completed") },
    { "failed", N_ ("Failed") },
    { "cancelled", N_ ("Stopped") },
    { "interrupted", N_ ("Interrupted") },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (sb_json_equals (sb_json_get (task, "errorCode"), words[i][0]) ||
        sb_json_equals (sb_json_get (task, "status"), words[i][0]))
      return _ (words[i][1]);
  return _ ("Waiting");
}

char *
sb_word_task_name (SbJson task)
{
  SbJson receipt = sb_json_get (task, "receipt");
  g_autofree char *uninstalled = sb_json_get_string (receipt, "uninstalled");
  g_autofree char *put = sb_json_get_string (receipt, "put");
  char *name = sb_json_get_string (task, "name");

  if (name != NULL)
    return name;
  if (uninstalled != NULL)
    return g_strdup_printf (_ ("Uninstall of %s"), uninstalled);
  if (put != NULL)
    return g_strdup_printf (_ ("Copy to %s"), put);

  return g_strdup (sb_json_get (receipt, "undoOf").text != NULL ? _ ("Undo")
                                                                : _ ("One-Off Script"));
}

gboolean
sb_task_is_active (SbJson task)
{
  return sb_json_get (task, "endedAt").text == NULL;
}

char *
sb_word_hosts (SbJson permissions)
{
  SbJson domains = sb_json_get (permissions, "domainsAllowed");

  return sb_json_contains (domains, "*") ? g_strdup (_ ("Any host on the internet"))
                                         : sb_json_join (domains);
}

/* The hosts are set apart from the row's making, which would cut a long list short. */
void
sb_list_add_permissions (GtkWidget *list, SbJson permissions)
{
  g_autofree char *hosts = sb_word_hosts (permissions);
  g_autofree char *plugins = sb_json_join (sb_json_get (permissions, "capabilities"));
  GtkWidget *network =
      sb_list_add (list, *hosts != '\0' ? "network-workgroup-symbolic" : "network-offline-symbolic",
                   *hosts != '\0' ? _ ("Reaches the network") : _ ("No network"), NULL);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (network), hosts);
  if (sb_json_is_true (sb_json_get (permissions, "fsWriteEnabled")))
    sb_list_add (list, "document-edit-symbolic", _ ("Reads and changes files"),
                 _ ("Those in the sandbox. It also reads shared folders"));
  else if (sb_json_is_true (sb_json_get (permissions, "fsEnabled")))
    sb_list_add (list, "folder-symbolic", _ ("Reads files"),
                 _ ("Those in the sandbox and in shared folders"));
  else
    sb_list_add (list, "folder-symbolic", _ ("No files"), _ ("Except those that are passed to it"));

  if (sb_json_equals (sb_json_get (permissions, "type"), "puppeteer"))
    sb_list_add (list, "web-browser-symbolic", _ ("Uses a browser"),
                 _ ("It reaches only the same hosts"));
  if (*plugins != '\0')
    sb_list_add (list, "application-x-addon-symbolic", _ ("Uses plugins"), plugins);
}
