from moodgraph.cli.main import main

main()
