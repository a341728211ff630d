/* SPDX-License-Identifier: MIT */

#include "daemon/bus/bus.h"

typedef struct
{
  SbBus *bus;
  SbCall *open; /* the last call that reached a method */
  GString *log;
} Fixture;

static void
on_cancel (void *user_data)
{
  SbCall *call = user_data;

  sb_call_finish (call, NULL,
                  &(sunaba_error){ sb_call_is_abandoned (call) ? "abandoned" : "cancelled", "" });
}

static void
stay_open (SbCall *call, SbJson params, gpointer user_data)
{
  Fixture *f = user_data;

  f->open = call;
  sb_call_on_cancel (call, on_cancel, call);
}

static void
on_done (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Fixture *f = user_data;

  g_string_append_printf (f->log, "%s;", error != NULL ? error->code : "ok");
}

static const sunaba_listener listener = { .done = on_done };
static const sunaba_message no_params = { "{}", 2, -1 };

static void
settle (void)
{
  while (g_main_context_iteration (NULL, FALSE))
    ;
}

static void
set_up (Fixture *f, gconstpointer data)
{
  static const char *const methods[] = {
    "{\"name\":\"serve\",\"callers\":[\"user\"],\"actsFor\":\"assistant\"}",
    "{\"name\":\"approve\",\"callers\":[\"user\"]}",
    "{\"name\":\"work\",\"callers\":[\"assistant\",\"session\"]}",
  };

  *f = (Fixture){ sb_bus_new (), NULL, g_string_new (NULL) };
  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    g_assert_true (sb_bus_add_method (f->bus, sb_json_of (methods[i]), stay_open, f, NULL));
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_assert_cmpuint (sb_bus_count_calls (f->bus), ==, 0);
  sb_bus_free (f->bus);
  g_string_free (f->log, TRUE);
}

static SbCall *
start (Fixture *f, SbCaller *caller, const char *method)
{
  SbCall *call = sb_bus_call (f->bus, caller, method, &no_params, &listener, f);

  settle ();
  return call;
}

static void
test_assistant_is_not_the_user (Fixture *f, gconstpointer data)
{
  g_autoptr (SbCaller) user = sb_caller_new (SB_CALLER_USER);
  SbCall *serve = start (f, user, "serve");

  sb_bus_call_under (serve, "approve", &no_params, &listener, f);
  sb_bus_call_under (serve, "work", &no_params, &listener, f);
  g_assert_cmpstr (f->log->str, ==, "");
  settle ();
  g_assert_cmpstr (f->log->str, ==, "permission_denied;");
  g_assert_cmpint (sb_call_get_caller (f->open)->kind, ==, SB_CALLER_ASSISTANT);

  sb_call_cancel (serve);
  settle ();
  g_assert_cmpstr (f->log->str, ==, "permission_denied;cancelled;cancelled;");
}

static void
test_session_needs_a_grant (Fixture *f, gconstpointer data)
{
  g_autoptr (SbCaller) session = sb_caller_new (SB_CALLER_SESSION);
  g_autoptr (SbGrant) grant = sb_grant_new (sb_json_of ("{}"), NULL);

  /* The grant comes after the call was made, but before it would have started. */
  sb_bus_call (f->bus, session, "work", &no_params, &listener, f);
  sb_caller_grant (session, grant);
  start (f, session, "approve");
  start (f, session, "unknown");
  sb_call_return (start (f, session, "work"), sb_json_of ("1"));
  g_assert_cmpstr (f->log->str, ==, "permission_denied;permission_denied;not_found;ok;");
}

static void
test_abandoning (Fixture *f, gconstpointer data)
{
  g_autoptr (SbCaller) user = sb_caller_new (SB_CALLER_USER);
  g_autoptr (SbCaller) assistant = NULL;
  SbCall *serve = start (f, user, "serve");

  sb_bus_call_under (serve, "work", &no_params, &listener, f);
  settle ();
  assistant = sb_caller_ref (sb_call_get_caller (f->open));
  g_assert_false (g_cancellable_is_cancelled (assistant->gone));

  sb_call_abandon (serve);
  settle ();
  g_assert_cmpstr (f->log->str, ==, "abandoned;");
  g_assert_true (g_cancellable_is_cancelled (assistant->gone));
}

static void
test_cancel_before_start (Fixture *f, gconstpointer data)
{
  g_autoptr (SbCaller) user = sb_caller_new (SB_CALLER_USER);

  sb_call_cancel (sb_bus_call (f->bus, user, "approve", &no_params, &listener, f));
  settle ();
  g_assert_null (f->open);
  g_assert_cmpstr (f->log->str, ==, "cancelled;");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/bus/assistant-is-not-the-user", Fixture, NULL, set_up,
              test_assistant_is_not_the_user, tear_down);
  g_test_add ("/bus/session-needs-a-grant", Fixture, NULL, set_up, test_session_needs_a_grant,
              tear_down);
  g_test_add ("/bus/abandoning-reaches-nested-calls", Fixture, NULL, set_up, test_abandoning,
              tear_down);
  g_test_add ("/bus/cancel-before-start", Fixture, NULL, set_up, test_cancel_before_start,
              tear_down);
  return g_test_run ();
}
