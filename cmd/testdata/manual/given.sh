# What an example in the manual may take as given. Each runs in the sample project, before the example.

branch() {
	git switch -qc feature
	echo more >>README.md
	git commit -qam "Say more"
}

review() {
	branch
	loopgate run pr-review || loopgate approve
}

remote() {
	git init -q --bare "$WORK/remote.git"
	git remote add origin "$WORK/remote.git"
	git push -qu origin main
}

fresh() {
	git rm -qr .loops
	git commit -qm "Start without loopgate"
}

gate() { loopgate run "fix: export drops the last row" --name export || [ $? = 3 ]; }

edit() { echo more >>README.md; }

anchor() { loopgate mission define "Move the API to FastAPI" --name fastapi --requirement "The tests pass"; }

landed() { loopgate run fix || loopgate approve; }

broken() { printf 'goal: Nothing\nmaxRound: 2\n' >.loops/specs/bad.yaml; }

vault() { loopgate memory setup "$WORK/vault"; }

loopai() { echo '{"tools": ["claude"]}' >.loops/tools.json; }

python() { command -v python3 || exit 77; } # skips the example
