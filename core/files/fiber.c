/* SPDX-License-Identifier: MIT */

#include "files/fiber.h"

#include <errno.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "base/bounds.h"
#include "base/cleanup.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#define STACK_BYTES (8 * SB_MIB)
#define GUARD_BYTES (64 * SB_KIB)
#define SLICE_US (2 * G_TIME_SPAN_MILLISECOND)
#define MAX_WAIT_MS 5

typedef struct
{
  SbFiberFunc work, done;
  gpointer user_data;
} Work;

typedef struct
{
  ucontext_t registers;
  const void *bottom;
  size_t size;
} Stack;

static struct
{
  GQueue queue; /* the first is under way */
  Stack own, main;
  gboolean is_current;
  gboolean has_finished; /* the first's work */
  gint64 due_us;
  guint when_idle, at_latest; /* the sources that go on after a pause */
  SbFiberFunc suspend, resume;
  gpointer hook_data;
} fiber;

/* AddressSanitizer has to be told which stack is in use. */
static void
note_arrival (void *saved, Stack *left)
{
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber (saved, &left->bottom, &left->size);
#endif
}

static void
switch_stack (Stack *from, Stack *to)
{
  void *saved = NULL;

  fiber.is_current = to == &fiber.own;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber (&saved, to->bottom, to->size);
#endif
  swapcontext (&from->registers, &to->registers);
  note_arrival (saved, to);
}

static void
serve (void)
{
  for (note_arrival (NULL, &fiber.main);; switch_stack (&fiber.own, &fiber.main))
    {
      const Work *work = g_queue_peek_head (&fiber.queue);

      work->work (work->user_data);
      fiber.has_finished = TRUE;
    }
}

static void
make_stack (void)
{
  char *memory = mmap (NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);

  if (memory == MAP_FAILED || mprotect (memory, GUARD_BYTES, PROT_NONE) < 0)
    g_error ("There is no memory for a stack");

  fiber.own = (Stack){ .bottom = memory, .size = STACK_BYTES };
  getcontext (&fiber.own.registers);
  fiber.own.registers.uc_stack = (stack_t){ .ss_sp = memory, .ss_size = STACK_BYTES };
  makecontext (&fiber.own.registers, serve, 0);
}

static void schedule_slice (void);

static gboolean
run_slice (gpointer user_data)
{
  g_autofree Work *work = NULL;

  sb_clear_source (&fiber.when_idle);
  sb_clear_source (&fiber.at_latest);
  fiber.due_us = g_get_monotonic_time () + SLICE_US;
  fiber.has_finished = FALSE;
  switch_stack (&fiber.main, &fiber.own);
  if (!fiber.has_finished)
    return G_SOURCE_REMOVE;

  /* It stays first meanwhile, so that what done() queues only waits. */
  work = g_queue_peek_head (&fiber.queue);
  if (work->done != NULL)
    work->done (work->user_data);
  g_queue_pop_head (&fiber.queue);
  if (!sb_fiber_is_idle ())
    schedule_slice ();
  return G_SOURCE_REMOVE;
}

static void
schedule_slice (void)
{
  g_idle_add_full (G_PRIORITY_DEFAULT, run_slice, NULL, NULL);
}

void
sb_fiber_queue (SbFiberFunc work, SbFiberFunc done, gpointer user_data)
{
  if (fiber.own.bottom == NULL)
    make_stack ();

  g_queue_push_tail (&fiber.queue, g_memdup2 (&(Work){ work, done, user_data }, sizeof (Work)));
  if (fiber.queue.length == 1)
    run_slice (NULL);
}

gboolean
sb_fiber_is_idle (void)
{
  return g_queue_is_empty (&fiber.queue);
}

gboolean
sb_fiber_is_current (void)
{
  return fiber.is_current;
}

static void
step_aside (void)
{
  int saved_errno = errno;

  if (fiber.suspend != NULL)
    fiber.suspend (fiber.hook_data);
  switch_stack (&fiber.own, &fiber.main);
  if (fiber.resume != NULL)
    fiber.resume (fiber.hook_data);
  errno = saved_errno;
}

void
sb_fiber_pause (void)
{
  if (!fiber.is_current || g_get_monotonic_time () < fiber.due_us)
    return;

  /* Others go first, but cannot starve it. */
  fiber.when_idle = g_idle_add (run_slice, NULL);
  fiber.at_latest = g_timeout_add (MAX_WAIT_MS, run_slice, NULL);
  step_aside ();
}

static gpointer
run_blocking (gpointer data)
{
  const Work *work = data;

  work->work (work->user_data);
  schedule_slice ();
  return NULL;
}

void
sb_fiber_block (SbFiberFunc func, gpointer user_data)
{
  Work work = { func, NULL, user_data };
  GThread *thread = fiber.is_current ? g_thread_try_new ("files", run_blocking, &work, NULL) : NULL;

  if (thread == NULL)
    {
      func (user_data);
      return;
    }

  step_aside ();
  g_thread_join (thread);
}

void
sb_fiber_set_hooks (SbFiberFunc suspend, SbFiberFunc resume, gpointer user_data)
{
  fiber.suspend = suspend;
  fiber.resume = resume;
  fiber.hook_data = user_data;
}
