from privgauge.cli import main

main()
