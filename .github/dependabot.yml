version: 2
updates:
  - package-ecosystem: github-actions
    directories: [/, /templates/workflows]
    ignore:
      - dependency-name: OWNER/agenteval-action
    schedule:
      interval: monthly
    cooldown:
      default-days: 7 # a poisoned release is usually withdrawn within days
    groups:
      actions:
        patterns: ["*"]

  # The locks must agree with each other, so take these as a prompt to run `make lock`.
  - package-ecosystem: pip
    directory: /requirements
    schedule:
      interval: monthly
    cooldown:
      default-days: 7
    groups:
      python:
        patterns: ["*"]
