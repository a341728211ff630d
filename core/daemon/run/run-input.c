/* SPDX-License-Identifier: MIT */

/* What the history keeps of a run's source and arguments. store/task.h has the members. */

#include "base/bounds.h"
#include "base/json-writer.h"
#include "daemon/policy/passwords.h"
#include "daemon/run/run-private.h"
#include "daemon/store/offered.h"

#define MAX_SOURCE_BYTES (256 * SB_KIB)
#define MAX_ARGUMENT_BYTES (64 * SB_KIB)

/* That of a server's tool is the server's, and is unknown until it has been listed. */
static char *
find_schema (SbRun *run)
{
  g_autoptr (SbQuery) query = NULL;
  SbJson owner = run->metadata != NULL ? sb_json_of (run->metadata->json) : SB_JSON_NONE;
  SbJson schema;
  SbOffered offered;

  if (sb_run_is_direct (run))
    {
      query = sb_offered_find (run->runner->store, run->name, &offered, NULL);
      owner = query != NULL ? offered.definition : SB_JSON_NONE;
    }

  if (owner.text == NULL)
    return NULL;

  schema = sb_json_get (owner, "inputSchema");
  return schema.text != NULL ? sb_json_dup (schema) : g_strdup ("{}");
}

/* A password that is passed on within the tree stays hidden, whatever the other schemas say. */
static GString *
hide_passwords (SbRun *run, SbJson schema, SbJson arguments)
{
  GString *shown = g_string_new (NULL);

  if (run->root->passwords == NULL)
    run->root->passwords = sb_mask_new ();
  run->had_password = sb_passwords_hide (schema, arguments, run->root->passwords, shown);
  return shown;
}

void
sb_run_keep_arguments (SbRun *run)
{
  SbJson arguments = sb_json_of_bytes (run->arguments);
  g_autoptr (GString) shown = NULL;
  g_autofree char *schema = NULL;

  if (run->has_kept_arguments)
    return;
  if (arguments.length <= strlen ("{}"))
    arguments = sb_json_of ("{}");
  else if ((schema = find_schema (run)) == NULL)
    return;

  if (sb_schema_has_password (sb_json_of (schema)))
    {
      shown = hide_passwords (run, sb_json_of (schema), arguments);
      arguments = sb_json_of_string (shown);
    }

  run->kept_arguments = arguments.length <= MAX_ARGUMENT_BYTES ? sb_json_dup (arguments) : NULL;
  run->has_kept_arguments = TRUE;
}

static gboolean
add_masked (GString *out, const char *key, SbJson value, SbMask *mask)
{
  g_autofree char *masked = sb_mask_json (mask, value);

  sb_json_add (out, key, masked != NULL ? sb_json_of (masked) : value);
  return masked != NULL;
}

char *
sb_run_write_input (SbRun *run)
{
  /* A copy, since the run's own tells the caller when it has hidden something of the output. */
  g_autoptr (SbMask) mask = sb_mask_new ();
  SbJson source = sb_json_of_bytes (run->source);
  GString *out = sb_json_new ('{');
  gboolean is_masked;

  sb_run_keep_arguments (run);
  sb_mask_add_all (mask, run->mask);
  if (run->root->passwords != NULL)
    sb_mask_add_all (mask, run->root->passwords);

  is_masked = add_masked (out, "arguments", sb_json_of (run->kept_arguments), mask);
  if (run->name == NULL && source.length <= MAX_SOURCE_BYTES)
    is_masked |= add_masked (out, "source", source, mask);
  if (run->name != NULL)
    sb_json_add_int (out, "installedMs", run->installed_ms);
  if (is_masked || run->had_password)
    sb_json_add_boolean (out, "isMasked", TRUE);
  if (run->overlay != NULL)
    sb_json_add_boolean (out, "dryRun", TRUE);
  if (run->sandbox != NULL)
    sb_json_add_string (out, "sandboxId", sb_named_sandbox_get_id (run->sandbox));
  sb_json_add_string (out, "type", run->type);
  return sb_json_end (out);
}
