#!/bin/sh
# Prints the licence of everything that is linked into the binary, for the GOOS and GOARCH of the environment.
set -eu

# notice NAME FOLDER
notice() {
	found=
	for file in "$2"/[LlCcNnPp]*; do
		case $(echo "${file##*/}" | tr '[:upper:]' '[:lower:]') in
		*.go) continue ;;
		licen[cs]e* | copying* | notice* | patents*) [ -f "$file" ] || continue ;;
		*) continue ;;
		esac
		found=yes
		printf '\n======== %s: %s\n\n' "$1" "${file##*/}"
		cat "$file"
	done
	[ -n "$found" ] || { echo "$1 is linked into loopgate, and $2 holds no licence for it" >&2 && exit 1; }
}

modules=$(CGO_ENABLED=0 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/loopgate)
echo "loopgate's binary includes the software below, under the terms that follow each name."

# Some packagers move Go's licence out of GOROOT. golang.org/x/sys has the same one.
go=$(go env GOROOT)
[ -f "$go/LICENSE" ] || go=$(go list -m -f '{{.Dir}}' golang.org/x/sys)
notice "The Go standard library" "$go"

echo "$modules" | LC_ALL=C sort -u | while read -r module folder; do
	[ -z "$module" ] || notice "$module" "$folder"
done
