.PHONY: examples build install uninstall dist docs demo test e2e lint bench microbench fuzz pictures

FUZZTIME ?= 20s
PREFIX ?= $(HOME)/.local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

build:
	sh packaging/build.sh bin/loopgate

install: build
	@sh packaging/install.sh install "$(PREFIX)" "$(DESTDIR)"

uninstall:
	@sh packaging/install.sh uninstall "$(PREFIX)" "$(DESTDIR)"

dist: build
	@sh packaging/dist.sh $(PLATFORMS)

# Writes again what is generated: the command and key references, and the Claude Code plugin.
docs:
	go test ./cmd -run '^TestCommandReference$$' -update
	go test ./tui -run '^TestKeysPage$$' -update
	go test ./agents/install -run '^TestPluginMatchesThePrompts$$' -update

demo: build
	@bin/loopgate demo

# CI adds RACE=-race, which needs a C compiler and takes about twice as long.
test:
	go test $(RACE) -timeout 45m ./...

e2e:
	bash e2e/run.sh

lint:
	go vet -tags e2e ./...
	golangci-lint run ./...

# ROWS='startup stats' measures only those. The research benchmarks are simulations that take minutes: see docs/research.md.
bench: build
	go run ./bench $(ROWS)
	$(if $(ROWS),,$(MAKE) microbench)

microbench:
	go test -p 1 -run '^$$' -bench . -benchmem -benchtime 300ms \
		$$(grep -rl --include '*_test.go' '^func Benchmark' . | sed 's|/[^/]*$$||' | sort -u | grep -v /research)

# make test runs each fuzz target on its seeds; this searches beyond them.
fuzz:
	@go test -list '^Fuzz' ./... | awk '/^Fuzz/ { names[n++] = $$1 } /^ok/ { while (n) print $$2, names[--n] }' | \
	while read -r package name; do go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s "$$package" || exit; done

pictures:
	go run ./tui/pictures

# Records the sample runs again. Their projects need python3 and make.
examples:
	go run ./cmd/record-examples examples/test-fix examples/dep-bump examples/readme-sync
