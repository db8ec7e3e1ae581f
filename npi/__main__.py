from npi.cli.main import main

main()
