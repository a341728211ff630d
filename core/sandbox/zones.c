/* SPDX-License-Identifier: MIT */

/* The members of zoneinfo64 are those that ICU's timezone.cpp and olsontz.cpp read. */

#include "sandbox/zones.h"

#include <string.h>
#include <sys/stat.h>

#include "sandbox/icu-bundle.h"
#include "sandbox/tzif.h"

/* It names every zone and link, also those that Debian 13 has no file for. ICU needs them: it
 * knows Asia/Kolkata as Asia/Calcutta. */
#define CATALOGUE "tzdata.zi"

#define HOUR_S 3600
#define MAX_LINK_DEPTH 8

/* How ICU divides an offset. It picks between a zone's two names by the second part. */
typedef struct
{
  gint32 standard_s;
  gint32 saving_s;
} Offset;

typedef struct
{
  char *name;
  char *target;  /* of a link */
  SbTzif *zone;  /* otherwise */
  char *country; /* or NULL */
  char rule[8];  /* the key of its yearly changes, if it has any */
  guint index;
} Entry;

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->zone, sb_tzif_free);
  g_free (entry->name);
  g_free (entry->target);
  g_free (entry->country);
  g_free (entry);
}

/* The folder is the one that GLib reads, and so the scheduler. */
static char *
path_of (const char *name)
{
  const char *folder = g_getenv ("TZDIR");

  return g_build_filename (folder != NULL ? folder : "/usr/share/zoneinfo", name, NULL);
}

/* Calls @func with the fields of each line that starts with one of @initials. */
static void
read_lines (const char *name, const char *initials, void (*func) (GStrv, GHashTable *),
            GHashTable *entries)
{
  g_autofree char *path = path_of (name);
  g_autofree char *text = NULL;
  char *rest;

  g_file_get_contents (path, &text, NULL, NULL);
  for (char *line = (rest = text, strsep (&rest, "\n")); line != NULL; line = strsep (&rest, "\n"))
    if (*line != '\0' && strchr (initials, *line) != NULL)
      {
        g_auto (GStrv) fields = g_strsplit_set (line, " \t", 4);

        if (g_strv_length (fields) >= 3)
          func (fields, entries);
      }
}

/* "Z Asia/Tokyo …" or "L Asia/Tokyo Japan" */
static void
add_entry (GStrv fields, GHashTable *entries)
{
  Entry *entry = g_new0 (Entry, 1);
  gboolean is_link = *fields[0] == 'L';
  g_autofree char *path = path_of (fields[1]);

  entry->name = g_strdup (fields[is_link ? 2 : 1]);
  entry->target = is_link ? g_strdup (fields[1]) : NULL;
  entry->zone = is_link ? NULL : sb_tzif_read (path);
  g_hash_table_replace (entries, entry->name, entry);
}

/* "JP +353916+1394441 Asia/Tokyo" */
static void
add_country (GStrv fields, GHashTable *entries)
{
  Entry *entry = g_hash_table_lookup (entries, fields[2]);

  if (entry != NULL && entry->country == NULL)
    entry->country = g_strdup (fields[0]);
}

/* Returns the entry that has the rules, or NULL. */
static Entry *
resolve (GHashTable *entries, Entry *entry)
{
  for (int depth = 0; entry != NULL && entry->target != NULL && depth < MAX_LINK_DEPTH; depth++)
    entry = g_hash_table_lookup (entries, entry->target);

  return entry != NULL && entry->zone != NULL ? entry : NULL;
}

/* How far the DST of period @i is ahead of the standard time around it. */
static gint32
find_saving_s (GArray *list, guint i)
{
  const SbPeriod *periods = &g_array_index (list, SbPeriod, 0);
  gint32 saving_s = 0;

  for (int step = -1; step <= 1 && saving_s <= 0; step += 2)
    {
      guint other = i;

      while (other < list->len && periods[other].is_dst)
        other += step;
      if (other < list->len && periods[other].offset_s != periods[i].offset_s)
        saving_s = periods[i].offset_s - periods[other].offset_s;
    }

  return saving_s != 0 ? saving_s : HOUR_S;
}

