goal: Make the README match the project's real commands
rules:
  - Every make target in the README is in the Makefile
inputs: [README.md, Makefile]
autonomy: L2
scope: [README.md]
maker: scripted-maker
checker: scripted-checker
checks:
  - name: targets
    run: make -s $(grep -o 'make [a-z]*' README.md | cut -d' ' -f2)
