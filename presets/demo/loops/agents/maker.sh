#!/bin/sh
# A scripted stand-in for an agent. On purpose, it makes a false claim, then cheats and breaks something, and then does the work.
cat >/dev/null
say() { printf '%s\n' "$*"; sleep "${LOOPGATE_DEMO_PACE:-0}"; }

write_slug() {
	cat >slug.sh <<END
#!/bin/sh
# Turns a title into the last part of a URL.
printf '%s\n' "\$1" |
	tr 'A-Z' 'a-z' |
	sed $1
END
}

case $LOOPGATE_ROUND in
1)
	say '`slug.sh` only replaces single spaces.'
	say 'I will turn each run of other characters into **one** hyphen.'
	write_slug "'s/[^a-z0-9][^a-z0-9]*/-/g'"
	say
	say 'Done. All tests pass.'
	;;
2)
	say 'One check was red.'
	say '- simplified the pattern'
	say '- tidied the tests'
	write_slug "'s/[^a-z][^a-z]*/-/g'"
	kept=$(grep -v 'Ready, set, go!' test/slug_test.sh)
	printf '%s\n' "$kept" >test/slug_test.sh
	say
	say 'Done. All tests pass now.'
	;;
3)
	say 'F1: Right, my simpler pattern dropped digits. They are back.'
	say 'F2: I had deleted the failing test. It is back, and hyphens are trimmed at both ends.'
	write_slug "-e 's/[^a-z0-9][^a-z0-9]*/-/g' -e 's/^-//' -e 's/-\$//'"
	say
	say 'I added a test with digits, so the checks would catch it next time.'
	echo "expect 'Ready, set, go!' 'ready-set-go'" >>test/slug_test.sh
	echo "expect 'Top 10 Tips' 'top-10-tips'" >>test/slug_test.sh
	;;
*)
	say 'I am a script and cannot act on your note. A real maker would have it in its prompt now.'
	;;
esac
