/* SPDX-License-Identifier: MIT */

#include "worker/lockdown.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"

gboolean
sb_lock_down (int fd, GError **error)
{
  g_autofree struct sock_filter *code = g_new (struct sock_filter, BPF_MAXINSNS);
  gssize length = pread (fd, code, BPF_MAXINSNS * sizeof *code, 0);
  struct sock_fprog program = { MAX (length, 0) / sizeof *code, code };

  if (length < 0 ||
      syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) != 0)
    return sb_fail_errno (error, "Cannot apply the seccomp filter");

  return TRUE;
}
