"""The GitHub Action's door. `action.yml` runs it in stages, so that the agent's stage never holds the token."""
