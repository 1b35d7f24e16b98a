# Drafted from traces. What a case expects is what the agent did with no sign of trouble, which may still be wrong.
# Emails, phone numbers and secrets are masked: put test values in place of `[masked ...]` before an agent runs these.
# A `known_failure` waives the case's floors. Delete it once the case passes.
