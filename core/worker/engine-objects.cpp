/* SPDX-License-Identifier: MIT */

/* Native functions that look inside objects, or do to them what JavaScript cannot. */

#include <js/ArrayBuffer.h>
#include <js/Object.h>
#include <js/Promise.h>
#include <js/PropertyAndElement.h>
#include <js/PropertySpec.h>
#include <js/Proxy.h>

#include "worker/engine-private.h"

/* classOf(value) → the engine's name for the kind of object, or undefined. */
static bool
native_class_of (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);

  args.rval ().setUndefined ();
  if (!args.get (0).isObject ())
    return true;

  JSString *name = JS_AtomizeString (cx, JS::GetClass (&args[0].toObject ())->name);
  if (name != nullptr)
    args.rval ().setString (name);
  return name != nullptr;
}

/* peekPromise(promise, into) puts the state (0 pending, 1 fulfilled, 2 rejected) at 0 and the
 * value at 1. */
static bool
native_peek_promise (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  JS::RootedObject promise (cx, &args[0].toObject ());
  JS::RootedObject into (cx, &args[1].toObject ());
  JS::PromiseState state = JS::GetPromiseState (promise);
  JS::RootedValue value (cx);

  if (state != JS::PromiseState::Pending)
    value = JS::GetPromiseResult (promise);

  args.rval ().setUndefined ();
  return JS_SetElement (cx, into, 0, static_cast<int32_t> (state)) &&
         JS_SetElement (cx, into, 1, value);
}

/* detach(arrayBuffer) */
static bool
native_detach (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  JS::RootedObject buffer (cx, &args[0].toObject ());

  args.rval ().setUndefined ();
  return JS::DetachArrayBuffer (cx, buffer);
}

bool
sb_define_object_natives (JSContext *cx, JS::HandleObject object)
{
  static const JSFunctionSpec functions[] = {
    JS_FN ("classOf", native_class_of, 1, 0),
    JS_FN ("peekPromise", native_peek_promise, 2, 0),
    JS_FN ("detach", native_detach, 1, 0),
    JS_FS_END,
  };

  return JS_DefineFunctions (cx, object, functions);
}
