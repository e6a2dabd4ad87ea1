! grep wrong "$1"
