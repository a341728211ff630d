/* SPDX-License-Identifier: MIT */

/* Native functions that look inside objects, or do to them what JavaScript cannot. */

#include <js/ArrayBuffer.h>
#include <js/CallAndConstruct.h>
#include <js/Object.h>
#include <js/Promise.h>
#include <js/PropertyAndElement.h>
#include <js/PropertySpec.h>
#include <jsfriendapi.h>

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

static bool
access_lazy_property (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  JS::RootedValue handler (cx, js::GetFunctionNativeReserved (&args.callee (), 0));
  JS::RootedValueArray<3> values (cx);

  values[0].set (js::GetFunctionNativeReserved (&args.callee (), 1));
  values[1].set (args.thisv ());
  values[2].set (args.get (0));
  return JS_CallFunctionValue (cx, nullptr, handler,
                               JS::HandleValueArray::subarray (values, 0, argc > 0 ? 3 : 2),
                               args.rval ());
}

static bool
define_lazy_property (JSContext *cx, JS::HandleObject owner, const char *name,
                      JS::HandleValue handler)
{
  JS::RootedString atom (cx, JS_AtomizeString (cx, name));
  JSFunction *function = js::NewFunctionWithReserved (cx, access_lazy_property, 0, 0, nullptr);
  JS::RootedObject accessor (cx, JS_GetFunctionObject (function));
  bool exists;

  if (!atom || !accessor || !JS_HasOwnProperty (cx, owner, name, &exists))
    return false;

  js::SetFunctionNativeReserved (accessor, 0, handler);
  js::SetFunctionNativeReserved (accessor, 1, JS::StringValue (atom));
  return exists || JS_DefineProperty (cx, owner, name, accessor, accessor, 0);
}

/* defineAccessors(owner, names, handler). Every worker defines over a hundred,
 * which takes milliseconds in JavaScript that has yet to be compiled. */
static bool
native_define_accessors (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  JS::RootedObject owner (cx, &args[0].toObject ());
  JS::UniqueChars text = JS_EncodeStringToASCII (cx, args[1].toString ());
  g_auto (GStrv) names = text ? g_strsplit (text.get (), " ", -1) : nullptr;
  bool ok = names != nullptr;

  for (char **name = names; ok && *name != nullptr; name++)
    ok = define_lazy_property (cx, owner, *name, args[2]);

  args.rval ().setUndefined ();
  return ok;
}

bool
sb_define_object_natives (JSContext *cx, JS::HandleObject object)
{
  static const JSFunctionSpec functions[] = {
    JS_FN ("classOf", native_class_of, 1, 0),
    JS_FN ("peekPromise", native_peek_promise, 2, 0),
    JS_FN ("detach", native_detach, 1, 0),
    JS_FN ("defineAccessors", native_define_accessors, 3, 0),
    JS_FS_END,
  };

  return JS_DefineFunctions (cx, object, functions);
}