static gboolean
is_negative_dst (GArray *periods, guint i)
{
  return i < periods->len && g_array_index (periods, SbPeriod, i).is_dst &&
         find_saving_s (periods, i) < 0;
}

/* The database calls Ireland's winter a negative DST. For ICU, the summers between are the DST. */
static Offset
divide_offset (GArray *periods, guint i)
{
  const SbPeriod *period = &g_array_index (periods, SbPeriod, i);
  gint32 saving_s = 0;

  if (period->is_dst)
    saving_s = find_saving_s (periods, i);
  else if (is_negative_dst (periods, i - 1) && is_negative_dst (periods, i + 1))
    saving_s = -find_saving_s (periods, i - 1);

  saving_s = MAX (saving_s, 0);
  return (Offset){ period->offset_s - saving_s, saving_s };
}

static guint8
find_type (GArray *types, Offset offset)
{
  for (guint i = 0; i < types->len; i++)
    if (memcmp (&g_array_index (types, Offset, i), &offset, sizeof offset) == 0)
      return i;

  return g_array_append_val (types, offset)->len - 1;
}

/* Adds the starts of the periods from @first_s to @last_s, in one or two words each. */
static SbResource
add_starts (SbBundle *bundle, GArray *periods, gint64 first_s, gint64 last_s)
{
  g_autofree gint32 *words = g_new (gint32, (gsize) periods->len * 2);
  guint count = 0;

  for (guint i = 1; i < periods->len; i++)
    {
      gint64 start_s = g_array_index (periods, SbPeriod, i).start_s;

      if (start_s < first_s || start_s > last_s)
        continue;
      if (first_s != G_MININT32)
        words[count++] = (gint32) (start_s >> 32);
      words[count++] = (gint32) start_s;
    }

  return count > 0 ? sb_bundle_add_ints (bundle, words, count) : 0;
}

static SbResource
add_zone (SbBundle *bundle, const Entry *entry)
{
  const SbTzif *zone = entry->zone;
  GArray *periods = zone->periods;
  g_autoptr (GArray) types = g_array_new (FALSE, FALSE, sizeof (Offset));
  g_autofree guint8 *type_of_period = g_malloc (periods->len);
  gint32 standard_s = MIN (zone->to_standard.offset_s, zone->to_dst.offset_s);
  gboolean has_rule = zone->first_year != 0;

  for (guint i = 0; i < periods->len; i++)
    type_of_period[i] = find_type (types, divide_offset (periods, i));

  const SbMember members[] = {
    { "finalRaw", has_rule ? sb_bundle_int (standard_s) : 0 },
    { "finalRule", has_rule ? sb_bundle_add_ascii (bundle, entry->rule) : 0 },
    { "finalYear", has_rule ? sb_bundle_int (zone->first_year) : 0 },
    { "trans", add_starts (bundle, periods, G_MININT32, G_MAXINT32) },
    { "transPost32", add_starts (bundle, periods, (gint64) G_MAXINT32 + 1, G_MAXINT64) },
    { "transPre32", add_starts (bundle, periods, G_MININT64, (gint64) G_MININT32 - 1) },
    { "typeMap", sb_bundle_add_bytes (bundle, type_of_period + 1, periods->len - 1) },
    { "typeOffsets", sb_bundle_add_ints (bundle, (gconstpointer) types->data, types->len * 2) },
  };

  return sb_bundle_add_table (bundle, members, G_N_ELEMENTS (members));
}

/* The arguments of ICU's SimpleTimeZone, where a negative weekday means "on or after the day". */
static SbResource
add_rule (SbBundle *bundle, const SbTzif *zone)
{
  static const gint32 wall_time = 0;
  gboolean is_negative = zone->to_dst.offset_s < zone->to_standard.offset_s;
  const SbYearlyChange *start = is_negative ? &zone->to_standard : &zone->to_dst;
  const SbYearlyChange *end = is_negative ? &zone->to_dst : &zone->to_standard;
  /* clang-format off */
  const gint32 numbers[] = {
    start->month - 1, start->day, -start->weekday, start->time_s, wall_time,
    end->month - 1, end->day, -end->weekday, end->time_s, wall_time,
    start->offset_s - end->offset_s,
  };
  /* clang-format on */

  return sb_bundle_add_ints (bundle, numbers, G_N_ELEMENTS (numbers));
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(Entry *const *) a)->name, (*(Entry *const *) b)->name);
}

