/* SPDX-License-Identifier: MIT */

/* Starts SpiderMonkey, and calls into it. */

#include <js/BuildId.h>
#include <js/CallAndConstruct.h>
#include <js/ContextOptions.h>
#include <js/Date.h>
#include <js/GCAPI.h>
#include <js/Initialization.h>
#include <js/MemoryCallbacks.h>
#include <js/Promise.h>
#include <js/PropertyAndElement.h>
#include <js/Stack.h>
#include <jsfriendapi.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include "base/worker-protocol.h"
#include "worker/engine-private.h"
#include "worker/engine-versions.h"
#include "worker/image.h"

extern "C"
{
#include "base/bounds.h"
#include "base/error.h"
}

/* Thread stacks count against the memory limit, so their number must not grow
 * with the machine's cores. */
static const size_t N_HELPER_THREADS = 2;
static const size_t HELPER_STACK_BYTES = 2 * SB_MIB;

/* The rest of the stack is for the engine's own frames. */
static const size_t SCRIPT_STACK_BYTES = SB_WORKER_STACK_BYTES / 2;

static JSContext *context;
static pthread_t helper_threads[N_HELPER_THREADS];
static GAsyncQueue *helper_tasks; /* the queue itself tells a thread to stop */
static GBytes *written_self_hosted;

static void *
run_helper_thread (void *)
{
  for (void *item; (item = g_async_queue_pop (helper_tasks)) != helper_tasks; g_free (item))
    sb_run_helper_task (*static_cast<SbHelperTask *> (item));

  return nullptr;
}

static void
queue_helper_task (SbHelperTask task)
{
  g_async_queue_push (helper_tasks, g_memdup2 (&task, sizeof (SbHelperTask)));
}

gboolean
sb_engine_start_threads (void)
{
  pthread_attr_t attributes;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, HELPER_STACK_BYTES);
  for (pthread_t &thread : helper_threads)
    if (pthread_create (&thread, &attributes, run_helper_thread, nullptr) != 0)
      return FALSE;

  return TRUE;
}

void
sb_engine_stop_threads (void)
{
  for (size_t i = 0; i < N_HELPER_THREADS; i++)
    g_async_queue_push (helper_tasks, helper_tasks);
  for (pthread_t thread : helper_threads)
    pthread_join (thread, nullptr);
}

static bool
start_helper_threads ()
{
  helper_tasks = g_async_queue_new ();
  JS::SetHelperThreadTaskCallback (queue_helper_task, N_HELPER_THREADS, HELPER_STACK_BYTES);
  return sb_engine_start_threads ();
}

static bool
get_build_id (JS::BuildIdCharVector *id)
{
  return id->append (sb_image_engine_id (), strlen (sb_image_engine_id ()));
}

/* The engine would throw a string that a tool could catch and ignore. */
static void
on_out_of_memory (JSContext *, void *)
{
  _exit (SB_WORKER_EXIT_OUT_OF_MEMORY);
}

static void
on_rejection (JSContext *cx, bool, JS::HandleObject promise,
              JS::PromiseRejectionHandlingState state, void *)
{
  JS::RootedValueArray<3> args (cx);
  JS::RootedValue ignored (cx);

  args[0].setObject (*promise);
  args[1].setBoolean (state == JS::PromiseRejectionHandlingState::Handled);
  args[2].set (JS::GetPromiseResult (promise));
  if (sb_modules_has_main () && !sb_call_export (cx, "onRejection", args, &ignored))
    JS_ClearPendingException (cx);
}

static gboolean
fail_with_exception (GError **error, const char *what)
{
  JS::ExceptionStack exception (context);
  JS::ErrorReportBuilder report (context);

  if (!JS_IsExceptionPending (context) || !JS::StealPendingExceptionStack (context, &exception) ||
      !report.init (context, exception, JS::ErrorReportBuilder::NoSideEffects))
    return sb_fail (error, SB_ERROR_INTERNAL, "%s failed", what);

  return sb_fail (error, SB_ERROR_INTERNAL, "%s failed at %s:%u: %s", what,
                  sb_file_of_report (report.report ()), report.report ()->lineno,
                  report.toStringResult ().c_str ());
}

static bool
init_self_hosted (GBytes **written)
{
  if (written != nullptr)
    {
      bool ok =
          JS::InitSelfHostedCode (context, nullptr, [] (JSContext *, JS::SelfHostedCache code) {
            written_self_hosted = g_bytes_new (code.data (), code.size ());
            return true;
          });

      *written = written_self_hosted;
      return ok;
    }

  g_autoptr (GBytes) code = sb_image_get_bytecode (SB_IMAGE_SELF_HOSTED);
  gsize size = 0;
  const void *data = code != nullptr ? g_bytes_get_data (code, &size) : nullptr;

  return JS::InitSelfHostedCode (context, { static_cast<const uint8_t *> (data), size });
}

