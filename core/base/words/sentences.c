/* SPDX-License-Identifier: MIT */

#include "base/words/sentences.h"

const SbSentence sb_code_sentences[] = {
  { "invalid_tool", N_ ("The tool has a mistake in it. Ask your assistant to correct it.") },
  { "invalid_arguments", N_ ("Something that was entered cannot be used. Check it and try again.") },
  { "invalid_config", N_ ("Sunaba’s preferences have a mistake in them.") },
  { "not_found", N_ ("Something that this needs is missing, or has been removed.") },
  { "permission_denied", N_ ("That is not allowed.") },
  { "network_denied", N_ ("A site that this needs may not be reached.") },
  { "settings_required", N_ ("A setting or an account has to be filled in first.") },
  { "approval_required", N_ ("This needs your approval first.") },
  { "timeout", N_ ("It took too long, and was stopped.") },
  { "memory_limit", N_ ("It needed too much memory, and was stopped.") },
  { "cpu_limit", N_ ("It kept the processor busy for too long, and was stopped.") },
  { "too_large", N_ ("It is too large for Sunaba to handle.") },
  { "busy", N_ ("Sunaba is busy with other work. Try again in a moment.") },
  { "cancelled", N_ ("It was stopped before it had finished.") },
  { "interrupted", N_ ("Sunaba’s background service stopped before this had finished.") },
  { "tool_error", N_ ("A tool or a server ran into a problem.") },
  { "sandbox_unavailable", N_ ("Tools cannot run, because this computer does not let Sunaba set up its sandbox. Show the details to whoever looks after it.") },
  { "internal_error", N_ ("Something went wrong inside Sunaba.") },
  { "ENOENT", N_ ("The file or folder is not there.") },
  { "EEXIST", N_ ("There is already a file or folder with that name.") },
  { "EACCES", N_ ("Sunaba is not allowed to use that file or folder.") },
  { "EPERM", N_ ("Sunaba is not allowed to use that file or folder.") },
  { "EROFS", N_ ("That folder can be read, but not changed.") },
  { "ENOSPC", N_ ("The disk is full. Free some space and try again.") },
  { "EDQUOT", N_ ("The space for files is used up. Remove some, or allow more in Preferences.") },
  { "EFBIG", N_ ("The file is too large.") },
  { "EISDIR", N_ ("That is a folder, where a file is needed.") },
  { "ENOTDIR", N_ ("That is a file, where a folder is needed.") },
  { "ENOTEMPTY", N_ ("The folder is not empty.") },
  { "ENAMETOOLONG", N_ ("The name is too long.") },
  { "ELOOP", N_ ("That is a link, and Sunaba does not follow links.") },
  { "EBUSY", N_ ("The file is in use. Try again in a moment.") },
  { "EIO", N_ ("A file or folder could not be read or written.") },
  { NULL },
};

const SbSentence sb_run_sentences[] = {
  { "quoted", N_ ("The tool failed, and says: “%s”") },
  { "network_denied", N_ ("The tool tried to reach %s, which it is not allowed to.") },
  { "tool_error", N_ ("The tool ran into a problem, and stopped. Your assistant can look into it.") },
  { "invalid_arguments", N_ ("The tool cannot use the input that it was given.") },
  { "permission_denied", N_ ("The tool tried to do something that it is not allowed to.") },
  { "approval_required", N_ ("The tool stopped, because it needed your approval.") },
  { "settings_required", N_ ("The tool stopped, because a setting or an account was missing.") },
  { "too_large", N_ ("The tool’s input or result was too large.") },
  { NULL },
};

const SbSentence sb_finding_sentences[] = {
  { "configuration", N_ ("Sunaba’s preferences have a mistake in them.") },
  { "disk", N_ ("There is no room for files, or their folder cannot be used.") },
  { "sandbox", N_ ("Tools cannot run, because this computer does not let Sunaba set up its sandbox. Show the details to whoever looks after it.") },
  { "engine", N_ ("Sunaba cannot run tools. Install Sunaba again.") },
  { "keyring", N_ ("The keyring, which protects passwords and keys, cannot be used.") },
  { "services", N_ ("A part of Sunaba does not work.") },
  { NULL },
};
