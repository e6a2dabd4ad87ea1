#!/bin/sh
# Stands first on PATH under the name of a program, and runs the real one so that its tests are listed.
bin=${0%/*} name=${0##*/}
folder=${bin%/*}
rest=:$PATH:
while :; do
	case $rest in
	*":$bin:"*) rest=${rest%%":$bin:"*}:${rest#*":$bin:"} ;;
	*) break ;;
	esac
done
rest=${rest#:} rest=${rest%:}
real=$(PATH=$rest && command -v "$name") || { echo "$name: not found" >&2; exit 127; }
# A version manager may look the program up on PATH again.
[ "$LOOPGATE_SHIM" != "$0 $1 $2 $3" ] || PATH=$rest
export LOOPGATE_SHIM="$0 $1 $2 $3"
[ "$LOOPGATE_TESTING" != "$folder" ] || exec "$real" "$@"

case $name in
node)
	case $NODE_OPTIONS in *"$folder"*) ;; *) export NODE_OPTIONS="--require $folder/node.cjs $NODE_OPTIONS" ;; esac
	;;
py*)
	case $PYTHONPATH in *"$folder"*) ;; *) export PYTHONPATH="$folder/python${PYTHONPATH:+:$PYTHONPATH}" ;; esac
	;;
cargo) # a quiet run prints dots in place of names
	if [ "$1" = test ]; then
		PATH=$rest
		for word; do
			shift
			case $word in -q | --quiet) ;; *) set -- "$@" "$word" ;; esac
		done
	fi
	;;
go)
	[ "$1" != -C ] || [ "$3" != test ] || { dir=$2 && shift 3 && set -- test -C "$dir" "$@"; }
	[ "$1" = test ] && [ -x "$folder/loopgate" ] || exec "$real" "$@"
	PATH=$rest # go's test cache depends on it
	unset LOOPGATE_SHIM
	export LOOPGATE_TESTING="$folder"
	for word; do
		case ${word%%=*} in -c | -n | -h | -help | --help | -list | --list | -bench | --bench | -fuzz | --fuzz | -test.*) exec "$real" "$@" ;; esac
	done
	shift
	[ -z "$LOOPGATE_UNCACHED" ] || export GOFLAGS="$("$real" env GOFLAGS) -count=1"
	json() {
		case $1 in
		-C) dir=$2 && shift 2 && "$real" test -C "$dir" -json "$@" ;;
		-C=*) dir=$1 && shift && "$real" test "$dir" -json "$@" ;;
		*) "$real" test -json "$@" ;;
		esac
	}
	{ code=$({ { json "$@" 3>&- 4>&-; echo $? >&3; } | "$folder/loopgate" lg-go-test "$folder" "$@" >&4 3>&-; } 3>&1); } 4>&1
	exit "${code:-1}"
	;;
esac
exec "$real" "$@"
