/* SPDX-License-Identifier: MIT */

#include "secrets/key.h"

#include <fcntl.h>
#include <libsecret/secret.h>
#include <string.h>

#include "base/reason.h"

#define USE_A_FILE                                                                                 \
  "Without a keyring, keep the key in a file: sunaba config set secrets.key-file FILE"

static const SecretSchema schema = { "org.sunaba.MasterKey", SECRET_SCHEMA_NONE, { { NULL } } };

static gboolean
decode (const char *text, const char *where, SbKey *key, GError **error)
{
  size_t length = 0;

  if (text != NULL &&
      sodium_base642bin (key->bytes, sizeof key->bytes, text, strlen (text), " \r\n", &length, NULL,
                         sodium_base64_VARIANT_ORIGINAL) == 0 &&
      length == sizeof key->bytes)
    return TRUE;

  return sb_fail_for (error, SB_REASON ("key-lost"), SB_ERROR_SETTINGS_REQUIRED,
                      "What is in %s is not a master key.", where);
}

static gboolean
load_from_file (const char *path, SbKey *key, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autofree char *text = NULL;

  if (g_file_get_contents (path, &text, NULL, &problem))
    return decode (text, path, key, error);

  return sb_fail (error,
                  g_error_matches (problem, G_FILE_ERROR, G_FILE_ERROR_NOENT)
                      ? SB_ERROR_NOT_FOUND
                      : SB_ERROR_SETTINGS_REQUIRED,
                  "%s.", problem->message);
}

static gboolean
fail_locked (GError **error)
{
  return sb_fail_for (
      error, SB_REASON ("keyring-locked"), SB_ERROR_SETTINGS_REQUIRED,
      "The keyring is locked. Nothing is lost: the user must unlock it, and try again.");
}

/* A service of its own each time: a shared one would outlive a keyring that restarts. */
static SecretService *
open_service (GError **error)
{
  g_autoptr (GError) problem = NULL;
  SecretService *service = NULL;

  if (g_getenv ("DBUS_SESSION_BUS_ADDRESS") != NULL)
    service = secret_service_open_sync (SECRET_TYPE_SERVICE, NULL, SECRET_SERVICE_OPEN_SESSION,
                                        NULL, &problem);
  if (service == NULL)
    sb_fail_for (error, SB_REASON ("keyring-absent"), SB_ERROR_SETTINGS_REQUIRED,
                 "No keyring answers (%s). " USE_A_FILE,
                 problem != NULL ? problem->message : "there is no session bus");

  return service;
}

/* Storing into a locked or missing collection would wait on a prompt that may never show. */
static gboolean
check_can_store (SecretService *service, GError **error)
{
  g_autoptr (SecretCollection) collection = secret_collection_for_alias_sync (
      service, SECRET_COLLECTION_DEFAULT, SECRET_COLLECTION_NONE, NULL, NULL);

  if (collection == NULL)
    return sb_fail_for (error, SB_REASON ("keyring-absent"), SB_ERROR_SETTINGS_REQUIRED,
                        "The keyring has no default collection. " USE_A_FILE);

  return !secret_collection_get_locked (collection) || fail_locked (error);
}

static gboolean
read_item (SecretItem *item, SbKey *key, GError **error)
{
  g_autoptr (SecretValue) value = secret_item_get_secret (item);

  return secret_item_get_locked (item) || value == NULL
             ? fail_locked (error)
             : decode (secret_value_get_text (value), "the keyring", key, error);
}

/* One key serves all of a user's data folders, so a folder can be moved. */
static gboolean
load_from_keyring (SbKey *key, GError **error)
{
  g_autoptr (GHashTable) attributes = secret_attributes_build (&schema, NULL);
  g_autoptr (SecretService) service = open_service (error);
  g_autolist (SecretItem) items = NULL;
  g_autoptr (GError) problem = NULL;

  if (service == NULL)
    return FALSE;

  /* With SECRET_SEARCH_ALL and no SECRET_SEARCH_UNLOCK, a locked item shows without a prompt. */
  items = secret_service_search_sync (
      service, &schema, attributes, SECRET_SEARCH_ALL | SECRET_SEARCH_LOAD_SECRETS, NULL, &problem);
  if (problem != NULL)
    return sb_fail_for (error, SB_REASON ("keyring-failed"), SB_ERROR_SETTINGS_REQUIRED,
                        "The keyring failed: %s", problem->message);
  if (items != NULL)
    return read_item (items->data, key, error);

  return check_can_store (service, error) &&
         sb_fail (error, SB_ERROR_NOT_FOUND, "The keyring has no master key.");
}

gboolean
sb_key_load (const char *path, SbKey *key, GError **error)
{
  return path != NULL ? load_from_file (path, key, error) : load_from_keyring (key, error);
}

static gboolean
store_in_file (const char *path, const char *text, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (
      path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static gboolean
store_in_keyring (const char *text, GError **error)
{
  g_autoptr (GHashTable) attributes = secret_attributes_build (&schema, NULL);
  g_autoptr (SecretValue) value = secret_value_new (text, -1, "text/plain");
  g_autoptr (SecretService) service = open_service (error);

  return service != NULL &&
         secret_service_store_sync (service, &schema, attributes, SECRET_COLLECTION_DEFAULT,
                                    "Sunaba master key", value, NULL, error);
}

/* Reads it back: nothing may be encrypted under a key that was not kept. */
gboolean
sb_key_create (const char *path, SbKey *key, GError **error)
{
  char text[sodium_base64_ENCODED_LEN (sizeof key->bytes, sodium_base64_VARIANT_ORIGINAL)];
  gboolean ok;

  crypto_secretbox_keygen (key->bytes);
  sodium_bin2base64 (text, sizeof text, key->bytes, sizeof key->bytes,
                     sodium_base64_VARIANT_ORIGINAL);
  ok = path != NULL ? store_in_file (path, text, error) : store_in_keyring (text, error);
  sodium_memzero (text, sizeof text);
  return ok && sb_key_load (path, key, error);
}
