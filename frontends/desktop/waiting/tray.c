/* SPDX-License-Identifier: MIT */

#include "desktop/waiting/tray.h"

#include <libdbusmenu-glib/server.h>

#include "desktop/pages.h"
#include "desktop/waiting/state.h"
#include "desktop/waiting/waiting-words.h"
#include "desktop/words.h"

#define WATCHER "org.kde.StatusNotifierWatcher"
#define INTERFACE "org.kde.StatusNotifierItem"
#define ITEM_PATH "/StatusNotifierItem"
#define MENU_PATH "/StatusNotifierItem/Menu"

#define ICON_SIZE 48
#define UPDATE_DELAY_MS 200

typedef enum
{
  MOOD_IDLE,
  MOOD_RUNNING,
  MOOD_ATTENTION,
} Mood;

static struct
{
  GDBusConnection *bus;
  DbusmenuServer *menu;
  Mood mood;
  gboolean has_host;
  guint timer;
} tray;

/* Pixels, since a tray cannot find the icon of an app that is not installed. A dot gives the mood.
 */
static GVariant *
draw_icon (void)
{
  g_autoptr (GdkPixbuf) icon = gdk_pixbuf_new_from_resource_at_scale (
      SB_RESOURCES "/icons/scalable/apps/" SB_APP_ID ".svg", ICON_SIZE, ICON_SIZE, TRUE, NULL);
  guint32 pixels[ICON_SIZE * ICON_SIZE] = { 0 };
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      (guchar *) pixels, CAIRO_FORMAT_ARGB32, ICON_SIZE, ICON_SIZE, ICON_SIZE * 4);
  cairo_t *cairo = cairo_create (surface);

  if (icon != NULL)
    gdk_cairo_set_source_pixbuf (cairo, icon, 0, 0);
  cairo_paint (cairo);
  if (tray.mood != MOOD_IDLE)
    {
      gdk_cairo_set_source_rgba (cairo, tray.mood == MOOD_RUNNING
                                            ? &(GdkRGBA){ 0.18, 0.76, 0.49, 1 }
                                            : &(GdkRGBA){ 0.88, 0.11, 0.14, 1 });
      cairo_arc (cairo, ICON_SIZE * 0.75, ICON_SIZE * 0.75, ICON_SIZE * 0.24, 0, 2 * G_PI);
      cairo_fill (cairo);
    }
  cairo_destroy (cairo);
  cairo_surface_destroy (surface);

  for (gsize i = 0; i < G_N_ELEMENTS (pixels); i++)
    pixels[i] = GUINT32_TO_BE (pixels[i]);
  return g_variant_new_parsed (
      "[(%i, %i, %@ay)]", ICON_SIZE, ICON_SIZE,
      g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, pixels, sizeof pixels, 1));
}

static GVariant *
get_status (void)
{
  return g_variant_new_string (tray.mood == MOOD_ATTENTION ? "NeedsAttention" : "Active");
}

static GVariant *
get_property (GDBusConnection *bus, const char *sender, const char *path, const char *interface,
              const char *name, GError **error, gpointer user_data)
{
  if (g_str_has_suffix (name, "IconPixmap"))
    return draw_icon ();
  if (g_str_equal (name, "Status"))
    return get_status ();
  if (g_str_equal (name, "ToolTip"))
    return g_variant_new ("(sa(iiay)ss)", "", NULL, "Sunaba",
                          tray.mood == MOOD_ATTENTION ? _ ("Needs your attention")
                          : tray.mood == MOOD_RUNNING ? _ ("Running")
                                                      : _ ("Idle"));
  if (g_str_equal (name, "Menu"))
    return g_variant_new_object_path (MENU_PATH);
  if (g_str_equal (name, "ItemIsMenu"))
    return g_variant_new_boolean (FALSE);
  return g_variant_new_string (g_str_equal (name, "Category") ? "ApplicationStatus" : "Sunaba");
}

static void
on_method (GDBusConnection *bus, const char *sender, const char *path, const char *interface,
           const char *method, GVariant *parameters, GDBusMethodInvocation *invocation,
           gpointer user_data)
{
  if (tray.mood == MOOD_ATTENTION)
    sb_show_waiting ();
  else
    g_application_activate (g_application_get_default ());
  g_dbus_method_invocation_return_value (invocation, NULL);
}

static void
on_item_activated (GObject *item, guint time, gpointer action)
{
  const char *target = g_object_get_data (item, "target");

  if (action == NULL)
    g_application_activate (g_application_get_default ());
  else
    g_action_group_activate_action (G_ACTION_GROUP (g_application_get_default ()), action,
                                    target != NULL ? g_variant_new_string (target) : NULL);
}