/* Returns the entries that have rules, numbered in the order that ICU searches by. */
static GPtrArray *
list_entries (GHashTable *entries)
{
  GPtrArray *list = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer value;

  for (g_hash_table_iter_init (&iter, entries); g_hash_table_iter_next (&iter, NULL, &value);)
    if (resolve (entries, value) != NULL)
      g_ptr_array_add (list, value);

  g_ptr_array_sort (list, compare_entries);
  for (guint i = 0; i < list->len; i++)
    {
      Entry *entry = list->pdata[i];

      entry->index = i;
      if (entry->zone != NULL && entry->zone->first_year != 0)
        g_snprintf (entry->rule, sizeof entry->rule, "%04u", i);
    }

  return list;
}

static SbBundle *
start_bundle (GPtrArray *list)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) keys = NULL;

  g_strv_builder_add_many (builder, "Names", "Regions", "Rules", "Zones", "finalRaw", "finalRule",
                           "finalYear", "trans", "transPost32", "transPre32", "typeMap",
                           "typeOffsets", NULL);
  for (guint i = 0; i < list->len; i++)
    if (*((Entry *) list->pdata[i])->rule != '\0')
      g_strv_builder_add (builder, ((Entry *) list->pdata[i])->rule);

  keys = g_strv_builder_end (builder);
  return sb_bundle_new ((const char *const *) keys);
}

static GBytes *
write_bundle (GHashTable *entries, GPtrArray *list)
{
  SbBundle *bundle = start_bundle (list);
  g_autofree SbResource *names = g_new (SbResource, list->len);
  g_autofree SbResource *regions = g_new (SbResource, list->len);
  g_autofree SbResource *zones = g_new (SbResource, list->len);
  g_autofree SbMember *rules = g_new (SbMember, list->len);

  for (guint i = 0; i < list->len; i++)
    {
      Entry *entry = list->pdata[i];
      const Entry *real = resolve (entries, entry);
      const char *country = entry->country != NULL ? entry->country : real->country;

      names[i] = sb_bundle_add_ascii (bundle, entry->name);
      regions[i] = sb_bundle_add_ascii (bundle, country != NULL ? country : "001");
      zones[i] = entry == real ? add_zone (bundle, entry) : sb_bundle_int ((gint32) real->index);
      rules[i] = (SbMember){ entry->rule, *entry->rule ? add_rule (bundle, entry->zone) : 0 };
    }

  const SbMember members[] = {
    { "Names", sb_bundle_add_array (bundle, names, list->len) },
    { "Regions", sb_bundle_add_array (bundle, regions, list->len) },
    { "Rules", sb_bundle_add_table (bundle, rules, list->len) },
    { "Zones", sb_bundle_add_array (bundle, zones, list->len) },
  };

  return sb_bundle_finish (bundle, sb_bundle_add_table (bundle, members, G_N_ELEMENTS (members)));
}

static GBytes *
convert (void)
{
  g_autoptr (GHashTable) entries =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, entry_free);
  g_autoptr (GPtrArray) list = NULL;

  read_lines (CATALOGUE, "LZ", add_entry, entries);
  read_lines ("zone.tab", G_CSET_A_2_Z, add_country, entries);
  list = list_entries (entries);
  return list->len > 0 ? write_bundle (entries, list) : NULL;
}

static guint64
stamp_of (const char *path)
{
  struct stat status = { 0 };

  lstat (path, &status);
  return status.st_ino + (guint64) status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec;
}

guint64
sb_zones_get_stamp (void)
{
  g_autofree char *catalogue = path_of (CATALOGUE);

  return 1 + stamp_of (catalogue) + stamp_of ("/etc/localtime");
}

GBytes *
sb_zones_get_for_icu (void)
{
  static GBytes *file;
  static guint64 file_stamp;
  guint64 stamp = sb_zones_get_stamp ();

  if (stamp != file_stamp)
    {
      g_clear_pointer (&file, g_bytes_unref);
      file = convert ();
      file_stamp = stamp;
    }

  return file;
}
