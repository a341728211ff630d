/* SPDX-License-Identifier: MIT */

/* Linked into sunaba-host, and only in a build with sanitizers. Their runtime calls these. */

#include <fcntl.h>
#include <unistd.h>

#include "base/worker-protocol.h"

#define HOOK __attribute__ ((visibility ("default"), no_sanitize ("address", "undefined")))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
HOOK const char *__asan_default_options (void);
HOOK const char *__ubsan_default_options (void);
HOOK void __asan_on_error (void);
HOOK void __ubsan_on_report (void);

static int log_fd = -1;

/* The launcher puts the daemon's log where a script worker has its image. */
__attribute__ ((constructor)) static void
keep_log (void)
{
  log_fd = fcntl (SB_WORKER_IMAGE_FD, F_DUPFD_CLOEXEC, SB_WORKER_FILTER_FD + 1);
}

/* The options cannot come from the environment, which the runtime reads through /proc. */
const char *
__asan_default_options (void)
{
  /* The leak checker needs /proc and ptrace(). */
  return "detect_leaks=0:"
         /* That takes setrlimit(), which the daemon calls for it. */
         "disable_coredump=0:"
         /* A crash and a failed allocation end as they do without sanitizers. */
         "handle_segv=0:allocator_may_return_null=1:"
         /* What is held back counts towards the sandbox's memory. */
         "quarantine_size_mb=16:malloc_context_size=8";
}

const char *
__ubsan_default_options (void)
{
  return "disable_coredump=0:halt_on_error=1:print_stacktrace=1";
}

/* A report goes to the daemon's log, where it fails a test even if that expects the call to fail.
 */
void
__asan_on_error (void)
{
  dup2 (log_fd, STDERR_FILENO);
}

void
__ubsan_on_report (void)
{
  dup2 (log_fd, STDERR_FILENO);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
