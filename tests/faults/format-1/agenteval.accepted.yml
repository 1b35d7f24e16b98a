# Written by `agenteval accept`. An entry lapses when a new baseline replaces the one that it names.
- case: a
  metric: code_tool_selection
  score: 0
  reason: the search is being replaced
  baseline: none
  fingerprint: 7073a284c6b745b4
  section: live
  trials: []
- case: a
  metric: code_tool_arguments
  score: 0
  reason: the search is being replaced
  baseline: none
  fingerprint: 72575b9a642e8c52
  section: live
  trials: []
