.PHONY: examples build install uninstall dist docs demo test soak cover e2e lint bench microbench fuzz pictures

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

# Many tests wait for a process, so twice as many run at once as there are cores. Vetting is for make lint.
GOTEST = go test -vet=off -timeout 45m -parallel $$((2 * $$(getconf _NPROCESSORS_ONLN)))

# CI adds RACE=-race, which needs a C compiler and takes about twice as long.
test:
	$(GOTEST) $(RACE) ./...

# Runs in full each test that uses the package internal/soak.
SOAK_FILES = $(shell grep -rl --include '*_test.go' '"loopgate/internal/soak"' .)
SOAK_TESTS = $(shell awk -F '[^[:alnum:]_]' '/^func / { name = $$2 } /soak\.[A-Z]/ { print name }' $(SOAK_FILES))
soak:
	LOOPGATE_SOAK=1 $(GOTEST) $(RACE) -run "^($$(echo $(sort $(SOAK_TESTS)) | tr ' ' '|'))$$" $(sort $(dir $(SOAK_FILES)))

cover:
	GOTEST="$(GOTEST)" sh .ci/cover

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
