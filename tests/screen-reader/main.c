/* SPDX-License-Identifier: MIT */

/* Prints what an app shows, as AT-SPI tells it: a JSON list of elements, parents first. */

#include <gio/gio.h>
#include <stdio.h>

#include "base/json-writer.h"

#define ATSPI "org.a11y.atspi."
#define ROOT "/org/a11y/atspi/accessible/root"

enum
{
  STATE_SENSITIVE = 1 << 24,
  STATE_VISIBLE = 1 << 30,
};

typedef struct
{
  GDBusConnection *bus;
  const char *owner;
  const char *path;
} Element;

/* Returns the one value of the reply, or NULL: an element may go at any time. */
static GVariant *
ask (const Element *element, const char *interface, const char *method, GVariant *parameters)
{
  g_autoptr (GVariant) reply =
      g_dbus_connection_call_sync (element->bus, element->owner, element->path, interface, method,
                                   parameters, NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL);

  return reply != NULL ? g_variant_get_child_value (reply, 0) : NULL;
}

static GVariant *
get_property (const Element *element, const char *interface, const char *name)
{
  g_autoptr (GVariant) box = ask (element, "org.freedesktop.DBus.Properties", "Get",
                                  g_variant_new ("(ss)", interface, name));

  return box != NULL ? g_variant_get_variant (box) : NULL;
}

static void
add_answer (GString *out, const char *key, GVariant *answer)
{
  g_autoptr (GVariant) owned = answer;

  if (owned != NULL)
    sb_json_add_string (out, key, g_variant_get_string (owned, NULL));
}

static void
add_text (GString *out, const Element *element)
{
  g_autoptr (GVariant) length = get_property (element, ATSPI "Text", "CharacterCount");

  if (length != NULL)
    add_answer (out, "text",
                ask (element, ATSPI "Text", "GetText", g_variant_new ("(i@i)", 0, length)));
}

static void
describe (GString *out, const Element *element, int depth)
{
  g_autoptr (GVariant) states = ask (element, ATSPI "Accessible", "GetState", NULL);
  g_autoptr (GVariant) kind = ask (element, ATSPI "Accessible", "GetRoleName", NULL);
  const char *role = kind != NULL ? g_variant_get_string (kind, NULL) : "";
  g_autoptr (GVariant) children = NULL;
  Element child = { element->bus };
  GVariantIter iter;
  guint32 state = 0;

  if (states != NULL)
    g_variant_get_child (states, 0, "u", &state);
  if (depth > 1 && (state & STATE_VISIBLE) == 0)
    return;

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "owner", element->owner);
  sb_json_add_string (out, "path", element->path);
  sb_json_add_int (out, "depth", depth);
  sb_json_add_boolean (out, "sensitive", (state & STATE_SENSITIVE) != 0);
  sb_json_add_string (out, "role", role);
  if (!g_str_equal (role, "group"))
    add_answer (out, "name", get_property (element, ATSPI "Accessible", "Name"));
  if (g_str_equal (role, "text box"))
    add_text (out, element);
  sb_json_close (out, '}');

  if (g_str_equal (role, "tab") ||
      (children = ask (element, ATSPI "Accessible", "GetChildren", NULL)) == NULL)
    return;

  g_variant_iter_init (&iter, children);
  while (g_variant_iter_next (&iter, "(&s&o)", &child.owner, &child.path))
    describe (out, &child, depth + 1);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GDBusConnection) bus = g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, &error);
  g_autoptr (GString) out = sb_json_new ('[');

  if (bus == NULL)
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  describe (out, &(Element){ bus, ATSPI "Registry", ROOT }, 0);
  sb_json_close (out, ']');
  return puts (out->str) < 0;
}
