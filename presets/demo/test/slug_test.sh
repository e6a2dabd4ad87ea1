#!/bin/sh
failed=0
trap 'exit $failed' EXIT

expect() {
	got=$(sh slug.sh "$1")
	if [ "$got" = "$2" ]; then
		echo "ok   $1"
	else
		echo "FAIL $1: got '$got', want '$2'"
		failed=1
	fi
}

expect 'Hello World' 'hello-world'
expect 'Salt  &  Pepper' 'salt-pepper'
expect 'Ready, set, go!' 'ready-set-go'
