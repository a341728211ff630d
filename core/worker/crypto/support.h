/* SPDX-License-Identifier: MIT */

/* What the native functions over libcrypto share. */

#pragma once

#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/params.h>

#include "worker/engine.h"

#define SB_UNDEFINED ((SbValue){ .type = SB_VALUE_UNDEFINED })

/* Parses lines of "name=value" into the types that @known gives them. A name
 * that starts with "hex" has its value in hexadecimal.
 * Returns: (transfer full) (nullable) */
OSSL_PARAM *sb_crypto_parse_params (const char *text, const OSSL_PARAM *known);

/* Empties OpenSSL's queue of errors into a result that throws the first. */
SbValue sb_crypto_error (void);

/* Takes @key. If it is NULL, the result is sb_crypto_error(). */
SbValue sb_crypto_key_value (EVP_PKEY *key);

/* Never NULL, which OpenSSL takes for "keep what you have" rather than "empty". */
static inline guchar *
sb_crypto_bytes (const SbValue *value)
{
  return (guchar *) (value->data != NULL ? value->data : "");
}

/* Takes @bytes. */
static inline SbValue
sb_crypto_bytes_value (gpointer bytes, gsize length)
{
  return sb_value_data (SB_VALUE_BYTES, bytes, length, bytes);
}

/* Takes @text. */
static inline SbValue
sb_crypto_text_value (char *text)
{
  return sb_value_data (SB_VALUE_STRING, text, strlen (text), text);
}

static inline SbValue
sb_crypto_check (gboolean ok)
{
  return ok ? SB_UNDEFINED : sb_crypto_error ();
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BIGNUM, BN_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_CIPHER, EVP_CIPHER_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_PKEY_CTX, EVP_PKEY_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OSSL_PARAM, OSSL_PARAM_free)
