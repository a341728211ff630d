/* SPDX-License-Identifier: MIT */

#include "sandbox/syscalls.h"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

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

#define IOCTL_GROUP(group) MASKED (ioctl, 1, 0xff00, (group) << 8)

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

  /* ICU maps the time zone rules so. Without MAP_ANONYMOUS it takes a file, and none can be written. */
  EQUAL (mmap, 3, MAP_SHARED),

  /* Threads, but no processes. */
  MASKED (clone, 0, CLONE_THREAD | NEW_NAMESPACES, CLONE_THREAD),

  /* Reading limits, but not raising them. */
  EQUAL (prlimit64, 2, 0),

  /* Applying the second filter. */
  ANY (seccomp),
};

/* A worker's parent runs no tool, and its child gives these up before it does. */
static const Rule for_parents[] = {
  MASKED (clone, 0, CLONE_VM | NEW_NAMESPACES, 0), ANY (wait4), EQUAL (socketpair, 0, AF_UNIX),
};

/* For a plugin, these fail with EPERM and the rest are allowed. */
static const Rule never_for_plugins[] = {
  /* Leaving or reshaping the sandbox. */
  ANY (setns), ANY (mount), ANY (umount2), ANY (pivot_root),
  ANY (open_tree), ANY (move_mount), ANY (fsopen), ANY (fsconfig), ANY (fsmount), ANY (fspick),
  ANY (mount_setattr), ANY (name_to_handle_at), ANY (open_by_handle_at),

  /* Parts of the kernel that no parser needs, and that exploits often start from. */
  ANY (add_key), ANY (keyctl), ANY (request_key), ANY (bpf), ANY (userfaultfd),
  ANY (io_uring_setup), ANY (io_uring_enter), ANY (io_uring_register), ANY (perf_event_open),
  ANY (ptrace), ANY (process_vm_readv), ANY (process_vm_writev), ANY (modify_ldt),
  ANY (mbind), ANY (migrate_pages), ANY (move_pages), ANY (set_mempolicy),
  ANY (syslog), ANY (uselib), ANY (acct), ANY (quotactl), ANY (splice), ANY (vmsplice),
  { SCMP_SYS (socket), { 0, SCMP_CMP_GT, AF_INET, 0 } }, /* all but AF_UNIX and AF_INET */
  { SCMP_SYS (socketpair), { 0, SCMP_CMP_NE, AF_UNIX, 0 } },

  /* Typing into a terminal. The kernel reads only the low 32 bits of a request. */
  MASKED (ioctl, 1, G_MAXUINT32, TIOCSTI), MASKED (ioctl, 1, G_MAXUINT32, TIOCLINUX),

  /* Memory that is not resident in a process, and so is outside the budget. */
  ANY (memfd_create), ANY (shmget), ANY (msgget),
};

static const Rule never_for_parsers[] = {
  /* A browser reaches its proxy on the sandbox's own loopback. */
  EQUAL (socket, 0, AF_INET),

  /* Becoming root in a namespace, which opens more of the kernel. */
  ANY (unshare), ANY (chroot), MASKED (clone, 0, CLONE_NEWUSER, CLONE_NEWUSER),

  /* An input's descriptor cannot write, but its owner could still change the
   * file's mode, times and attributes through it, or keep others from opening it. */
  ANY (fchmod), ANY (fchown), ANY (fchownat), ANY (utimensat), ANY (futimesat),
  ANY (fsetxattr), ANY (fremovexattr), MASKED (fcntl, 1, G_MAXUINT32, F_SETLEASE),
  IOCTL_GROUP ('f'), IOCTL_GROUP ('v'), IOCTL_GROUP ('X'), IOCTL_GROUP (0x94), IOCTL_GROUP (0xf5),

  /* Raising a limit. */
  ANY (setrlimit), { SCMP_SYS (prlimit64), { 2, SCMP_CMP_NE, 0, 0 } },
};
/* These succeed and do nothing. Chromium fills a 2 MB file in /tmp for each open response, so that a
 * page of small images would take hundreds of megabytes. */
static const Rule ignored_for_browsers[] = { ANY (fallocate) };
/* clang-format on */

/* Calls that are newer than this table, such as fchmodat2(), seem not to exist. Since Linux 5.1,
 * all architectures number them alike. */
#define FIRST_UNREVIEWED_CALL 451
#define LAST_UNREVIEWED_CALL 511

static int
add_rules (scmp_filter_ctx context, guint32 action, const Rule *rules, gsize n_rules)
{
  int result = 0;

  for (gsize i = 0; i < n_rules && result == 0; i++)
    result = seccomp_rule_add_array (context, action, rules[i].call, rules[i].when.op != 0 ? 1 : 0,
                                     &rules[i].when);

  return result;
}

static gboolean
is_for_plugin (SbFilter filter)
{
  return filter != SB_FILTER_START && filter != SB_FILTER_PARENT && filter != SB_FILTER_RUN;
}

static int
add_policy (scmp_filter_ctx context, SbFilter filter)
{
  int result;

  if (is_for_plugin (filter))
    {
      result = add_rules (context, SCMP_ACT_ERRNO (EPERM), never_for_plugins,
                          G_N_ELEMENTS (never_for_plugins));
      if (result == 0 && filter == SB_FILTER_PARSER)
        result = add_rules (context, SCMP_ACT_ERRNO (EPERM), never_for_parsers,
                            G_N_ELEMENTS (never_for_parsers));
      if (result == 0 && filter == SB_FILTER_BROWSER)
        result = add_rules (context, SCMP_ACT_ERRNO (0), ignored_for_browsers,
                            G_N_ELEMENTS (ignored_for_browsers));
      for (int call = FIRST_UNREVIEWED_CALL; call <= LAST_UNREVIEWED_CALL && result == 0; call++)
        result = seccomp_rule_add (context, SCMP_ACT_ERRNO (ENOSYS), call, 0);
      return result;
    }

  result = add_rules (context, SCMP_ACT_ALLOW, always, G_N_ELEMENTS (always));
  if (result == 0 && filter != SB_FILTER_RUN)
    result = add_rules (context, SCMP_ACT_ALLOW, while_starting, G_N_ELEMENTS (while_starting));
  if (result == 0 && filter == SB_FILTER_PARENT)
    result = add_rules (context, SCMP_ACT_ALLOW, for_parents, G_N_ELEMENTS (for_parents));
  return result;
}

/* Returns 0 or a negative errno, as libseccomp does. */
static int
export_filter (scmp_filter_ctx context, SbFilter filter, int fd)
{
  int result = add_policy (context, filter);

  /* A filter cannot read clone3()'s flags. ENOSYS makes libc use clone(). */
  if (result == 0)
    result = seccomp_rule_add (context, SCMP_ACT_ERRNO (ENOSYS), SCMP_SYS (clone3), 0);

  /* The calls of another architecture have other numbers. */
  if (result == 0)
    result = seccomp_attr_set (context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);

  return result == 0 ? seccomp_export_bpf (context, fd) : result;
}

static GBytes *
compile (SbFilter filter, GError **error)
{
  g_autofd int fd = memfd_create ("filter", MFD_CLOEXEC);
  g_autoptr (GMappedFile) program = NULL;
  guint32 otherwise = is_for_plugin (filter) ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO (EPERM);
  scmp_filter_ctx context = fd >= 0 ? seccomp_init (otherwise) : NULL;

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

GBytes *
sb_seccomp_get (SbFilter filter, GError **error)
{
  static GBytes *programs[SB_FILTER_WINDOW + 1];

  if (programs[filter] == NULL)
    programs[filter] = compile (filter, error);
  return programs[filter];
}
