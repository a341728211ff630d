/* SPDX-License-Identifier: MIT */

/* All that differs between the versions of SpiderMonkey that we build with:
 * 102, 115, 128 and 140. */

#pragma once

#include <js/HelperThreadAPI.h>
#include <js/Modules.h>
#include <js/PropertyAndElement.h>
#include <jsapi.h>

/* An import declaration. Lines count from 1, columns from 0. */
struct SbImport
{
  JSString *specifier; /* nullptr after the last import */
  uint32_t line;
  uint32_t column;
};

#if MOZJS_MAJOR_VERSION >= 128

/* Where the columnNumber of a compiler's error counts from. */
static const int SB_FIRST_ERROR_COLUMN = 1;

using SbHelperTask = JS::HelperThreadTask *;

inline void
sb_run_helper_task (SbHelperTask task)
{
  JS::RunHelperThreadTask (task);
}

/* WeakRef is on by default. Other features hang on JS::Prefs, which the library
 * does not export. */
inline void
sb_enable_features (JS::RealmCreationOptions &)
{
}

/* The engine's Intl.Segmenter splits Japanese and Thai unlike Node's, and takes
 * some of their words for punctuation. Without it, segmenter.js steps in. */
inline bool
sb_remove_features (JSContext *cx, JS::HandleObject global)
{
  JS::RootedValue value (cx);

  if (!JS_GetProperty (cx, global, "Intl", &value))
    return false;

  JS::RootedObject intl (cx, &value.toObject ());
  return JS_DeleteProperty (cx, intl, "Segmenter");
}

inline const char *
sb_file_of_report (const JSErrorReport *report)
{
  return report->filename.c_str ();
}

#else

static const int SB_FIRST_ERROR_COLUMN = 0;

using SbHelperTask = JS::DispatchReason;

inline void
sb_run_helper_task (SbHelperTask)
{
  JS::RunHelperThreadTask ();
}

inline void
sb_enable_features (JS::RealmCreationOptions &options)
{
  options.setWeakRefsEnabled (JS::WeakRefSpecifier::EnabledWithoutCleanupSome)
      .setPropertyErrorMessageFixEnabled (true);
}

inline bool
sb_remove_features (JSContext *, JS::HandleObject)
{
  return true;
}

inline const char *
sb_file_of_report (const JSErrorReport *report)
{
  return report->filename;
}

#endif

#if MOZJS_MAJOR_VERSION >= 115

inline bool
sb_link_module (JSContext *cx, JS::HandleObject module)
{
  return JS::ModuleLink (cx, module);
}

inline bool
sb_get_import (JSContext *cx, JS::HandleObject module, uint32_t index, SbImport *import)
{
  *import = {};
  if (index == JS::GetRequestedModulesCount (cx, module))
    return true;

#if MOZJS_MAJOR_VERSION >= 128
  JS::ColumnNumberOneOrigin column;

  JS::GetRequestedModuleSourcePos (cx, module, index, &import->line, &column);
  import->column = column.oneOriginValue () - 1;
#else
  JS::GetRequestedModuleSourcePos (cx, module, index, &import->line, &import->column);
#endif
  import->specifier = JS::GetRequestedModuleSpecifier (cx, module, index);
  return import->specifier != nullptr;
}

#else

inline bool
sb_link_module (JSContext *cx, JS::HandleObject module)
{
  return JS::ModuleInstantiate (cx, module);
}

inline bool
sb_get_import (JSContext *cx, JS::HandleObject module, uint32_t index, SbImport *import)
{
  JS::RootedObject requests (cx, JS::GetRequestedModules (cx, module));
  JS::RootedValue request (cx);

  *import = {};
  if (!JS_GetElement (cx, requests, index, &request))
    return false;

  if (!request.isUndefined ())
    {
      JS::GetRequestedModuleSourcePos (cx, request, &import->line, &import->column);
      import->specifier = JS::GetRequestedModuleSpecifier (cx, request);
    }
  return true;
}

#endif
