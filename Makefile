# A thin front for CMake. Only plain `make` never installs anything.
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 600
MAKEFLAGS += --no-print-directory

# $(call build,DIRECTORY,CMAKE OPTIONS,TARGETS)
build = cmake -S . -B $(1) --log-level=WARNING $(2) && \
	cmake --build $(1) --parallel $(JOBS) $(if $(3),--target $(3))
need = @tools/install-packages.sh
run_tests = ctest --test-dir $(1) --parallel $(JOBS) --output-on-failure --no-tests=error

.PHONY: all demo test test-plain test-sanitized test-threads test-install test-browser \
	lint format docs bench fuzz package clean
.NOTPARALLEL:

all:
	$(call build,build)

demo:
	$(need) build
	$(call build,build)
	@echo; echo '$$ build/waitless check examples/tile_sum.s'; echo
	@build/waitless check examples/tile_sum.s; test $$? -eq 1
	@echo; echo 'That fault is real. To see its repair: build/waitless fix examples/tile_sum.s --diff'

test: test-plain test-sanitized

test-plain:
	$(need) build test
	$(call build,build,-DWAITLESS_TESTS=ON)
	$(call run_tests,build)

# The plain run has done the comparison with LLVM's opcodes, and every seed of the random tests.
FEWER_SEEDS = WAITLESS_SEEDS=80 RANDOM_PROGRAMS=75 WAITLESS_PROGRAMS=40 WAITLESS_MODULES=8 SEEDS=8
test-sanitized:
	$(need) build test
	$(call build,build-sanitized,-DWAITLESS_TESTS=ON -DCMAKE_BUILD_TYPE=Debug \
		-DCMAKE_C_FLAGS=-O1 -DCMAKE_C_FLAGS_DEBUG=-g1 "-DWAITLESS_SANITIZE=address;undefined")
	$(FEWER_SEEDS) $(call run_tests,build-sanitized) --exclude-regex isa_opcodes

# The tests that use several threads, under ThreadSanitizer.
test-threads:
	$(need) build test sanitizers
	$(call build,build-threads,-DWAITLESS_TESTS=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 \
		-DCMAKE_C_COMPILER=clang-22 -DWAITLESS_SANITIZE=thread,waitless api_threads_test)
	$(call run_tests,build-threads) --tests-regex 'threads|sweep'

# Installs from the package, the source archive and a clone, and uses each away from here.
test-install: package
	$(need) python
	python3 -B tests/install/check_installation.py build

test-browser:
	$(need) build test browser
	$(call build,build,,waitless)
	PYTHONPATH=tests/support python3 -B tests/browser/check_page.py

lint:
	$(need) build test lint
	$(call build,build-lint,-DWAITLESS_TESTS=ON -DWAITLESS_WERROR=ON)
	tools/lint.sh build-lint $(JOBS)

format:
	$(need) lint
	find include src tests tools bench examples -name '*.[ch]' -o -name '*.cpp' | xargs clang-format-22 -i

docs: all
	build/waitless explain --markdown -o docs/rules.md

bench:
	$(need) build test bench
	$(call build,build,-DWAITLESS_TESTS=ON)
	python3 -B bench/run.py $(BENCH)

fuzz:
	$(need) build test sanitizers
	$(call build,build-fuzz,-DWAITLESS_FUZZ=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 \
		-DCMAKE_C_COMPILER=clang-22 "-DWAITLESS_SANITIZE=address;undefined",waitless fuzzers)
	python3 -B tests/fuzz/run.py build-fuzz --seconds $(FUZZ_SECONDS) --jobs $(JOBS) $(FUZZ)

package:
	$(need) build test package
	$(call build,build)
	cd build && cpack && cpack --config CPackSourceConfig.cmake

clean:
	rm -rf build build-*/
