#!/bin/sh
# dist.sh OS/ARCH... writes an archive for each platform in dist/, and their checksums. It needs bin/loopgate.
set -eu
umask 022

version=$(bin/loopgate --version)
version=${version##* }
if [ -e .git ] && tags=$(git tag --points-at HEAD 'v[0-9]*') && [ -n "$tags" ] && ! echo "$tags" | grep -qxF "v${version%%+*}"; then
	echo "This commit is tagged $tags, but internal/version/version.go says ${version%%+*}. Make them agree." >&2
	exit 1
fi

# No archive names the user who built it.
case $(tar --version 2>&1) in
*GNU*) owner='--owner=0 --group=0 --numeric-owner' ;;
*bsdtar*) owner='--uid 0 --gid 0 --numeric-owner' ;;
*) owner= ;;
esac

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/dist"
for platform; do
	name=loopgate-$version-${platform%/*}-${platform#*/}
	echo "dist/$name.tar.gz"
	(
		export GOOS="${platform%/*}" GOARCH="${platform#*/}"
		sh packaging/build.sh "$stage/$name/bin/loopgate"
		sh packaging/share.sh "$stage/$name"
	)
	# Files only: unpacked into a prefix, an entry for a folder would reset that folder's mode and owner.
	# shellcheck disable=SC2046,SC2086
	(cd "$stage" && COPYFILE_DISABLE=1 tar -c --format ustar $owner -f "dist/$name.tar" $(find "$name" -type f | LC_ALL=C sort))
	gzip -n "$stage/dist/$name.tar"
done

sum=sha256sum
command -v sha256sum >/dev/null || sum='shasum -a 256'
(cd "$stage/dist" && $sum loopgate-*.tar.gz >SHA256SUMS)
rm -rf dist
mv "$stage/dist" dist
echo dist/SHA256SUMS
