# Everything is built under target/. PROFILE=dev builds faster and runs slower.
PROFILE ?= release
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

# The oldest release comes first, and has the names with no version.
SONAMES := $(shell grep -o 'libLLVMOffload[.a-z0-9]*' api-spec/api.toml)
SONAME := $(firstword $(SONAMES))
release = $(word 3,$(subst ., ,$(1)))
BUILT := target/$(patsubst dev,debug,$(PROFILE))
CARGO_BUILD := cargo build --profile $(PROFILE)
WARNINGS := -Wall -Wextra -Werror
export CARGO_TARGET_DIR := $(CURDIR)/target
# Cubins from CUDA 12's ptxas load on more drivers than those from CUDA 13's.
export PATH := $(PATH):$(CURDIR)/target/tools/cuda12/bin

LIBRARY := target/lib/$(SONAME)
LIBRARIES := $(SONAMES:%=target/lib/%)
# What `offload cc --target cpu` and its lowering tool need.
CPU_TOOLS := clang-22 llvm-22-dev
HOOK := target/lib/liboffload-redirect.so
OFFLOAD := target/bin/offload
LOWER := target/bin/offload-lower
DEMO := target/bin/demo

.PHONY: all lib cargo-libraries cli stand-ins images tools generated clean FORCE
.PHONY: demo run-demo test lint run-tests soak valgrind clone
.PHONY: install uninstall deb gpu-bundle fill-bundle
.DELETE_ON_ERROR:
.SECONDEXPANSION:
MAKEFLAGS += --no-print-directory --no-builtin-rules

all: lib cli
lib: $(LIBRARIES)
cli: $(OFFLOAD) $(HOOK)

# Refreshes generated/, include/ and docs/api.md after a change to api-spec/ or codegen/.
generated:
	REFRESH_GENERATED=1 cargo test -p liboffload-rs --test generated

tools:
	@scripts/fetch-tools target/tools

clean:
	cargo clean

## Cargo's products, under the names that programs look for

# $(call stage,FILE,LINK) copies FILE to the target if it changed, and links LINK to the copy.
stage = install -C -D $(1) $@ $(if $(2),&& ln -sf $(@F) $(@D)/$(2))

# In one run of cargo, they are optimised side by side.
cargo-libraries:
	$(CARGO_BUILD) $(foreach name,$(SONAMES),-p offload-abi-$(call release,$(name)))

$(LIBRARIES): cargo-libraries
	@$(call stage,$(BUILT)/liboffload_abi_$(call release,$(@F)).so,$(if $(filter $(LIBRARY),$@),libLLVMOffload.so))

$(OFFLOAD): $(LOWER) FORCE
	$(CARGO_BUILD) --workspace --bin offload
	@$(call stage,$(BUILT)/offload)

# The hook has no C library, so it takes no CFLAGS: they could make the compiler call one.
$(HOOK): crates/cli/redirect.c api-spec/api.toml
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) -O1 -shared -fPIC -nostdlib -ffreestanding -fno-stack-protector \
	  -U_FORTIFY_SOURCE -Wl,-z,defs -DHOOK='"$(@F)"' -DSONAMES='$(SONAMES:%="%",)' $< -o $@

ADAPTER := target/lib/libsuite-adapter-23.so

stand-ins: target/stand-ins/cuda/libcuda.so.1 target/stand-ins/cuda11/libcuda.so.1 \
  target/stand-ins/hsa/libhsa-runtime64.so.1 $(ADAPTER)

