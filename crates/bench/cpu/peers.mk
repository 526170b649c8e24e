## The CPU device beside PoCL and plain OpenMP loops, and the cost of its checker.

.PHONY: bench-cpu run-bench-cpu bench-checker run-bench-checker
vpath %.c crates/bench/cpu

PEER_IMAGE := target/bench/images/peer_kernels.cpu.so
CHECKED_IMAGE := target/bench/checked/peer_kernels.cpu.so
$(CHECKED_IMAGE): FLAGS.peer_kernels := --check

bench-cpu: PEERS := pocl-opencl-icd ocl-icd-opencl-dev
bench-cpu bench-checker:
	@scripts/need gcc $(CPU_TOOLS) $(PEERS)
	@$(MAKE) run-$@

# BENCH picks the kernels whose names hold it.
run-bench-cpu: target/bin/bench-peers crates/bench/cpu/peer_kernels.c $(PEER_IMAGE)
	OFFLOAD_BACKENDS=cpu $^ $(BENCH)

run-bench-checker: target/bin/bench-checker $(PEER_IMAGE) $(CHECKED_IMAGE)
	OFFLOAD_BACKENDS=cpu $^

target/bin/bench-peers: PEER_FLAGS := -march=native -fopenmp -lOpenCL
target/bin/bench-peers target/bin/bench-checker: target/bin/bench-%: crates/bench/cpu/%.c \
  crates/bench/cpu/common.h include/OffloadAPI.h | $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) -std=gnu2x -D_GNU_SOURCE $(WARNINGS) -O3 -Iinclude $< -o $@ \
	  -Ltarget/lib -lLLVMOffload -Wl,-rpath,'$$ORIGIN/../lib' $(PEER_FLAGS)
