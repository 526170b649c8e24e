## The CPU device beside PoCL and plain OpenMP loops. BENCH picks the kernels whose names hold it.

.PHONY: bench-cpu run-bench-cpu
vpath %.c crates/bench/cpu

bench-cpu:
	@scripts/need gcc $(CPU_TOOLS) pocl-opencl-icd ocl-icd-opencl-dev
	@$(MAKE) run-$@

run-bench-cpu: target/bin/bench-peers crates/bench/cpu/peer_kernels.c target/bench/images/peer_kernels.cpu.so
	OFFLOAD_BACKENDS=cpu $^ $(BENCH)

target/bin/bench-peers: crates/bench/cpu/peers.c include/OffloadAPI.h | $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) -std=gnu2x $(WARNINGS) -O3 -march=native -fopenmp -Iinclude $< -o $@ \
	  -Ltarget/lib -lLLVMOffload -Wl,-rpath,'$$ORIGIN/../lib' -lOpenCL
