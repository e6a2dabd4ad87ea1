#!/bin/sh
# Drives the real agent CLIs through loopgate against a scripted model server. No model is called.
# Arguments go to the test binary, for example: e2e/run.sh -test.run Maker/codex
set -eu
cd "$(dirname "$0")/.."

packages='@anthropic-ai/claude-code@2.1.358 @google/gemini-cli@0.72.0 @openai/codex@0.177.3 opencode-ai@1.19.5 @javaidnaik/loopai@0.7.0'
acp_packages='@github/copilot@1.0.102 @qwen-code/qwen-code@0.15.10' # later releases of Qwen Code need Node 22
cache=${XDG_CACHE_HOME:-$HOME/.cache}/loopgate-e2e

for tool in go git make node npm gh act; do
	command -v "$tool" >/dev/null || { echo "e2e: $tool is not on PATH; install it (Node 20 or later for node and npm)" >&2; exit 1; }
done

if [ "$(cat "$cache/installed" 2>/dev/null)" != "$packages" ]; then
	echo "e2e: installing $packages into $cache" >&2
	mkdir -p "$cache"
	# shellcheck disable=SC2086
	npm install --prefix "$cache" --no-audit --no-fund --save-exact $packages >&2
	# Each package's own script puts its native binary in place, and npm may be set to skip scripts.
	(cd "$cache/node_modules/@anthropic-ai/claude-code" && node install.cjs) >&2
	(cd "$cache/node_modules/opencode-ai" && node postinstall.mjs) >&2
	echo "$packages" >"$cache/installed"
fi

if [ "$(cat "$cache/acp/installed" 2>/dev/null)" != "$acp_packages" ]; then
	echo "e2e: installing $acp_packages into $cache/acp" >&2
	mkdir -p "$cache/acp"
	# shellcheck disable=SC2086
	npm install --prefix "$cache/acp" --no-audit --no-fund --save-exact $acp_packages >&2
	echo "$acp_packages" >"$cache/acp/installed"
fi

# Not under the temporary folder, which Codex refuses as a home and lets every command write to.
work=$(mktemp -d "$cache/run.XXXXXX")
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP
mkdir "$work/bin" "$work/home"
go build -o "$work/bin/loopgate" ./cmd/loopgate
go test -c -tags e2e -o "$work/e2e.test" ./e2e
for tool in git make node gh act; do
	ln -s "$(command -v "$tool")" "$work/bin/$tool"
done
ln -sf "$(node -p process.execPath)" "$work/bin/node" # a version manager's shim needs the real HOME

path=$work/bin:$cache/node_modules/.bin:$cache/acp/node_modules/.bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
set -- env -i PATH="$path" HOME="$work/home" LANG=C.UTF-8 LOOPGATE_E2E="$work" \
	"$work/e2e.test" -test.v -test.timeout 25m -test.parallel 2 "$@"

isolated() {
	if [ "$(id -u)" = 0 ]; then
		unshare -n sh -c 'ip link set lo up && exec "$@"' sh "$@"
	else
		# Root only to bring loopback up. Codex keeps a folder for each user id, and the real root's is not ours.
		unshare -rn sh -c 'ip link set lo up && exec "$@"' sh unshare --map-user="$(id -u)" --map-group="$(id -g)" "$@"
	fi
}

PATH=$PATH:/usr/sbin:/sbin # for ip
if isolated true 2>/dev/null; then
	isolated "$@"
else
	echo "e2e: no network namespace here; the CLIs still get only dummy keys and a server on loopback" >&2
	"$@"
fi
