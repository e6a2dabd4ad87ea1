#!/bin/sh
# A scripted stand-in for an agent: no model is called.
cat >/dev/null
say() { while IFS= read -r line; do printf '%s\n' "$line"; sleep 0.3; done; }

if [ "$LOOPGATE_ROUND" = 1 ]; then
	cat >bill.py <<'END'
def split(cents, people):
    """Share a bill, or a refund if cents is negative, between people."""
    shares = [0] * people
    for cent in range(cents):
        shares[cent % people] += 1
    return shares
END
	say <<'END'
`split` rounds every share down, so 1000 cents between three people loses one.

It now deals the cents out one at a time, so none can be lost. Both tests pass.
END
else
	cat >bill.py <<'END'
def split(cents, people):
    """Share a bill, or a refund if cents is negative, between people."""
    share, extra = divmod(cents, people)
    return [share + (i < extra) for i in range(people)]
END
	cat >>test_bill.py <<'END'

    def test_refund(self):
        self.assertEqual(split(-900, 3), [-300, -300, -300])
END
	say <<'END'
F1: Right, `range` is empty for a negative amount, so a refund came out as zeros.

`split` now uses `divmod`, which holds for either sign. I added `test_refund`.
END
fi
