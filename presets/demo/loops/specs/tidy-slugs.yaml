goal: Make slug.sh drop punctuation and stray hyphens
rules:
  - A run of spaces or punctuation becomes one hyphen
  - A slug never starts or ends with a hyphen
  - Titles that gave a good slug before give the same one now
autonomy: L2
maker: scripted-maker
checker: scripted-checker
