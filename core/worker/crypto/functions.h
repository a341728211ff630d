/* SPDX-License-Identifier: MIT */

/* The native functions that natives.c gathers from the other files. */

#pragma once

#include "worker/engine.h"

/* digest.c */
SbValue sb_native_hash_new (const SbValue *args);
SbValue sb_native_hash_describe (const SbValue *args);
SbValue sb_native_hash_copy (const SbValue *args);
SbValue sb_native_hash_update (const SbValue *args);
SbValue sb_native_hash_finish (const SbValue *args);
SbValue sb_native_hmac_new (const SbValue *args);
SbValue sb_native_hmac_update (const SbValue *args);
SbValue sb_native_hmac_finish (const SbValue *args);
SbValue sb_native_kdf_derive (const SbValue *args);

/* cipher.c */
SbValue sb_native_cipher_describe (const SbValue *args);
SbValue sb_native_cipher_new (const SbValue *args);
SbValue sb_native_cipher_set_padding (const SbValue *args);
SbValue sb_native_cipher_authenticate (const SbValue *args);
SbValue sb_native_cipher_update (const SbValue *args);
SbValue sb_native_cipher_finish (const SbValue *args);
SbValue sb_native_cipher_exchange_tag (const SbValue *args);

/* key.c */
SbValue sb_native_key_generate (const SbValue *args);
SbValue sb_native_key_assemble (const SbValue *args);
SbValue sb_native_key_check (const SbValue *args);
SbValue sb_native_key_describe (const SbValue *args);
SbValue sb_native_key_integer (const SbValue *args);
SbValue sb_native_key_octets (const SbValue *args);
SbValue sb_native_key_equals (const SbValue *args);

/* key-formats.c */
SbValue sb_native_key_read (const SbValue *args);
SbValue sb_native_key_write (const SbValue *args);

/* key-operations.c */
SbValue sb_native_key_encrypt (const SbValue *args);
SbValue sb_native_key_decrypt (const SbValue *args);
SbValue sb_native_key_recover (const SbValue *args);
SbValue sb_native_key_sign (const SbValue *args);
SbValue sb_native_key_verify (const SbValue *args);
SbValue sb_native_key_sign_message (const SbValue *args);
SbValue sb_native_key_verify_message (const SbValue *args);
SbValue sb_native_key_agree (const SbValue *args);
SbValue sb_native_signature_to_pair (const SbValue *args);
SbValue sb_native_signature_from_pair (const SbValue *args);
