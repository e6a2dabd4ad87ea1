# colleague.sh BRANCH FILE TEXT: somebody else pushes a commit.
set -e
cd "$WORK/other"
git fetch -q
git checkout -q --detach "origin/$1"
echo "$3" >"$2"
git add "$2"
git commit -qm "A colleague writes $2"
git push -q origin "HEAD:refs/heads/$1"