static bool
enter_global (const SbNative *const *natives)
{
  static const JSClass global_class = {
    "global", JSCLASS_GLOBAL_FLAGS, &JS::DefaultGlobalClassOps, nullptr, nullptr, nullptr
  };
  JS::RealmOptions options;

  options.creationOptions ().setSharedMemoryAndAtomicsEnabled (true);
  sb_enable_features (options.creationOptions ());

  JS::RootedObject global (context, JS_NewGlobalObject (context, &global_class, nullptr,
                                                        JS::DontFireOnNewGlobalHook, options));
  if (!global)
    return false;

  JS::EnterRealm (context, global);
  JS::RootedObject native (context, JS_NewPlainObject (context));
  if (!native || !sb_remove_features (context, global))
    return false;

  for (; natives != nullptr && *natives != nullptr; natives++)
    if (!sb_define_natives (context, native, *natives))
      return false;

  return sb_define_object_natives (context, native) &&
         sb_define_package_natives (context, native) && sb_modules_init (context, native);
}

/* ICU opens its rules when a local time is first asked for, and keeps them. Later, it could not. */
static bool
load_time_zones ()
{
  return JS::NewDateObject (context, 2000, 0, 1, 0, 0, 0) != nullptr;
}

gboolean
sb_engine_start (const SbNative *const *natives, GBytes **self_hosted, GError **error)
{
  /* The heap's own limit ignores array buffers; RLIMIT_DATA does the job. */
  if (!JS_Init () || !start_helper_threads () || (context = JS_NewContext (G_MAXUINT32)) == nullptr)
    return sb_fail (error, SB_ERROR_INTERNAL, "Cannot start SpiderMonkey");

  JS::SetProcessBuildIdOp (get_build_id);
  JS::SetOutOfMemoryCallback (context, on_out_of_memory, nullptr);
  JS::SetPromiseRejectionTrackerCallback (context, on_rejection);
  JS_SetFutexCanWait (context);
  JS_SetNativeStackQuota (context, SCRIPT_STACK_BYTES);
  js::SetStackFormat (context, js::StackFormat::V8);

  /* Each piece of machine code costs two mprotect() calls. At the default
   * thresholds, a short run spends a quarter of its time on code it hardly uses. */
  JS_SetGlobalJitCompilerOption (context, JSJITCOMPILER_BASELINE_INTERPRETER_WARMUP_TRIGGER, 200);
  JS_SetGlobalJitCompilerOption (context, JSJITCOMPILER_BASELINE_WARMUP_TRIGGER, 500);

  /* Asynchronous stacks would capture one stack for each promise. */
  JS::ContextOptionsRef (context).setAsyncStack (false).setSourcePragmas (false);

  if (!js::UseInternalJobQueues (context) || !init_self_hosted (self_hosted) ||
      !enter_global (natives) || !load_time_zones ())
    return fail_with_exception (error, "Starting SpiderMonkey");

  return TRUE;
}

gboolean
sb_engine_load_main (const char *name, GError **error)
{
  JSObject *exports = sb_modules_import_builtin (context, name);

  if (exports == nullptr)
    return fail_with_exception (error, name);

  sb_modules_set_main (context, exports);
  return TRUE;
}

static bool
call_export (const char *function, const SbValue *args, gsize n_args, JS::MutableHandleValue result)
{
  JS::RootedValueVector values (context);
  bool ok = values.resize (n_args);

  for (gsize i = 0; ok && i < n_args; i++)
    ok = sb_value_to_js (context, args[i], values[i]);

  return ok && sb_call_export (context, function, values, result);
}

SbValue
sb_engine_call_back (const char *function, const SbValue *args, gsize n_args)
{
  JS::RootedValue result (context);
  SbValue value = {};

  if (!call_export (function, args, n_args, &result) || !sb_value_from_js (context, result, &value))
    {
      JS_ClearPendingException (context);
      value.type = SB_VALUE_ERROR;
    }
  else if (value.type == SB_VALUE_BYTES)
    value.data = static_cast<char *> (value.owned = g_memdup2 (value.data, value.length));

  return value;
}

gboolean
sb_engine_call (const char *function, const SbValue *args, gsize n_args)
{
  JS::RootedValue result (context);

  if (!call_export (function, args, n_args, &result))
    {
      g_autoptr (GError) error = nullptr;

      fail_with_exception (&error, function);
      g_printerr ("%s\n", error->message);
      _exit (EXIT_FAILURE);
    }

  js::RunJobs (context);
  return result.isTrue ();
}

void
sb_engine_shrink (void)
{
  JS::PrepareForFullGC (context);
  JS::NonIncrementalGC (context, JS::GCOptions::Shrink, JS::GCReason::API);
  malloc_trim (0);
}

/* The defaults suit a browser, and let garbage alone fill a small limit. */
void
sb_engine_fit_memory (guint limit_mb)
{
  const guint step_mb = limit_mb / 16;

  JS_SetGCParameter (context, JSGC_MAX_NURSERY_BYTES, MIN (step_mb, 64) * SB_MIB);
  JS_SetGCParameter (context, JSGC_ALLOCATION_THRESHOLD, step_mb);
  JS_SetGCParameter (context, JSGC_MALLOC_THRESHOLD_BASE, step_mb);
  JS_SetGCParameter (context, JSGC_HIGH_FREQUENCY_LARGE_HEAP_GROWTH, 125);
  JS_SetGCParameter (context, JSGC_HIGH_FREQUENCY_SMALL_HEAP_GROWTH, 125);
  JS_SetGCParameter (context, JSGC_LOW_FREQUENCY_HEAP_GROWTH, 125);
}

GBytes *
sb_engine_compile (const char *name, GBytes *source, GError **error)
{
  GBytes *code = sb_modules_compile (context, name, source);

  if (code == nullptr)
    fail_with_exception (error, name);

  return code;
}
