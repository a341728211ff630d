/* SPDX-License-Identifier: MIT */

/* Prints what an app shows, as AT-SPI tells it: a JSON list of elements, parents first. Each
 * question is sent as soon as it is known, since waiting for each answer takes many times as long.
 */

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
  char *owner;
  char *path;
  int depth;
  guint32 state;
  char *role;
  char *name;
  char *text;
  GPtrArray *children;
} Element;

typedef void (*AnswerFunc) (Element *element, GVariant *answer);

typedef struct
{
  Element *element;
  AnswerFunc on_answer;
} Question;

static GDBusConnection *bus;
static guint n_unanswered;

static void
element_free (gpointer data)
{
  g_autofree Element *element = data;

  g_ptr_array_unref (element->children);
  g_free (element->owner);
  g_free (element->path);
  g_free (element->role);
  g_free (element->name);
  g_free (element->text);
}

/* A failure is no fault: an element may go at any time. */
static void
on_reply (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Question *question = data;
  g_autoptr (GVariant) reply = g_dbus_connection_call_finish (bus, result, NULL);
  g_autoptr (GVariant) answer = NULL;

  n_unanswered--;
  if (reply == NULL)
    return;

  g_variant_get (reply, g_variant_is_of_type (reply, G_VARIANT_TYPE ("(v)")) ? "(v)" : "(*)",
                 &answer);
  question->on_answer (question->element, answer);
}

static void
ask (Element *element, const char *interface, const char *method, GVariant *parameters,
     AnswerFunc on_answer)
{
  Question question = { element, on_answer };

  n_unanswered++;
  g_dbus_connection_call (bus, element->owner, element->path, interface, method, parameters, NULL,
                          G_DBUS_CALL_FLAGS_NONE, -1, NULL, on_reply,
                          g_memdup2 (&question, sizeof question));
}

static void
ask_property (Element *element, const char *interface, const char *name, AnswerFunc on_answer)
{
  ask (element, "org.freedesktop.DBus.Properties", "Get", g_variant_new ("(ss)", interface, name),
       on_answer);
}

static void
on_name (Element *element, GVariant *name)
{
  element->name = g_variant_dup_string (name, NULL);
}

static void
on_text (Element *element, GVariant *text)
{
  element->text = g_variant_dup_string (text, NULL);
}

static void
on_length (Element *element, GVariant *length)
{
  ask (element, ATSPI "Text", "GetText", g_variant_new ("(i@i)", 0, length), on_text);
}

static Element *explore (const char *owner, const char *path, int depth);

static void
on_children (Element *element, GVariant *children)
{
  const char *owner, *path;
  GVariantIter iter;

  g_variant_iter_init (&iter, children);
  while (g_variant_iter_next (&iter, "(&s&o)", &owner, &path))
    g_ptr_array_add (element->children, explore (owner, path, element->depth + 1));
}

static void
on_role (Element *element, GVariant *role)
{
  element->role = g_variant_dup_string (role, NULL);
  if (g_str_equal (element->role, "scroll bar"))
    return;

  if (!g_str_equal (element->role, "group"))
    ask_property (element, ATSPI "Accessible", "Name", on_name);
  if (g_str_equal (element->role, "text box"))
    ask_property (element, ATSPI "Text", "CharacterCount", on_length);
  if (!g_str_equal (element->role, "tab"))
    ask (element, ATSPI "Accessible", "GetChildren", NULL, on_children);
}

static void
on_state (Element *element, GVariant *states)
{
  g_variant_get_child (states, 0, "u", &element->state);
  if (element->depth <= 1 || (element->state & STATE_VISIBLE) != 0)
    ask (element, ATSPI "Accessible", "GetRoleName", NULL, on_role);
}

static Element *
explore (const char *owner, const char *path, int depth)
{
  Element *element = g_new (Element, 1);

  *element = (Element){ g_strdup (owner), g_strdup (path), depth,
                        .children = g_ptr_array_new_with_free_func (element_free) };
  ask (element, ATSPI "Accessible", "GetState", NULL, on_state);
  return element;
}

/* An element without a role is hidden, or has gone. */
static void
describe (gpointer data, gpointer out)
{
  const Element *element = data;

  if (element->role == NULL)
    return;

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "owner", element->owner);
  sb_json_add_string (out, "path", element->path);
  sb_json_add_int (out, "depth", element->depth);
  sb_json_add_boolean (out, "sensitive", (element->state & STATE_SENSITIVE) != 0);
  sb_json_add_string (out, "role", element->role);
  sb_json_add_string (out, "name", element->name);
  sb_json_add_string (out, "text", element->text);
  sb_json_close (out, '}');
  g_ptr_array_foreach (element->children, describe, out);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) out = sb_json_new ('[');
  Element *root;

  if ((bus = g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, &error)) == NULL)
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  root = explore (ATSPI "Registry", ROOT, 0);
  while (n_unanswered > 0)
    g_main_context_iteration (NULL, TRUE);

  describe (root, out);
  element_free (root);
  sb_json_close (out, ']');
  return puts (out->str) < 0;
}
