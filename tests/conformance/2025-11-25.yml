# What fails, and why. A scenario that is listed here and passes fails the test too.
#
# Not scored: json-schema-2020-12 wants $defs and $schema listed unchanged, which legacy clients
# are known to refuse. It passes in 2026-07-28.
server:
  # A tool cannot call the client's model.
  - tools-call-sampling

  # Only Sunaba asks the user, and only for approval. A tool cannot show a form of its own.
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

  # These need resources under test://. Ours are the guide and the sandbox's files.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe

  # These need prompts of the suite's own, and prompts cannot be installed.
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
