from hiero.cli import main

main()
