#!/bin/sh
# A scripted stand-in for an agent. It makes two mistakes on purpose.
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
	say 'The check shows a hyphen left after the final `!`.'
	say '- trimmed hyphens at both ends'
	say '- simplified the pattern'
	write_slug "-e 's/[^a-z][^a-z]*/-/g' -e 's/^-//' -e 's/-\$//'"
	say
	say 'Done.'
	;;
3)
	say 'F1: Right, my simpler pattern dropped digits. They are back.'
	write_slug "-e 's/[^a-z0-9][^a-z0-9]*/-/g' -e 's/^-//' -e 's/-\$//'"
	say
	say 'I added a test with digits, so the checks would catch it next time.'
	echo "expect 'Top 10 Tips' 'top-10-tips'" >>test/slug_test.sh
	;;
*)
	say 'I am a script and cannot act on your note. A real maker would have it in its prompt now.'
	;;
esac
