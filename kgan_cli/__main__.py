from kgan_cli.main import main

main()
