from findk.cli import main

main()
