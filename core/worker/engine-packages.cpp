/* SPDX-License-Identifier: MIT */

/* Compiles and loads the files of npm packages. js/modules/packages has all the rest.
 *
 * Such a file has its path for a private value, which makes it no built-in. */

#include <js/Array.h>
#include <js/CharacterEncoding.h>
#include <js/CompilationAndEvaluation.h>
#include <js/Conversions.h>
#include <js/Modules.h>
#include <js/PropertySpec.h>
#include <js/ScriptPrivate.h>
#include <js/SourceText.h>
#include <js/experimental/JSStencil.h>
#include <js/experimental/SourceHook.h>
#include <sys/mman.h>

#include "worker/engine-private.h"
#include "worker/engine-versions.h"
#include "worker/image.h"

/* The images, which stay mapped because bytecode runs from there. */
static GPtrArray *images;

static bool
get_utf8 (JSContext *cx, JS::HandleValue value, JS::UniqueChars *text, size_t *length)
{
  JSLinearString *linear = JS_EnsureLinearString (cx, value.toString ());

  if (linear == nullptr)
    return false;

  *length = JS::GetDeflatedUTF8StringLength (linear);
  text->reset (static_cast<char *> (JS_malloc (cx, *length + 1)));
  if (*text)
    JS::DeflateStringToUTF8Buffer (linear, mozilla::Span<char> (text->get (), *length));
  return !!*text;
}

/* Bytecode comes without its source, which Function.prototype.toString() then asks for. */
class SourceFinder : public js::SourceHook
{
  bool
  load (JSContext *cx, const char *file, char16_t **wide, char **utf8, size_t *length) override
  {
    JS::RootedValue path (cx);
    JS::RootedValue source (cx);
    JS::UniqueChars text;

    if (utf8 == nullptr ||
        !sb_value_to_js (cx, sb_value_data (SB_VALUE_STRING, file, strlen (file), nullptr),
                         &path) ||
        !sb_call_export (cx, "sourceOf", JS::HandleValueArray (path), &source))
      return utf8 == nullptr;
    if (source.isString () && !get_utf8 (cx, source, &text, length))
      return false;

    *utf8 = text.release ();
    return true;
  }
};

/* The arguments are (path, isModule, source). */
static already_AddRefed<JS::Stencil>
compile (JSContext *cx, const JS::CallArgs &args, bool ahead_of_time)
{
  JS::RootedString path (cx, args[0].toString ());
  JS::UniqueChars file = JS_EncodeStringToUTF8 (cx, path);
  JS::SourceText<mozilla::Utf8Unit> text;
  JS::CompileOptions options (cx);
  JS::UniqueChars source;
  size_t length;

  if (!file || !get_utf8 (cx, args[2], &source, &length) ||
      !text.init (cx, source.get (), length, JS::SourceOwnership::Borrowed))
    return nullptr;

  options.setFileAndLine (file.get (), 1);
  if (ahead_of_time)
    options.setForceFullParse ().setSourceIsLazy (true);

  return JS::ToBoolean (args[1]) ? JS::CompileModuleScriptToStencil (cx, options, text)
                                 : JS::CompileGlobalScriptToStencil (cx, options, text);
}

/* Gives a module that is not linked yet, or the value of a script. */
static bool
instantiate (JSContext *cx, const JS::CallArgs &args, JS::Stencil *stencil)
{
  JS::RootedObject module (cx);
  JS::RootedScript script (cx);

  if (stencil == nullptr)
    return false;

  if (JS::ToBoolean (args[1]))
    module = JS::InstantiateModuleStencil (cx, JS::InstantiateOptions (), stencil);
  else
    script = JS::InstantiateGlobalStencil (cx, JS::InstantiateOptions (), stencil);

  if (script)
    {
      JS::SetScriptPrivate (script, args[0]);
      return JS_ExecuteScript (cx, script, args.rval ());
    }

  if (module)
    JS::SetModulePrivate (module, args[0]);
  args.rval ().setObjectOrNull (module);
  return module;
}

