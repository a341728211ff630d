/* SPDX-License-Identifier: MIT */

/* Loads ES modules: the built-in ones from the image, and tools from text.
 *
 * A built-in module imports others by file name and has import.meta.native.
 * A tool gets only what resolveImport() in main.js names. */

#include <js/Modules.h>
#include <js/Promise.h>
#include <js/PropertyAndElement.h>
#include <js/PropertySpec.h>
#include <js/SourceText.h>
#include <js/StableStringChars.h>
#include <js/experimental/JSStencil.h>

#include "worker/engine-private.h"
#include "worker/engine-versions.h"
#include "worker/image.h"

static JS::PersistentRootedObject *builtins; /* file name → module */
static JS::PersistentRootedObject *native_object;
static JS::PersistentRootedObject *main_exports;

void
sb_modules_set_main (JSContext *cx, JSObject *exports)
{
  main_exports = new JS::PersistentRootedObject (cx, exports);
}

bool
sb_modules_has_main ()
{
  return main_exports != nullptr;
}

bool
sb_call_export (JSContext *cx, const char *function, const JS::HandleValueArray &args,
                JS::MutableHandleValue result)
{
  return JS_CallFunctionName (cx, *main_exports, function, args, result);
}

static bool
is_builtin (JS::HandleValue module_private)
{
  return module_private.isTrue ();
}

static already_AddRefed<JS::Stencil>
compile_builtin (JSContext *cx, const char *name, GBytes *source, bool ahead_of_time)
{
  g_autofree char *file = g_strconcat ("sunaba:", name, nullptr);
  JS::SourceText<mozilla::Utf8Unit> text;
  JS::CompileOptions options (cx);

  options.setFileAndLine (file, 1);
  if (ahead_of_time)
    options.setForceFullParse ().setDiscardSource ();

  if (!text.init (cx, static_cast<const char *> (g_bytes_get_data (source, nullptr)),
                  g_bytes_get_size (source), JS::SourceOwnership::Borrowed))
    return nullptr;

  return JS::CompileModuleScriptToStencil (cx, options, text);
}

GBytes *
sb_modules_compile (JSContext *cx, const char *name, GBytes *source)
{
  RefPtr<JS::Stencil> stencil = compile_builtin (cx, name, source, true);
  JS::TranscodeBuffer code;

  if (!stencil || JS::EncodeStencil (cx, stencil, code) != JS::TranscodeResult::Ok)
    return nullptr;

  return g_bytes_new (code.begin (), code.length ());
}

/* A module whose exports are not known at build time has its source for a name. */
static already_AddRefed<JS::Stencil>
compile_generated (JSContext *cx, const char *text)
{
  g_autoptr (GBytes) source = g_bytes_new (text, strlen (text));

  return compile_builtin (cx, "generated", source, false);
}

static already_AddRefed<JS::Stencil>
read_builtin (JSContext *cx, const char *name)
{
  g_autoptr (GBytes) code = sb_image_get_bytecode (name);

  if (code != nullptr)
    {
      JS::TranscodeRange range (static_cast<const uint8_t *> (g_bytes_get_data (code, nullptr)),
                                g_bytes_get_size (code));
      JS::DecodeOptions options;
      JS::Stencil *stencil = nullptr;

      /* The image stays mapped, so the bytecode runs from there. */
      options.borrowBuffer = options.usePinnedBytecode = true;
      if (JS::DecodeStencil (cx, options, range, &stencil) == JS::TranscodeResult::Ok)
        return already_AddRefed<JS::Stencil> (stencil);
    }

  g_autoptr (GBytes) source = sb_image_get_source (name);

  if (source != nullptr)
    return compile_builtin (cx, name, source, false);

  JS_ReportErrorUTF8 (cx, "The image has no module %s", name);
  return nullptr;
}

static JSObject *
get_builtin (JSContext *cx, const char *name)
{
  JS::RootedValue known (cx);

  if (g_str_has_prefix (name, "./"))
    name += 2;
  if (!JS_GetProperty (cx, *builtins, name, &known))
    return nullptr;
  if (known.isObject ())
    return &known.toObject ();

  RefPtr<JS::Stencil> stencil =
      g_str_has_prefix (name, "export ") ? compile_generated (cx, name) : read_builtin (cx, name);
  if (!stencil)
    return nullptr;

  JS::RootedObject module (cx,
                           JS::InstantiateModuleStencil (cx, JS::InstantiateOptions (), stencil));
  if (!module || !JS_DefineProperty (cx, *builtins, name, module, 0))
    return nullptr;

  JS::SetModulePrivate (module, JS::TrueValue ());
  return module;
}

static JSObject *
get_builtin (JSContext *cx, JS::HandleValue name)
{
  JS::RootedString string (cx, name.toString ());
  JS::UniqueChars text = JS_EncodeStringToUTF8 (cx, string);

  return text ? get_builtin (cx, text.get ()) : nullptr;
}

/* @importer is the path of a package's file, or undefined for a tool. @line is 0 when the position
 * is not known. */
static JSObject *
get_import_of_tool (JSContext *cx, JS::HandleValue importer, JSString *specifier, uint32_t line,
                    uint32_t column)
{
  JS::RootedValueArray<4> args (cx);
  JS::RootedValue found (cx);

  args[0].setString (specifier);
  args[1].setNumber (line);
  args[2].setNumber (column);
  args[3].set (importer);
  if (!sb_call_export (cx, "resolveImport", args, &found))
    return nullptr;

  return found.isObject () ? &found.toObject () : get_builtin (cx, found);
}

