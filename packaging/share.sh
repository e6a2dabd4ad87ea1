#!/bin/sh
# share.sh FOLDER writes all that goes beside the binary, laid out as under a prefix. It needs bin/loopgate.
set -eu

# put PATH COMMAND...
put() {
	file=$folder/share/$1
	shift
	mkdir -p "${file%/*}"
	"$@" >"$file"
}

folder=$1
put man/man1/loopgate.1 bin/loopgate man
put bash-completion/completions/loopgate bin/loopgate completion bash
put zsh/site-functions/_loopgate bin/loopgate completion zsh
put fish/vendor_completions.d/loopgate.fish bin/loopgate completion fish
put loopgate/spec.schema.json bin/loopgate schema spec
put loopgate/config.schema.json bin/loopgate schema config
put doc/loopgate/LICENSE cat LICENSE
put doc/loopgate/NOTICES sh packaging/notices.sh