$(ADAPTER): unittests/adapter_23.c $(wildcard include/23/*.h) | target/lib/libLLVMOffload.so.23.1
	$(CC) -std=c11 $(WARNINGS) $(CFLAGS) -shared -fPIC -Iinclude/23 $< -o $@ $| -ldl -Wl,-rpath,'$$ORIGIN'

target/stand-ins/%.so.1: FORCE
	$(CARGO_BUILD) -p stand-in-$(*D)
	@$(call stage,$(BUILT)/libstand_in_$(*D).so,$(*F).so)

## Images: the source NAME.c, NAME.cpp, NAME.cu or NAME.hip becomes NAME.TARGET.FORMAT

LANGUAGES := c cpp cu hip
$(foreach language,$(LANGUAGES),$(eval vpath %.$(language) device_code/tests device_code/corpus examples))
KERNELS := $(basename $(notdir $(wildcard $(LANGUAGES:%=device_code/tests/*.%) \
  device_code/corpus/* examples/*_kernels.c)))
AMD_TARGETS := gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1201
PTXAS := $(shell PATH="$(PATH)" command -v ptxas)

# $(call images,FOLDER,NAMES,KINDS)
images = $(foreach kind,$(3),$(2:%=$(1)/%.$(kind)))
part = $(word $(1),$(subst ., ,$(@F)))

images: $(call images,target/images,$(KERNELS),\
  cpu.so sm_90.$(if $(PTXAS),cubin,ptx) gfx90a.hsaco gfx1100.hsaco)

# Extra flags go in FLAGS.NAME, or for one target in FLAGS.NAME.TARGET.
FLAGS.science := -fopenmp-simd
FLAGS.templates := -std=c++20
FLAGS.rpc_doorbell := --rpc-doorbell
FLAGS.rpc_custom_doorbell := --rpc-doorbell
$(foreach gpu,$(AMD_TARGETS),$(eval FLAGS.rpc_wave64.$(gpu) := -mwavefrontsize64))
IMAGE_FLAGS = $(strip $(WARNINGS) $(FLAGS.$(call part,1)) $(FLAGS.$(call part,1).$(call part,2)))

define image_rule
%.$(1): $$$$(call part,1).$(2) $(wildcard device_code/tests/*.h) $(OFFLOAD) $(LOWER)
	@mkdir -p $$(@D)
	$(OFFLOAD) cc --target $$(call part,2)$$(TARGET_FEATURES) $$(IMAGE_FLAGS) $$< -o $$@
endef
$(foreach format,cpu.so cubin ptx hsaco,\
  $(foreach language,$(LANGUAGES),$(eval $(call image_rule,$(format),$(language)))))

include lower/lower.mk unittests/formats.mk unittests/amd.mk crates/bench/bench.mk crates/bench/cpu/peers.mk

## The commands for users. Each gets its tools first, and then has a second make look at them.

AMD_GPUS = $(shell scripts/amd-targets)

demo:
	@scripts/need gcc $(CPU_TOOLS) $(if $(AMD_GPUS),lld-22)
	@$(MAKE) run-demo

run-demo: $(DEMO)
	OFFLOAD_BACKENDS="$${OFFLOAD_BACKENDS:-all}" $^

# NVIDIA's driver compiles this PTX for any GPU since Volta. AMD's GPUs each need their own code.
target/demo/here.o: DEMO_TARGETS = $(AMD_GPUS)
target/demo/anywhere.o: DEMO_TARGETS = $(AMD_TARGETS)
target/demo/%.o: examples/pipeline_kernels.c $(OFFLOAD)
	@mkdir -p $(@D)
	$(OFFLOAD) cc $(addprefix --target=,cpu compute_70 $(DEMO_TARGETS)) $(WARNINGS) $< \
	  --embed pipeline_kernels -o $@

$(DEMO): target/demo/here.o
target/demo/demo: target/demo/anywhere.o
$(DEMO) target/demo/demo: examples/pipeline.c examples/common.h include/OffloadAPI.h | $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CFLAGS) -Iinclude $(filter %.c %.o,$^) -o $@ \
	  -Ltarget/lib -lLLVMOffload -Wl,-rpath,'$$ORIGIN/../lib'

test:
	@scripts/need gcc g++ gdb valgrind git cmake pkgconf $(if $(shell command -v dpkg),dpkg-dev) \
	  $(CPU_TOOLS) clang-tools-22 lld-22 libclc-22 libc++-22-dev liboffload-22-dev libclang-rt-22-dev
	@$(MAKE) tools lint
	@$(MAKE) run-tests

lint:
	@{ cargo fmt --version && cargo clippy --version; } >/dev/null || rustup component add rustfmt clippy
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings

CRATES := OFFLOAD_LOWER="$(CURDIR)/$(LOWER)" cargo test --workspace --exclude unittests
ON_STAND_INS := STAND_IN_IMAGES="$(CURDIR)/target/tmp/images" \
  LD_LIBRARY_PATH="$(CURDIR)/target/stand-ins/cuda:$(CURDIR)/target/stand-ins/hsa"

# The tests themselves are built for debugging; what they load is built for PROFILE.
run-tests: all stand-ins images $(DEMO) clone check-bench
	$(CRATES)
	$(ON_STAND_INS) $(CRATES) --test api --test batching
	cargo test -p unittests
	$(VALGRIND) SUITE_RIGS=mixed $(SUITE) trust::model::on_one_thread

SUITE := cargo run -p unittests --

# The random tests with many seeds, which differ from run to run unless SUITE_SEED is set.
soak: all stand-ins images
	SUITE_ROUNDS=$${SUITE_ROUNDS:-100} SUITE_SEED=$${SUITE_SEED:-$$(date +%s)} \
	  SUITE_TIMEOUT=$${SUITE_TIMEOUT:-3600} $(SUITE) trust::
	SUITE_ROUNDS=$${SUITE_ROUNDS:-100} SUITE_SEED=$${SUITE_SEED:-$$(date +%s)} cargo test -p schedules

# Spinning threads need a fair turn, and the stand-ins go on after a segmentation fault.
VALGRIND := SUITE_TIMEOUT=$${SUITE_TIMEOUT:-1200} SUITE_WRAPPER="valgrind -q --error-exitcode=99 \
  --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite \
  --fair-sched=yes --px-default=allregs-at-mem-access"

valgrind: all stand-ins images
	@scripts/need valgrind
	$(VALGRIND) SUITE_RIGS=$${SUITE_RIGS:-cpu,cuda,hsa} $(SUITE) @0

clone:
	scripts/install-from-clone target/clone
	scripts/build-rust-example target/clone

export PREFIX DESTDIR
# Under sudo there is often no cargo: what `make` has built is installed.
install: $(if $(shell command -v cargo),all)
	@scripts/install target

uninstall:
	@scripts/install --remove

deb:
	@scripts/need gcc dpkg-dev $(CPU_TOOLS)
	@$(MAKE) all
	@scripts/deb target target

BUNDLE := target/gpu-bundle
BUNDLE_LIMIT_MIB := 25
BUNDLE_KINDS := cpu.so $(if $(PTXAS),sm_75.cubin sm_80.cubin sm_90.cubin sm_90.ptx,sm_70.ptx) \
  $(AMD_TARGETS:=.hsaco)
# NVIDIA's GPUs have no waves of 64, and those images are among the largest.
BUNDLE_IMAGES := $(filter-out $(BUNDLE)/images/rpc_wave64.sm_%,\
  $(call images,$(BUNDLE)/images,$(KERNELS),$(BUNDLE_KINDS)))

gpu-bundle:
	@scripts/need gcc $(CPU_TOOLS) lld-22 libclc-22 libc++-22-dev
	@$(MAKE) tools
	rm -rf $(BUNDLE)
	@$(MAKE) fill-bundle

# A debug build of the suite would take a third of the limit, and unpacked images most of it.
fill-bundle: all $(ADAPTER) target/demo/demo $(BUNDLE_IMAGES) $(FORMATS:%=$(BUNDLE)/images/formats.%) \
  $(BENCH_RUNNER) $(BENCH_CASES) $(call images,$(BUNDLE)/bench,$(BENCH_SOURCES),$(BUNDLE_KINDS))
	cargo rustc -p unittests --bin suite -- -C opt-level=s
	install -s -D -t $(BUNDLE)/bin target/demo/demo $(OFFLOAD) $(LOWER) $(BENCH_RUNNER) $(BENCH_CASES) target/debug/suite
	install -s -D -t $(BUNDLE)/lib $(LIBRARIES) $(ADAPTER) $(HOOK)
	ln -sf $(SONAME) $(BUNDLE)/lib/libLLVMOffload.so
	tar -C $(BUNDLE) -czf $(BUNDLE)/images.tar.gz --remove-files images
	install packaging/run $(BUNDLE)
	install -m 644 LICENSE $(BUNDLE)
	@scripts/check-size $(BUNDLE) $(BUNDLE_LIMIT_MIB)
	@echo "Copy $(BUNDLE) ($$(du -sh --apparent-size $(BUNDLE) | cut -f1)) to the GPU machine and start ./run there."
