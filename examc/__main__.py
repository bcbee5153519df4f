from examc.cli import main

main(prog_name="examc")
