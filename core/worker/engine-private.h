/* SPDX-License-Identifier: MIT */

/* Shared by the engine's C++ files. */

#pragma once

#include <jsapi.h>

#include "worker/engine.h"

/* engine-values.cpp */
bool sb_value_to_js (JSContext *cx, const SbValue &value, JS::MutableHandleValue result);
bool sb_value_from_js (JSContext *cx, JS::HandleValue from, SbValue *value);
bool sb_define_natives (JSContext *cx, JS::HandleObject object, const SbNative *natives);

/* engine-objects.cpp */
bool sb_define_object_natives (JSContext *cx, JS::HandleObject object);

/* engine-packages.cpp */
bool sb_define_package_natives (JSContext *cx, JS::HandleObject object);

/* engine-modules.cpp */
JSObject *sb_modules_import_now (JSContext *cx, JS::HandleObject module);
bool sb_modules_init (JSContext *cx, JS::HandleObject native);
JSObject *sb_modules_import_builtin (JSContext *cx, const char *name);
GBytes *sb_modules_compile (JSContext *cx, const char *name, GBytes *source);

/* Calls a function that js/main.js exports, once that is set. */
void sb_modules_set_main (JSContext *cx, JSObject *exports);
bool sb_modules_has_main ();
bool sb_call_export (JSContext *cx, const char *function, const JS::HandleValueArray &args,
                     JS::MutableHandleValue result);
