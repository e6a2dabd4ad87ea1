#!/bin/sh
# install.sh install|uninstall PREFIX DESTDIR
set -eu
umask 022

files='bin/loopgate
share/man/man1/loopgate.1
share/bash-completion/completions/loopgate
share/zsh/site-functions/_loopgate
share/fish/vendor_completions.d/loopgate.fish
share/loopgate/spec.schema.json
share/loopgate/config.schema.json
share/doc/loopgate/LICENSE
share/doc/loopgate/NOTICES'

prefix=${2%/}
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#\~} ;; # not every shell expands PREFIX=~/x
/* | '') ;;
*) prefix=$PWD/$prefix ;;
esac
target=$3$prefix

if [ "$1" = uninstall ]; then
	if [ ! -e "$target/bin/loopgate" ]; then
		echo "There is no $target/bin/loopgate. If it is elsewhere, give the PREFIX that you installed with."
	else
		echo "Removing loopgate from $target. Your projects, config, vault and workspaces stay."
	fi
	for file in $files; do rm -f "$target/$file"; done
	rmdir "$target/share/loopgate" "$target/share/doc/loopgate" 2>/dev/null || true
	exit
fi

for file in $files; do
	folder=$target/${file%/*}
	if ! mkdir -p "$folder" 2>/dev/null || [ ! -w "$folder" ]; then
		echo "Cannot write in $folder. Choose a folder of yours, as in: make install PREFIX=\"\$HOME/.local\"" >&2
		exit 1
	fi
done

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/bin"
cp bin/loopgate "$stage/bin"
chmod 755 "$stage/bin/loopgate"
sh packaging/share.sh "$stage"
# By rename, since a loop that is running starts this file again for its hooks.
for file in $files; do
	cp "$stage/$file" "$target/$file.new"
	mv -f "$target/$file.new" "$target/$file"
done

echo "Installed $(bin/loopgate --version | sed 's/ version//') in $target/bin, with its man page and completions."
[ -z "$3" ] || exit 0
found=$(command -v loopgate || true)
case :$PATH: in
*:"$prefix/bin":* | *:"$prefix/bin/":*)
	[ "$found" -ef "$prefix/bin/loopgate" ] || echo "But $found comes first on your PATH. Remove it, or put $prefix/bin before it."
	;;
*)
	echo "$prefix/bin is not on your PATH. Add this to your shell's start-up file:"
	case ${SHELL:-} in
	*/fish) echo "  fish_add_path \"$prefix/bin\"" ;;
	*) echo "  export PATH=\"$prefix/bin:\$PATH\"" ;;
	esac
	;;
esac
case ${SHELL:-} in
*/zsh) echo "For completions, put this before compinit in .zshrc:" && echo "  fpath+=(\"$prefix/share/zsh/site-functions\")" ;;
esac
echo "Then try: loopgate demo"