static bool
native_compile_code (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  RefPtr<JS::Stencil> stencil = compile (cx, args, true);
  JS::TranscodeBuffer code;

  return stencil && JS::EncodeStencil (cx, stencil, code) == JS::TranscodeResult::Ok &&
         sb_value_to_js (cx,
                         sb_value_data (SB_VALUE_BYTES,
                                        reinterpret_cast<const char *> (code.begin ()),
                                        code.length (), nullptr),
                         args.rval ());
}

static bool
native_load_source (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  RefPtr<JS::Stencil> stencil = compile (cx, args, false);

  return instantiate (cx, args, stencil);
}

/* (path, isModule, image, start, length) */
static bool
native_load_code (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  auto *image = static_cast<GBytes *> (images->pdata[args[2].toInt32 ()]);
  auto length = static_cast<size_t> (args[4].toNumber ());
  auto *start = static_cast<const uint8_t *> (
      g_bytes_get_region (image, 1, static_cast<size_t> (args[3].toNumber ()), length));
  JS::DecodeOptions options;
  RefPtr<JS::Stencil> stencil;

  options.borrowBuffer = options.usePinnedBytecode = true;
  if (start != nullptr && JS::DecodeStencil (cx, options, JS::TranscodeRange (start, length),
                                             getter_AddRefs (stencil)) == JS::TranscodeResult::Ok)
    return instantiate (cx, args, stencil);

  if (!JS_IsExceptionPending (cx))
    JS_ReportErrorASCII (cx, "The code of a package is damaged. Install the tool again.");
  return false;
}

/* (fd, size) → its number */
static bool
native_map_image (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  auto size = static_cast<size_t> (args[1].toNumber ());
  void *start =
      mmap (nullptr, size, PROT_READ, MAP_PRIVATE, static_cast<int> (args[0].toNumber ()), 0);

  if (start == MAP_FAILED)
    {
      JS_ReportOutOfMemory (cx);
      return false;
    }

  if (images == nullptr)
    {
      images = g_ptr_array_new ();
      js::SetSourceHook (cx, mozilla::MakeUnique<SourceFinder> ());
    }

  g_ptr_array_add (images, g_bytes_new_static (start, size));
  args.rval ().setInt32 (static_cast<int> (images->len - 1));
  return true;
}

/* (module) → the specifiers of its static imports */
static bool
native_list_imports (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  JS::RootedObject module (cx, &args[0].toObject ());
  JS::RootedValueVector specifiers (cx);
  SbImport import;

  for (uint32_t i = 0; sb_get_import (cx, module, i, &import); i++)
    {
      if (import.specifier == nullptr)
        {
          args.rval ().setObjectOrNull (JS::NewArrayObject (cx, specifiers));
          return args.rval ().isObject ();
        }
      if (!specifiers.append (JS::StringValue (import.specifier)))
        break;
    }

  return false;
}

/* (module) → its namespace. It must have no top-level await. */
static bool
native_import_now (JSContext *cx, unsigned argc, JS::Value *vp)
{
  JS::CallArgs args = JS::CallArgsFromVp (argc, vp);
  JS::RootedObject module (cx, &args[0].toObject ());

  args.rval ().setObjectOrNull (sb_modules_import_now (cx, module));
  return args.rval ().isObject ();
}

static bool
native_engine_id (JSContext *cx, unsigned argc, JS::Value *vp)
{
  const char *id = sb_image_engine_id ();

  return sb_value_to_js (cx, sb_value_data (SB_VALUE_STRING, id, strlen (id), nullptr),
                         JS::CallArgsFromVp (argc, vp).rval ());
}

bool
sb_define_package_natives (JSContext *cx, JS::HandleObject object)
{
  static const JSFunctionSpec functions[] = {
    JS_FN ("compileCode", native_compile_code, 3, 0),
    JS_FN ("loadSource", native_load_source, 3, 0),
    JS_FN ("loadCode", native_load_code, 5, 0),
    JS_FN ("mapImage", native_map_image, 2, 0),
    JS_FN ("listImports", native_list_imports, 1, 0),
    JS_FN ("importNow", native_import_now, 1, 0),
    JS_FN ("engineId", native_engine_id, 0, 0),
    JS_FS_END,
  };

  return JS_DefineFunctions (cx, object, functions);
}
