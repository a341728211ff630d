# What fails, and why. A scenario that is listed here and passes fails the test too.
#
# Not scored: the tasks scenarios need tools that become tasks at once, where ours do after 10 s,
# and http-custom-header-server-validation needs x-mcp-header, which is left out of listed schemas.
server:
  # These need a tool that demands a capability of the client, or that changes the list of tools.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-server-sends-tools-list-changed-on-subscription

  # These need resources under test://. Ours are the guide and the sandbox's files.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read

  # These need prompts of the suite's own, and prompts cannot be installed.
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - input-required-result-non-tool-request

  # A tool cannot call the client's model, or ask for its roots.
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-capability-check
  - input-required-result-multiple-input-requests

  # Only Sunaba asks the user, and only for approval. A tool cannot show a form of its own.
  - input-required-result-basic-elicitation
  - input-required-result-request-state
  - input-required-result-multi-round
  - input-required-result-missing-input-response
  - input-required-result-result-type
  - input-required-result-tampered-state
  - input-required-result-ignore-extra-params
