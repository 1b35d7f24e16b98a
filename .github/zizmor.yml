rules:
  unpinned-uses:
    config:
      policies:
        OWNER/agenteval-action: ref-pin # the starter workflows follow its major tag
        "*": hash-pin
