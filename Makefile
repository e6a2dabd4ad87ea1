.PHONY: examples build demo test e2e lint bench fuzz pictures

FUZZTIME ?= 20s

build:
	CGO_ENABLED=0 go build -trimpath -o bin/loopgate ./cmd/loopgate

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

bench:
	go test -run '^$$' -bench . -benchmem -timeout 1h ./...

# make test runs each fuzz target on its seeds; this searches beyond them.
fuzz:
	@go test -list '^Fuzz' ./... | awk '/^Fuzz/ { names[n++] = $$1 } /^ok/ { while (n) print $$2, names[--n] }' | \
	while read -r package name; do go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s "$$package" || exit; done

pictures:
	go run ./tui/pictures

# Records the sample runs again. Their projects need python3 and make.
examples:
	go run ./cmd/record-examples examples/test-fix examples/dep-bump examples/readme-sync
