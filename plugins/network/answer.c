/* SPDX-License-Identifier: MIT */

#include "network/answer.h"

#include <gio/gio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/reason.h"

/* The codes that Node gives, since tools test for them. */
static const char *
system_code (const GError *error)
{
  if (error->domain == G_RESOLVER_ERROR)
    return error->code == G_RESOLVER_ERROR_NOT_FOUND ? "ENOTFOUND" : "EAI_AGAIN";
  if (g_error_matches (error, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE))
    return "CERT_UNTRUSTED";
  if (error->domain != G_IO_ERROR)
    return "EPROTO";

  switch (error->code)
    {
    case G_IO_ERROR_CONNECTION_REFUSED:
      return "ECONNREFUSED";
    case G_IO_ERROR_HOST_UNREACHABLE:
      return "EHOSTUNREACH";
    case G_IO_ERROR_NETWORK_UNREACHABLE:
      return "ENETUNREACH";
    case G_IO_ERROR_TIMED_OUT:
      return "ETIMEDOUT";
    case G_IO_ERROR_PROXY_AUTH_FAILED:
      return "ERR_PROXY_AUTH";
    case G_IO_ERROR_PROXY_FAILED:
    case G_IO_ERROR_PROXY_NOT_ALLOWED:
      return "ERR_PROXY_TUNNEL";
    default:
      return "ECONNRESET";
    }
}

static void
fail_as_system (sunaba_call *call, const char *site, const GError *error)
{
  SbReason reason = error->domain == G_RESOLVER_ERROR ? SB_REASON ("site-unknown", site)
                    : error->domain == G_TLS_ERROR    ? SB_REASON ("site-untrusted", site)
                                                      : SB_REASON ("site-unreachable", site);
  g_autoptr (GError) named =
      sb_error_new_for (reason, SB_ERROR_INTERNAL, "%s: %s", site, error->message);
  g_autoptr (SbFailure) failure = sb_failure_new (named);

  failure->code = system_code (error);
  sb_host->fail (call, failure);
}

void
sb_answer_fail (sunaba_call *call, const SbTarget *target, const GError *error)
{
  if (g_error_matches (error, SB_ERROR, SB_ERROR_NETWORK_DENIED) && target != NULL)
    sb_host->record (call, "refusedHosts", target->pattern);

  if (error->domain == SB_ERROR || target == NULL)
    sb_host_fail (call, error);
  else
    fail_as_system (call, target->pattern, error);
}

int
sb_answer_emit_socket (sunaba_call *call, const char *name, SbJson event, GError **error)
{
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) < 0)
    {
      sb_fail_errno (error, "Cannot make a socket");
      return -1;
    }

  sb_host_emit (call, name, event, ends[1]);
  close (ends[1]);
  return ends[0];
}
