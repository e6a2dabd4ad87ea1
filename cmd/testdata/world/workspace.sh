# workspace.sh RUN prints the path of the run's workspace.
loopgate status "$1" --json | sed 's/.*"workspace":"\([^"]*\)".*/\1/'
