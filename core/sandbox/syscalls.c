/* SPDX-License-Identifier: MIT */

#include "sandbox/syscalls.h"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/error.h"

typedef struct
{
  int call;
  struct scmp_arg_cmp when; /* op is 0 for a rule without a condition */
} Rule;

/* clang-format off */
#define ANY(name) { SCMP_SYS (name), { 0 } }
#define MASKED(name, arg, mask, value) { SCMP_SYS (name), { arg, SCMP_CMP_MASKED_EQ, mask, value } }
#define EQUAL(name, arg, value) { SCMP_SYS (name), { arg, SCMP_CMP_EQ, value, 0 } }

#define NEW_NAMESPACES \
  (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | \
   CLONE_NEWCGROUP)

/* Any call that is not listed fails with EPERM. */
static const Rule always[] = {
  /* Descriptors that the daemon handed over. None can be made here. */
  ANY (read), ANY (pread64), ANY (write), ANY (writev), ANY (close),
  ANY (sendmsg), ANY (recvmsg), ANY (sendto), ANY (recvfrom), ANY (shutdown),
  ANY (poll), ANY (ppoll),
  EQUAL (fcntl, 1, F_DUPFD_CLOEXEC),

  /* Memory. RLIMIT_DATA counts neither shared mappings nor stacks that grow. */
  MASKED (mmap, 3, MAP_SHARED | MAP_GROWSDOWN, 0),
  ANY (munmap), ANY (mremap), ANY (mprotect), ANY (madvise), ANY (brk), ANY (membarrier),

  /* Threads that exist already. */
  ANY (futex), ANY (sched_yield), ANY (rseq), ANY (set_robust_list), ANY (getpid), ANY (gettid),
  ANY (exit), ANY (exit_group), ANY (restart_syscall),

  /* WebAssembly traps are signals. */
  ANY (rt_sigaction), ANY (rt_sigprocmask), ANY (rt_sigreturn), ANY (sigaltstack),

  ANY (clock_gettime), ANY (clock_getres), ANY (clock_nanosleep), ANY (gettimeofday),
  ANY (getrandom), ANY (getrusage),
};

static const Rule while_starting[] = {
  /* Executing the worker and loading its libraries, which are all that is mounted. */
  ANY (execve), ANY (openat), ANY (access), ANY (faccessat), ANY (readlink), ANY (readlinkat),
  ANY (fstat), ANY (newfstatat), ANY (statx), ANY (lseek),
  ANY (arch_prctl), ANY (set_tid_address), ANY (sched_getaffinity), ANY (eventfd2),

  /* Threads, but no processes. */
  MASKED (clone, 0, CLONE_THREAD | NEW_NAMESPACES, CLONE_THREAD),

  /* Reading limits, but not raising them. */
  EQUAL (prlimit64, 2, 0),

  /* Applying the second filter. */
  ANY (seccomp),
};
/* clang-format on */

static int
allow (scmp_filter_ctx context, const Rule *rules, gsize n_rules)
{
  int result = 0;

  for (gsize i = 0; i < n_rules && result == 0; i++)
    result = seccomp_rule_add_array (context, SCMP_ACT_ALLOW, rules[i].call,
                                     rules[i].when.op != 0 ? 1 : 0, &rules[i].when);

  return result;
}

/* Returns 0 or a negative errno, as libseccomp does. */
static int
export_filter (scmp_filter_ctx context, SbFilter filter, int fd)
{
  int result = allow (context, always, G_N_ELEMENTS (always));

  if (result == 0 && filter == SB_FILTER_START)
    result = allow (context, while_starting, G_N_ELEMENTS (while_starting));

  /* A filter cannot read clone3()'s flags. ENOSYS makes libc use clone(). */
  if (result == 0)
    result = seccomp_rule_add (context, SCMP_ACT_ERRNO (ENOSYS), SCMP_SYS (clone3), 0);

  /* The calls of another architecture have other numbers. */
  if (result == 0)
    result = seccomp_attr_set (context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);

  return result == 0 ? seccomp_export_bpf (context, fd) : result;
}

GBytes *
sb_seccomp_compile (SbFilter filter, GError **error)
{
  g_autofd int fd = memfd_create ("filter", MFD_CLOEXEC);
  g_autoptr (GMappedFile) program = NULL;
  scmp_filter_ctx context = fd >= 0 ? seccomp_init (SCMP_ACT_ERRNO (EPERM)) : NULL;

  if (context != NULL)
    {
      errno = -export_filter (context, filter, fd);
      if (errno == 0)
        program = g_mapped_file_new_from_fd (fd, FALSE, NULL);
      seccomp_release (context);
    }

  if (program == NULL)
    {
      sb_fail_errno (error, "Cannot compile the seccomp filter");
      return NULL;
    }

  return g_mapped_file_get_bytes (program);
}
