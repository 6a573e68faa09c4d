from faceweb.cli import main

main()
