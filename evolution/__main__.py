from evolution.cli import main

main()
