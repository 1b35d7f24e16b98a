from agenteval_action.cli import main

raise SystemExit(main())
