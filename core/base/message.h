/* SPDX-License-Identifier: MIT */

/* Between the plugin header's messages and SbJson. */

#pragma once

#include "base/json.h"
#include "sunaba-plugin.h"

static inline sunaba_message
sb_message (SbJson json, int fd)
{
  return (sunaba_message){ json.text, json.length, fd };
}

static inline SbJson
sb_message_json (const sunaba_message *message)
{
  return message != NULL ? sb_json_view (message->json, message->length) : SB_JSON_NONE;
}
