# Gives the repository a bare remote, a colleague's clone of it in $WORK/other, and the stand-in gh.
set -e
git init -q --bare -b main "$WORK/remote.git"
git remote add origin "$WORK/remote.git"
git push -qu origin main
git clone -q "$WORK/remote.git" "$WORK/other"
cp "$WORK/forge/gh" "$WORK/bin/gh"
chmod +x "$WORK/bin/gh"
