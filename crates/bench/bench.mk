## The benchmark. BENCH takes options of the runner, such as BENCH='--only pipeline --rounds 1'.

.PHONY: bench bench-overhead bench-stand-in check-bench run-bench run-bench-overhead run-bench-stand-in
vpath %.c crates/bench

BENCH_CASES := target/bin/bench-cases
BENCH_RUNNER := target/bin/offload-bench
BENCH_SOURCES := bench_kernels bench_rpc_kernels
# LLVM's library serves no RPC calls from PTX.
BENCH_IMAGES = $(call images,target/bench/images,$(BENCH_SOURCES),\
  cpu.so $(if $(PTXAS),sm_80.cubin sm_90.cubin) sm_70.ptx $(AMD_GPUS:=.hsaco))
LLVM_LIBRARY ?= /usr/lib/llvm-22/lib
HAS_GPU = $(wildcard /dev/nvidia0)$(AMD_GPUS)
RUN_BENCH = $(BENCH_RUNNER) --cases $(BENCH_CASES) --images $(BENCH_IMAGES) $(BENCH)

bench bench-overhead bench-stand-in:
	@scripts/need gcc $(CPU_TOOLS) liboffload-22-dev $(if $(AMD_GPUS),lld-22)
	@$(MAKE) tools
	@$(MAKE) run-$@

# LLVM's library has no CPU device, so without a GPU ours runs alone.
run-bench: $(BENCH_RUNNER) $(BENCH_CASES) $$(BENCH_IMAGES)
	OFFLOAD_BACKENDS="$${OFFLOAD_BACKENDS:-amdgpu,cuda,cpu}" $(RUN_BENCH) --out target/bench \
	  $(if $(HAS_GPU),--library LLVM=$(LLVM_LIBRARY)) --library ours=target/lib

# Both libraries on a driver that does nothing: their own cost, with no GPU.
run-bench-overhead: $(BENCH_RUNNER) $(BENCH_CASES) $$(BENCH_IMAGES) target/stand-ins/cuda/libcuda.so.1
	LD_LIBRARY_PATH=target/stand-ins/cuda STAND_IN_IMAGES=target/bench/images STAND_IN_CUDA_INSTANT=1 \
	  $(RUN_BENCH) $(if $(findstring --only,$(BENCH)),,--only calls,scale) --out target/bench/overhead \
	  --library LLVM=$(LLVM_LIBRARY) --library ours=target/lib

# Both libraries on the CUDA stand-in, beside busy threads. It shows how they wait, not a GPU's speed.
run-bench-stand-in: $(BENCH_RUNNER) $(BENCH_CASES) $$(BENCH_IMAGES) target/stand-ins/cuda/libcuda.so.1
	LD_LIBRARY_PATH=target/stand-ins/cuda STAND_IN_IMAGES=target/bench/images \
	  $(RUN_BENCH) $(if $(findstring --only,$(BENCH)),,--only 'loaded,full cache') \
	  --out target/bench/stand-in --library LLVM=$(LLVM_LIBRARY) --library ours=target/lib

# One small case of each kind gives right results, on the CPU device and on a stand-in.
check-bench: BENCH = --rounds 1 --out target/bench/check \
  --only '100 cells,12 kernels,of 12 B,30 queues,4 threads,8 KiB,another queue,000 events'
check-bench: $(BENCH_RUNNER) $(BENCH_CASES) $$(BENCH_IMAGES) target/stand-ins/cuda/libcuda.so.1
	OFFLOAD_BACKENDS=cpu $(RUN_BENCH) --library ours=target/lib >/dev/null
	LD_LIBRARY_PATH=target/stand-ins/cuda STAND_IN_IMAGES=target/bench/images \
	  $(RUN_BENCH) --library ours=target/lib >/dev/null

$(BENCH_RUNNER): FORCE
	$(CARGO_BUILD) -p offload-bench
	@$(call stage,$(BUILT)/offload-bench)

$(BENCH_CASES): $(wildcard crates/bench/cases/*) examples/common.h include/OffloadAPI.h | $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) -std=gnu2x $(WARNINGS) $(CFLAGS) -Iinclude $(filter %.c,$^) -o $@ \
	  -Ltarget/lib -lLLVMOffload -pthread -ldl
