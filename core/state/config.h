/* SPDX-License-Identifier: MIT */

/* config.ini. The core and each plugin declare their keys in their manifests. */

#pragma once

#include "base/json.h"

typedef struct SbConfig SbConfig;

SbConfig *sb_config_new (const char *path);
void sb_config_free (SbConfig *config);

/* @description is an entry of a manifest's "config", and must outlive @config. */
void sb_config_declare (SbConfig *config, SbJson description);

/* Reads the file again if it has changed. Fails while it has an unknown key or
 * a bad value: a misspelled restriction must not pass for no restriction. */
gboolean sb_config_refresh (SbConfig *config, GError **error);

/* As of the last refresh. Returns the default, or NULL, if the key is not set. */
const char *sb_config_get (SbConfig *config, const char *key);
guint sb_config_get_uint (SbConfig *config, const char *key);

gboolean sb_config_check_key (SbConfig *config, const char *key, GError **error);

/* The manifest's entry for @key. */
SbJson sb_config_get_description (SbConfig *config, const char *key);

/* Returns @value as it would be stored, if it suits the key's type and, for a file, the disk. What
 * else it must be is for the method that the key's entry names as its "check". */
char *sb_config_check_value (SbConfig *config, const char *key, const char *value,
                             const char *folder, GError **error);

/* Fails with @problem, a sentence about @key, and tells where the key stands in the file. */
void sb_config_blame (SbConfig *config, const char *key, const char *problem, GError **error);

/* Adds {key, value, summary} for each key to an open array. */
void sb_config_describe (SbConfig *config, GString *out);

/* Changes one key and keeps the rest of the file, comments included. A NULL
 * @value removes the key, even an unknown one. A relative path is taken from
 * @folder. */
gboolean sb_config_set (SbConfig *config, const char *key, const char *value, const char *folder,
                        GError **error);
