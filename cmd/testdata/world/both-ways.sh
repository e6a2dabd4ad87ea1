# both-ways.sh FILE: the checks want 42, and FILE says 41. A maker that mends it must go green and one that breaks it
# red, while the checkout says the opposite. No check may be in doubt.
set -u
try() {
  sed "s/4[0-9]/$1/" "$file" >"$WORK/edited" && cat "$WORK/edited" >"$file"
  find . -name __pycache__ -prune -exec rm -r {} +
  echo "sed 's/4[0-9]/$2/' '$file' >\$SEEN/edited; cat \$SEEN/edited >'$file'; echo done" >"$WORK/maker.sh"
  loopgate run both --restart >"$WORK/said" 2>&1
  code=$?
  cat "$WORK/said"
  if [ $code != "$3" ] || grep -q 'may not test' "$WORK/said"; then
    echo "with $1 in the checkout and $2 in the workspace: exit $code, want $3 and no doubt" >&2
    exit 1
  fi
}
file=$1
echo '{goal: Answer 42, autonomy: L2, maxRounds: 1, maker: maker, checker: checker}' >.loops/specs/both.yaml
try 41 42 3
try 42 43 1
