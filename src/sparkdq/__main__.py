from sparkdq.cli import main

main()
