from roadroute.cli.main import main

raise SystemExit(main())
