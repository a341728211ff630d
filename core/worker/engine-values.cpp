/* SPDX-License-Identifier: MIT */

/* Carries values between JavaScript and the native functions written in C. */

#include <js/BigInt.h>
#include <js/CharacterEncoding.h>
#include <js/Conversions.h>
#include <js/MemoryFunctions.h>
#include <js/Object.h>
#include <js/experimental/TypedData.h>
#include <jsfriendapi.h>

#include "worker/engine-private.h"

static void
finalize_handle (JS::GCContext *, JSObject *object)
{
  auto *value = JS::GetMaybePtrFromReservedSlot<SbValue> (object, 0);

  JS::RemoveAssociatedMemory (object, value->length, JS::MemoryUse::Embedding1);
  value->free_handle (value->handle);
  delete value;
}

static const JSClassOps handle_ops = { nullptr, nullptr, nullptr,        nullptr,
                                       nullptr, nullptr, finalize_handle };
static const JSClass handle_class = { "Handle",
                                      JSCLASS_HAS_RESERVED_SLOTS (1) | JSCLASS_FOREGROUND_FINALIZE,
                                      &handle_ops };

static JSObject *
new_handle (JSContext *cx, const SbValue &value)
{
  JSObject *object = JS_NewObjectWithGivenProto (cx, &handle_class, nullptr);

  if (object != nullptr)
    {
      JS::SetReservedSlot (object, 0, JS::PrivateValue (new SbValue (value)));
      JS::AddAssociatedMemory (object, value.length, JS::MemoryUse::Embedding1);
    }

  return object;
}

static JSObject *
new_byte_array (JSContext *cx, const char *data, size_t length)
{
  JSObject *array = JS_NewUint8Array (cx, length);
  JS::AutoCheckCannotGC no_gc;
  bool is_shared;

  if (array != nullptr && length > 0)
    memcpy (JS_GetUint8ArrayData (array, &is_shared, no_gc), data, length);

  return array;
}

static JSString *
new_string (JSContext *cx, const SbValue &value)
{
  if (value.type == SB_VALUE_LATIN1)
    return JS_NewStringCopyN (cx, value.data, value.length);
  if (value.type == SB_VALUE_UTF16)
    return JS_NewUCStringCopyN (cx, reinterpret_cast<const char16_t *> (value.data),
                                value.length / 2);

  return JS_NewStringCopyUTF8N (cx, JS::UTF8Chars (value.data, value.length));
}

bool
sb_value_to_js (JSContext *cx, const SbValue &value, JS::MutableHandleValue result)
{
  result.setUndefined ();

  if (value.type == SB_VALUE_NUMBER)
    result.setNumber (value.number);
  else if (value.type == SB_VALUE_BIGINT)
    {
      JS::BigInt *integer = JS::NumberToBigInt (cx, static_cast<int64_t> (value.integer));

      if (integer == nullptr)
        return false;
      result.setBigInt (integer);
    }
  else if (value.type == SB_VALUE_STRING || value.type == SB_VALUE_LATIN1 ||
           value.type == SB_VALUE_UTF16)
    {
      JSString *string = new_string (cx, value);

      if (string == nullptr)
        return false;
      result.setString (string);
    }
  else if (value.type == SB_VALUE_BYTES)
    {
      result.setObjectOrNull (new_byte_array (cx, value.data, value.length));
      return result.isObject ();
    }
  else if (value.type == SB_VALUE_HANDLE)
    {
      result.setObjectOrNull (new_handle (cx, value));
      return result.isObject ();
    }
  else if (value.type == SB_VALUE_ERROR)
    {
      JS_ReportErrorUTF8 (cx, "%s", value.data);
      return false;
    }

  return true;
}

static bool
read_string (JSContext *cx, JS::HandleValue from, SbValue *value)
{
  JSLinearString *string = JS_EnsureLinearString (cx, from.toString ());

  if (string == nullptr)
    return false;

  size_t length = JS::GetDeflatedUTF8StringLength (string);
  char *text = static_cast<char *> (g_malloc (length + 1));

  JS::DeflateStringToUTF8Buffer (string, mozilla::Span<char> (text, length));
  text[length] = '\0';
  *value = sb_value_data (SB_VALUE_STRING, text, length, text);
  return true;
}

/* A small array keeps its bytes inside the object, where a collection would
 * move them. Asking for its buffer puts them somewhere else. */
static bool
read_bytes (JSContext *cx, JS::HandleValue from, SbValue *value)
{
  JS::RootedObject view (cx, &from.toObject ());
  bool is_shared;
  uint8_t *data;
  size_t length;

  if (JS_GetArrayBufferViewBuffer (cx, view, &is_shared) == nullptr)
    return false;

  js::GetArrayBufferViewLengthAndData (view, &length, &is_shared, &data);
  *value = sb_value_data (SB_VALUE_BYTES, reinterpret_cast<char *> (data), length, nullptr);
  return true;
}

bool
sb_value_from_js (JSContext *cx, JS::HandleValue from, SbValue *value)
{
  *value = from.isNumber () ? sb_value_number (from.toNumber ()) : SbValue{};
  if (from.isBigInt ())
    {
      value->type = SB_VALUE_BIGINT;
      value->integer = JS::ToBigInt64 (from.toBigInt ());
    }

  if (from.isObject () && JS_IsArrayBufferViewObject (&from.toObject ()))
    return read_bytes (cx, from, value);
  return !from.isString () || read_string (cx, from, value);
}

static bool
read_argument (JSContext *cx, char letter, JS::HandleValue from, SbValue *value)
{
  if (letter == 'v')
    return sb_value_from_js (cx, from, value);
  if (letter == 's' && from.isString ())
    return read_string (cx, from, value);
  if (letter == 'b' && from.isObject () && JS_IsArrayBufferViewObject (&from.toObject ()))
    return read_bytes (cx, from, value);
  if (letter == 'h' && from.isObject () && JS::GetClass (&from.toObject ()) == &handle_class)
    {
      *value = *JS::GetMaybePtrFromReservedSlot<SbValue> (&from.toObject (), 0);
      return true;
    }
  if (letter == 'n' && from.isNumber ())
    {
      *value = sb_value_number (from.toNumber ());
      return true;
    }

  JS_ReportErrorASCII (cx, "A native function got an argument of the wrong type");
  return false;
}

static bool
call_native (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  const auto *native = static_cast<const SbNative *> (
      js::GetFunctionNativeReserved (&args.callee (), 0).toPrivate ());
  SbValue values[SB_MAX_NATIVE_ARGS] = {};
  bool ok = true;

  for (size_t i = 0; ok && native->signature[i] != '\0'; i++)
    ok = read_argument (cx, native->signature[i], args.get (i), &values[i]);

  if (ok)
    {
      SbValue result = native->func (values);

      ok = sb_value_to_js (cx, result, args.rval ());
      g_free (result.owned);
    }

  for (SbValue &value : values)
    g_free (value.owned);
  return ok;
}

bool
sb_define_natives (JSContext *cx, JS::HandleObject object, const SbNative *natives)
{
  for (const SbNative *native = natives; native->name != nullptr; native++)
    {
      JSFunction *function = js::DefineFunctionWithReserved (cx, object, native->name, call_native,
                                                             strlen (native->signature), 0);

      if (function == nullptr)
        return false;
      js::SetFunctionNativeReserved (JS_GetFunctionObject (function), 0,
                                     JS::PrivateValue (const_cast<SbNative *> (native)));
    }

  return true;
}
