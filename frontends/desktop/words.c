/* SPDX-License-Identifier: MIT */

#include "desktop/words.h"

#include "base/words/permissions.h"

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

char *
sb_word_hosts (SbJson hosts)
{
  return sb_json_contains (hosts, "*") ? g_strdup (_ (sb_any_host_title)) : sb_json_join (hosts);
}

void
sb_list_add_permissions (GtkWidget *list, SbJson described)
{
  g_autoptr (GArray) all = sb_permissions_read (sb_json_get (described, "permissions"));
  g_autofree char *packages = sb_json_join (sb_json_get (described, "packages"));

  for (guint i = 0; i < all->len; i++)
    {
      const SbPermission *permission = &g_array_index (all, SbPermission, i);
      const char *detail = permission->is_any_host ? sb_any_host_title : permission->words->detail;
      GtkWidget *row =
          sb_list_add (list, permission->words->icon, _ (permission->words->title), NULL);

      /* sb_list_add() would cut a long list of hosts short. */
      adw_action_row_set_subtitle (ADW_ACTION_ROW (row),
                                   detail != NULL ? _ (detail) : permission->names);
    }

  if (*packages != '\0')
    adw_action_row_set_subtitle (
        ADW_ACTION_ROW (sb_list_add (list, "package-x-generic-symbolic",
                                     _ ("Uses npm packages, which can do the same"), NULL)),
        packages);
}
