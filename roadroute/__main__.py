from roadroute.cli.main import run_process

run_process()