static JSObject *
resolve (JSContext *cx, JS::HandleValue importer, JS::HandleObject request)
{
  JS::RootedValue specifier (cx, JS::StringValue (JS::GetModuleRequestSpecifier (cx, request)));

  if (is_builtin (importer))
    return get_builtin (cx, specifier);

  return get_import_of_tool (cx, importer, specifier.toString (), 0, 0);
}

/* Returns the promise of the evaluation. */
static JSObject *
evaluate (JSContext *cx, JS::HandleObject module)
{
  JS::RootedValue promise (cx);

  if (!module || !sb_link_module (cx, module) || !JS::ModuleEvaluate (cx, module, &promise))
    return nullptr;

  return &promise.toObject ();
}

/* Code that a tool gives to eval() can count as its caller's, so every
 * import() is taken to be a tool's or a package's. */
static bool
import_dynamically (JSContext *cx, JS::HandleValue importer, JS::HandleObject request,
                    JS::HandleObject promise)
{
  JS::RootedValue path (cx, importer.isString () ? importer.get () : JS::UndefinedValue ());
  JS::RootedObject module (cx, resolve (cx, path, request));
  JS::RootedObject evaluation (cx, evaluate (cx, module));

  return JS::FinishDynamicModuleImport (cx, evaluation, path, request, promise);
}

static bool
fill_import_meta (JSContext *cx, JS::HandleValue module_private, JS::HandleObject meta)
{
  if (is_builtin (module_private))
    return JS_DefineProperty (cx, meta, "native", *native_object, 0);

  JS::RootedValueArray<2> args (cx);
  JS::RootedValue ignored (cx);

  args[0].setObject (*meta);
  args[1].set (module_private);
  return sb_call_export (cx, "fillImportMeta", args, &ignored);
}

/* Built-in modules have no top-level await, so they are ready on return. */
JSObject *
sb_modules_import_now (JSContext *cx, JS::HandleObject module)
{
  JS::RootedObject evaluation (cx, evaluate (cx, module));

  if (!evaluation ||
      !JS::ThrowOnModuleEvaluationFailure (cx, evaluation, JS::ThrowModuleErrorsSync))
    return nullptr;

  return JS::GetModuleNamespace (cx, module);
}

JSObject *
sb_modules_import_builtin (JSContext *cx, const char *name)
{
  JS::RootedObject module (cx, get_builtin (cx, name));

  return sb_modules_import_now (cx, module);
}

static bool
native_import_builtin (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  JS::RootedObject module (cx, get_builtin (cx, args[0]));

  args.rval ().setObjectOrNull (sb_modules_import_now (cx, module));
  return args.rval ().isObject ();
}

/* Linking would find a bad import too, but not where it stands. */
static bool
check_imports (JSContext *cx, JS::HandleObject module)
{
  SbImport import;

  for (uint32_t i = 0; sb_get_import (cx, module, i, &import); i++)
    {
      if (import.specifier == nullptr)
        return true;
      if (!get_import_of_tool (cx, JS::UndefinedHandleValue, import.specifier, import.line,
                               import.column))
        break;
    }

  return false;
}

/* Makes the pending error's columnNumber count from 0. Returns false. */
static bool
fail_with_zero_based_column (JSContext *cx)
{
  JS::RootedValue value (cx);

  if (!JS_GetPendingException (cx, &value) || !value.isObject ())
    return false;

  JS::AutoSaveExceptionState pending (cx);
  JS::RootedObject error (cx, &value.toObject ());

  if (JS_GetProperty (cx, error, "columnNumber", &value) && value.isInt32 ())
    JS_DefineProperty (cx, error, "columnNumber", value.toInt32 () - SB_FIRST_ERROR_COLUMN, 0);
  return false;
}

/* startTool(source, fileName) → {evaluation, exports}. Throws if the module
 * cannot be parsed or linked. */
static bool
native_start_tool (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  JS::UniqueChars file = JS_EncodeStringToASCII (cx, args[1].toString ());
  JS::AutoStableStringChars chars (cx);
  JS::SourceText<char16_t> text;
  JS::CompileOptions options (cx);

  if (!file || !chars.initTwoByte (cx, args[0].toString ()) ||
      !text.init (cx, chars.twoByteChars (), chars.twoByteRange ().length (),
                  JS::SourceOwnership::Borrowed))
    return false;

  JS::RootedObject module (cx,
                           JS::CompileModule (cx, options.setFileAndLine (file.get (), 1), text));
  if (!module || !check_imports (cx, module) || !sb_link_module (cx, module))
    return fail_with_zero_based_column (cx);

  JS::RootedObject evaluation (cx, evaluate (cx, module));
  JS::RootedObject exports (cx, evaluation ? JS::GetModuleNamespace (cx, module) : nullptr);
  JS::RootedObject result (cx, exports ? JS_NewPlainObject (cx) : nullptr);

  args.rval ().setObjectOrNull (result);
  return result && JS_DefineProperty (cx, result, "evaluation", evaluation, 0) &&
         JS_DefineProperty (cx, result, "exports", exports, 0);
}

bool
sb_modules_init (JSContext *cx, JS::HandleObject native)
{
  static const JSFunctionSpec functions[] = {
    JS_FN ("importBuiltin", native_import_builtin, 1, 0),
    JS_FN ("startTool", native_start_tool, 2, 0),
    JS_FS_END,
  };
  JSRuntime *runtime = JS_GetRuntime (cx);

  native_object = new JS::PersistentRootedObject (cx, native);
  builtins = new JS::PersistentRootedObject (cx, JS_NewObjectWithGivenProto (cx, nullptr, nullptr));
  JS::SetModuleResolveHook (runtime, resolve);
  JS::SetModuleDynamicImportHook (runtime, import_dynamically);
  JS::SetModuleMetadataHook (runtime, fill_import_meta);
  return *builtins && JS_DefineFunctions (cx, native, functions);
}
