/* SPDX-License-Identifier: MIT */

/* js/node/crypto/openssl.js describes these functions, and checks the lengths
 * of what it passes them. */

#include "worker/natives.h"

#include <errno.h>
#include <openssl/ec.h>
#include <openssl/objects.h>
#include <sys/random.h>

#include "worker/crypto/functions.h"
#include "worker/crypto/support.h"

/* The sandbox has no configuration file, and could not open one. */
static SbValue
native_start (const SbValue *args)
{
  return sb_crypto_check (
      OPENSSL_init_crypto (OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL));
}

/* Straight from the kernel: setting up OpenSSL's generator would take longer
 * than the rest of a call that only wants a UUID. */
static SbValue
native_fill_random (const SbValue *args)
{
  for (gsize filled = 0; filled < args[0].length;)
    {
      gssize length = getrandom (sb_crypto_bytes (&args[0]) + filled, args[0].length - filled, 0);

      if (length < 0 && errno != EINTR)
        return sb_value_error (g_strdup_printf ("Cannot get random bytes: %s", g_strerror (errno)));
      filled += MAX (length, 0);
    }

  return SB_UNDEFINED;
}

static SbValue
native_equal_in_constant_time (const SbValue *args)
{
  return sb_value_number (args[0].length == args[1].length &&
                          CRYPTO_memcmp (args[0].data, args[1].data, args[0].length) == 0);
}

static void
append_name (const OBJ_NAME *entry, void *names)
{
  g_string_append_printf (names, "%s ", entry->name);
}

static SbValue
list_names (int type)
{
  GString *names = g_string_new (NULL);

  OPENSSL_init_crypto (OPENSSL_INIT_ADD_ALL_CIPHERS | OPENSSL_INIT_ADD_ALL_DIGESTS, NULL);
  OBJ_NAME_do_all (type, append_name, names);
  return sb_crypto_text_value (g_strchomp (g_string_free (names, FALSE)));
}

static SbValue
native_list_hashes (const SbValue *args)
{
  return list_names (OBJ_NAME_TYPE_MD_METH);
}

static SbValue
native_list_ciphers (const SbValue *args)
{
  return list_names (OBJ_NAME_TYPE_CIPHER_METH);
}

static SbValue
native_list_curves (const SbValue *args)
{
  size_t n_curves = EC_get_builtin_curves (NULL, 0);
  g_autofree EC_builtin_curve *curves = g_new (EC_builtin_curve, n_curves);
  GString *names = g_string_new (NULL);

  EC_get_builtin_curves (curves, n_curves);
  for (size_t i = 0; i < n_curves; i++)
    g_string_append_printf (names, "%s ", OBJ_nid2sn (curves[i].nid));

  return sb_crypto_text_value (g_strchomp (g_string_free (names, FALSE)));
}

const SbNative sb_crypto_natives[] = {
  { "startOpenssl", "", native_start },
  { "fillRandom", "b", native_fill_random },
  { "equalInConstantTime", "bb", native_equal_in_constant_time },
  { "listHashes", "", native_list_hashes },
  { "listCiphers", "", native_list_ciphers },
  { "listCurves", "", native_list_curves },
  { "hashNew", "s", sb_native_hash_new },
  { "hashDescribe", "h", sb_native_hash_describe },
  { "hashCopy", "h", sb_native_hash_copy },
  { "hashUpdate", "hb", sb_native_hash_update },
  { "hashUpdateText", "hs", sb_native_hash_update },
  { "hashFinish", "hn", sb_native_hash_finish },
  { "hmacNew", "sb", sb_native_hmac_new },
  { "hmacUpdate", "hb", sb_native_hmac_update },
  { "hmacFinish", "h", sb_native_hmac_finish },
  { "kdfDerive", "ssb", sb_native_kdf_derive },
  { "cipherDescribe", "s", sb_native_cipher_describe },
  { "cipherNew", "snbb", sb_native_cipher_new },
  { "cipherSetPadding", "hn", sb_native_cipher_set_padding },
  { "cipherAuthenticate", "hb", sb_native_cipher_authenticate },
  { "cipherUpdate", "hbb", sb_native_cipher_update },
  { "cipherFinish", "h", sb_native_cipher_finish },
  { "cipherExchangeTag", "hb", sb_native_cipher_exchange_tag },
  { "keyGenerate", "ss", sb_native_key_generate },
  { "keyAssemble", "ss", sb_native_key_assemble },
  { "keyCheck", "h", sb_native_key_check },
  { "keyDescribe", "h", sb_native_key_describe },
  { "keyInteger", "hsn", sb_native_key_integer },
  { "keyOctets", "hs", sb_native_key_octets },
  { "keyEquals", "hh", sb_native_key_equals },
  { "keyRead", "bsnb", sb_native_key_read },
  { "keyWrite", "hnsssb", sb_native_key_write },
  { "keyEncrypt", "hsb", sb_native_key_encrypt },
  { "keyDecrypt", "hsb", sb_native_key_decrypt },
  { "keyRecover", "hsb", sb_native_key_recover },
  { "keySign", "hsb", sb_native_key_sign },
  { "keyVerify", "hsbb", sb_native_key_verify },
  { "keySignMessage", "hb", sb_native_key_sign_message },
  { "keyVerifyMessage", "hbb", sb_native_key_verify_message },
  { "keyAgree", "hh", sb_native_key_agree },
  { "signatureToPair", "bn", sb_native_signature_to_pair },
  { "signatureFromPair", "b", sb_native_signature_from_pair },
  { NULL, NULL, NULL },
};
