goal: Make test_no_cent_is_lost pass
rules:
  - The shares always add up to the bill
  - A bill or refund that split evenly before splits the same way now
autonomy: L2
maker: scripted-maker
checker: scripted-checker
checks:
  - {name: tests, run: python3 -B -m unittest}
