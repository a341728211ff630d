#include <stdio.h>
#include <string.h>
#include <sunaba-plugin.h>

static const sunaba_host *host;

/* The host has checked the options against manifest.json, and filled in its defaults. */
static void
greet (sunaba_call *call)
{
  char text[1024];

  (void) snprintf (text, sizeof text, "%s, %s!", host->get_string (call, "greeting"),
                   host->get_string (call, "name"));
  host->set_string (call, "text", text);
  host->complete (call, NULL);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *options)
{
  (void) options;

  if (strcmp (method, "greeter.greet") == 0)
    greet (call);
  else
    host->fail (call, &(sunaba_error){ "not_found", "plugin.c does not have that method." });
}

static bool
init (const sunaba_host *given, sunaba_context *context)
{
  (void) context;

  host = given;
  return true;
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 1,
  .init = init,
  .invoke = invoke,
};
