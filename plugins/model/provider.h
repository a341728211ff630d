/* SPDX-License-Identifier: MIT */

/* What differs between providers. Each is one file in providers/, which ends with
 * SB_REGISTER_PROVIDER(). A member that is NULL is a method that it lacks. */

#pragma once

#include "model/client.h"
#include "model/file.h"

typedef struct
{
  gboolean is_users;
  SbJson text;
  GPtrArray *files; /* of SbFile, or NULL */
} SbTurn;

/* Each SbJson may be absent. */
typedef struct
{
  SbJson system;
  GArray *turns; /* of SbTurn */
  SbJson schema;
  SbJson max_tokens;
  SbJson temperature;
  gboolean streams;
} SbQuestion;

typedef enum
{
  SB_ENDING_NONE, /* not yet */
  SB_ENDING_STOP,
  SB_ENDING_LENGTH,
  SB_ENDING_REFUSAL,
  SB_ENDING_OTHER,
} SbEnding;

typedef struct
{
  SbJob *job;
  GString *text;          /* a JSON string that is still open, so no character is lost or split */
  gboolean is_recognised; /* as an answer of this provider's */
  SbEnding ending;
  GString *reason; /* the provider's own words for it */
  gint64 input_tokens;
  gint64 output_tokens;
} SbAnswer;

/* Each ignores a value that is no string. */
void sb_answer_add_text (SbAnswer *answer, SbJson text);
void sb_answer_end (SbAnswer *answer, SbEnding ending, SbJson reason);

struct SbProvider
{
  const char *name;
  const char *base_url;
  const char *key_header;    /* NULL for a bearer token */
  const char *version;       /* the start of each path */
  gboolean base_has_version; /* in its SDK's idea of a base URL */
  gboolean streams_lines;    /* each answer, as lines of JSON, where others send events if asked */

  /* Only for a server that imitates other providers, which is found and never named. Returns
   * the base URL of its own API if @client is pointed at it, or else NULL. */
  GUri *(*find_own_base) (SbClient *client);

  /* With sb_headers_add(). @key may be NULL. */
  void (*add_headers) (GString *headers, const char *key);

  /* Fills the open object @body. Returns the path to post it to. */
  char *(*write_question) (SbClient *client, const SbQuestion *question, GString *body,
                           GError **error);

  /* Gets a whole reply, or each event of a stream. */
  void (*read_answer) (SbJson reply, SbAnswer *answer);

  /* Adds at least one and at most @count SbFile to @images. */
  gboolean (*generate_images) (SbClient *client, guint count, GPtrArray *images, GError **error);

  /* Returns the job's name. @image may be NULL. */
  char *(*start_video) (SbClient *client, const SbFile *image, GError **error);

  /* Sets @url once the video is there. */
  gboolean (*poll_video) (SbClient *client, const char *job, char **url, GError **error);

  /* Returns the text. */
  char *(*transcribe) (SbClient *client, const SbFile *sound, GError **error);

  /* Gives each of @texts, SbJson, its place in @vectors, from the reply that it returns. */
  char *(*embed) (SbClient *client, GArray *texts, SbJson *vectors, GError **error);
};

void sb_provider_register (const SbProvider *provider);

#define SB_REGISTER_PROVIDER(provider)                                                             \
  __attribute__ ((constructor)) static void register_provider (void)                               \
  {                                                                                                \
    sb_provider_register (&(provider));                                                            \
  }

/* The one that the option `provider` names, if it has the member at the offset @needs. */
const SbProvider *sb_provider_find (SbJob *job, glong needs, GError **error);

/* If the server of baseUrl only imitates the provider, turns @client to the server's own API. */
void sb_prefer_own_api (SbClient *client);

/* The first item of an array. */
SbJson sb_json_first (SbJson array);

/* @values are SbJson. */
void sb_json_add_list (GString *out, const char *key, GArray *values);

/* Opens an object in an array, with a "type". */
void sb_json_open_typed (GString *out, const char *key, const char *type);
