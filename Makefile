# make test needs only Go. TESTFLAGS=-race also needs a C compiler.
TESTFLAGS ?=
BENCHFLAGS ?=
AIMOCK := integration/bench/aimock
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := $(CURDIR)/bin/golangci-lint
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

# The frameworks take minutes to build, so make test leaves their module out.
SLOW_MODULES := $(patsubst %/go.mod,%,$(wildcard examples/frameworks/go.mod))
MODULES := . $(patsubst %/go.mod,%,$(wildcard examples/sdk/go.mod integration/go.mod))

in_each = @set -e; for module in $(1); do echo "== $$module"; (cd $$module && $(2)); done

.PHONY: test test-frameworks vet lint bench dist

test:
	$(call in_each,$(MODULES),go test $(TESTFLAGS) ./...)

test-frameworks:
	$(call in_each,$(SLOW_MODULES),go test $(TESTFLAGS) ./...)

vet:
	$(call in_each,$(MODULES) $(SLOW_MODULES),go vet ./...)

lint: $(GOLANGCI_LINT)
	$(call in_each,$(MODULES) $(SLOW_MODULES),$(GOLANGCI_LINT) run ./...)

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# Needs Linux and npm. BENCHFLAGS=-h lists the sections and flags.
bench: $(AIMOCK)/node_modules
	cd integration && go run ./bench $(BENCHFLAGS)

# aimock has no dependencies, so its exact version pins everything.
$(AIMOCK)/node_modules: $(AIMOCK)/package.json
	cd $(AIMOCK) && npm install --ignore-scripts --no-package-lock --no-audit --no-fund
	@touch $@

dist:
	@set -e; for platform in $(PLATFORMS); do echo "== $$platform"; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -trimpath \
			-ldflags '-s -w -X main.version=$(VERSION)' -o dist/$${platform%/*}-$${platform#*/}/ ./cmd/understudy; \
	done