/* A NULL @label makes a separator, and a NULL @action opens the window. */
static DbusmenuMenuitem *
add_item (DbusmenuMenuitem *menu, const char *label, const char *action, const char *target)
{
  g_autoptr (GObject) object = G_OBJECT (dbusmenu_menuitem_new ());
  g_autoptr (GString) text = g_string_new (label);
  DbusmenuMenuitem *item = DBUSMENU_MENUITEM (object);

  /* One underscore would mark a mnemonic. */
  g_string_replace (text, "_", "__", 0);
  dbusmenu_menuitem_property_set (
      item, label != NULL ? DBUSMENU_MENUITEM_PROP_LABEL : DBUSMENU_MENUITEM_PROP_TYPE,
      label != NULL ? text->str : "separator");
  g_object_set_data_full (object, "target", g_strdup (target), g_free);
  g_signal_connect (item, DBUSMENU_MENUITEM_SIGNAL_ITEM_ACTIVATED, G_CALLBACK (on_item_activated),
                    (gpointer) action);
  dbusmenu_menuitem_child_append (menu, item);
  return item;
}

static void
update_menu (const SbState *state)
{
  g_autoptr (GObject) root = G_OBJECT (dbusmenu_menuitem_new ());
  DbusmenuMenuitem *menu = DBUSMENU_MENUITEM (root);
  gsize n_waiting = sb_json_count (sb_state_get_waiting ());
  g_autofree char *waiting = sb_word_waiting_count (n_waiting);

  add_item (menu, _ ("Open Sunaba"), NULL, NULL);
  if (n_waiting > 0)
    add_item (menu, waiting, "show-waiting", NULL);
  if (state->recent->len > 0)
    add_item (menu, NULL, NULL, NULL);
  for (guint i = 0; i < state->recent->len; i++)
    {
      SbJson task = sb_json_of (state->recent->pdata[i]);
      g_autofree char *id = sb_json_get_string (task, "taskId");
      g_autofree char *name = sb_word_task_name (task);
      g_autofree char *label = g_strdup_printf ("%s — %s", name, sb_word_status (task));

      add_item (menu, label, "show-task", id);
    }

  add_item (menu, NULL, NULL, NULL);
  dbusmenu_menuitem_property_set_bool (add_item (menu, _ ("Stop All Runs"), "stop-all", NULL),
                                       DBUSMENU_MENUITEM_PROP_ENABLED,
                                       g_hash_table_size (state->active) > 0);
  add_item (menu, _ ("Quit"), "quit", NULL);
  dbusmenu_server_set_root (tray.menu, menu);
}

static void
emit (const char *signal, GVariant *parameters)
{
  g_dbus_connection_emit_signal (tray.bus, NULL, ITEM_PATH, INTERFACE, signal, parameters, NULL);
}

static gboolean
needs_attention (void)
{
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (sb_state_get_waiting ()); sb_json_next (&iter, NULL, &item);)
    if (sb_waiting_holds_up_work (item))
      return TRUE;

  return sb_link_get_problem () != NULL;
}

static void
update (gpointer user_data)
{
  const SbState *state = sb_state_get ();
  Mood before = tray.mood;

  tray.timer = 0;
  tray.mood = needs_attention ()                      ? MOOD_ATTENTION
              : g_hash_table_size (state->active) > 0 ? MOOD_RUNNING
                                                      : MOOD_IDLE;
  update_menu (state);
  if (tray.mood == before)
    return;

  emit ("NewIcon", NULL);
  emit ("NewAttentionIcon", NULL);
  emit ("NewToolTip", NULL);
  emit ("NewStatus", g_variant_new ("(@s)", get_status ()));
}

static void
on_state_changed (void)
{
  if (tray.timer == 0 && tray.has_host)
    tray.timer = g_timeout_add_once (UPDATE_DELAY_MS, update, NULL);
}

static void
on_host_appeared (GDBusConnection *bus, const char *name, const char *owner, gpointer user_data)
{
  tray.has_host = TRUE;
  g_application_hold (g_application_get_default ());
  if (tray.menu == NULL)
    tray.menu = dbusmenu_server_new (MENU_PATH);
  if (tray.timer == 0)
    update (NULL);

  g_dbus_connection_call (bus, WATCHER, "/StatusNotifierWatcher", WATCHER,
                          "RegisterStatusNotifierItem",
                          g_variant_new ("(s)", g_dbus_connection_get_unique_name (bus)), NULL,
                          G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL, NULL);
}

static void
on_host_vanished (GDBusConnection *bus, const char *name, gpointer user_data)
{
  if (tray.has_host)
    g_application_release (g_application_get_default ());
  tray.has_host = FALSE;
}

void
sb_tray_start (void)
{
  static const GDBusInterfaceVTable table = { on_method, get_property };
  g_autoptr (GBytes) xml = g_resources_lookup_data (SB_RESOURCES "/tray.xml", 0, NULL);
  g_autoptr (GDBusNodeInfo) node =
      g_dbus_node_info_new_for_xml (g_bytes_get_data (xml, NULL), NULL);

  if ((tray.bus = g_application_get_dbus_connection (g_application_get_default ())) == NULL)
    return;

  g_dbus_connection_register_object (tray.bus, ITEM_PATH, node->interfaces[0], &table, NULL, NULL,
                                     NULL);
  g_bus_watch_name_on_connection (tray.bus, WATCHER, G_BUS_NAME_WATCHER_FLAGS_NONE,
                                  on_host_appeared, on_host_vanished, NULL, NULL);
  g_signal_connect (sb_state_get (), "changed", on_state_changed, NULL);
}
