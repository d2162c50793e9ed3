# The habits of a node without Nix: `make` leaves ./crucible. See docs/make.md.

# Where this file is, so that `make -f` can leave the program in any folder.
override source := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))

# A job over ssh has neither cargo nor nvcc on its PATH.
CARGO ?= $(or $(shell command -v cargo),$(HOME)/.cargo/bin/cargo)
NVCC ?= /usr/local/cuda/bin/nvcc

first_card = $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
	sed -n '1s/^\([0-9][0-9]*\)\.\([0-9]\).*/\1\2/p')
override card := $(or $(CAP),$(CRUCIBLE_SM),$(first_card),61)
override major := $(shell "$(NVCC)" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\)\..*/\1/p')

# With no toolkit in the usual place and none named, build.rs looks further or builds for the CPU.
named = $(major)$(CAP)$(CRUCIBLE_SM)$(filter-out file,$(origin NVCC))
toolchain = $(if $(named),CRUCIBLE_SM="$(card)") $(if $(major)$(filter-out file,$(origin NVCC)),NVCC="$(NVCC)")

given = $(strip $(foreach name,$(1),$(if $($(name)),$(name))))
later_games = $(call given,HYBRID WORLD FOREST NAV) \
	$(foreach name,$(filter R_%,$(.VARIABLES)),$(if $(filter command,$(origin $(name))),$(name)))
refuse = { echo "crucible: $(1)" >&2; exit 1; }

.PHONY: crucible which run clean settings guard

# Always asks cargo, which knows what is stale. A failed build leaves no older program behind.
crucible: settings guard
	@rm -f crucible
	@command -v "$(CARGO)" >/dev/null || $(call refuse,there is no cargo: install Rust or name it with CARGO=)
	@test -f "$(source)Cargo.toml" || \
		$(call refuse,this Makefile needs the whole source beside it: run make -f CHECKOUT/Makefile)
	cd "$(source)" && $(toolchain) CRUCIBLE_HIDDEN="$(H)" \
		"$(CARGO)" build --release --locked --target-dir "$(CURDIR)/target"
	cp target/release/crucible crucible

which: settings
	@echo "card $(if $(filter cpu,$(card)),,sm_)$(card), CUDA $(or $(major),?) ($(NVCC)), H=$(or $(H),32), MINB=$(or $(MINB),2)"

run: crucible
	mkdir -p runs
	./crucible --gens 100 --out runs/gens.tsv --save runs/crucible.state --export runs/champion.bin

clean:
	rm -f crucible

settings:
	@$(if $(strip $(later_games)),$(call refuse,$(firstword $(later_games)) belongs to a later game that this crucible does not play: unset it))
	@$(if $(filter command,$(origin ARCH)),$(call refuse,ARCH is not passed to nvcc: name the card with CAP=61 or the like))
	@$(if $(filter-out 32 48 64,$(H)),$(call refuse,H=$(H) is not a width that crucible plays: use 32 or 48 or 64))
	@$(if $(filter-out 2,$(MINB)),echo "crucible: MINB has no effect: the kernels set their own register budgets" >&2)

# build.rs guards every pair. This one is repeated because the fleet reads it as a line of its own.
guard:
	@for sm in $$(echo "$(card)" | tr , ' '); do \
		case $$sm in [5-6][0-9] | 7[0-4]) [ "$(or $(major),0)" -lt 13 ] || \
			$(call refuse,CUDA $(major) cannot build for sm_$$sm: keep CUDA 12 on this card) ;; esac; \
	done
