goal: Describe a.txt
maxRounds: 2
maker: maker
checker: checker
