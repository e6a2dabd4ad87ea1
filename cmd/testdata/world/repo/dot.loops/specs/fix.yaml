goal: Make a.txt say new
rules: [a.txt says new]
autonomy: L2
maker: maker
checker: checker
checks: [{name: tests, run: grep new a.txt}]
