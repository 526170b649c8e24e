## offload-lower, the step of `offload cc --target cpu` that works on LLVM's IR.

LLVM_CONFIG ?= $(firstword $(shell command -v llvm-config-22) llvm-config)
LLVM = $(shell $(LLVM_CONFIG) $(1))
LOWER_OBJECTS := $(patsubst lower/%.cpp,target/lower/%.o,$(wildcard lower/*.cpp))
# Nearly all of its time is spent inside LLVM, so optimising it would only slow the build.
LOWER_CXX = $(call LLVM,--bindir)/clang++ $(patsubst -I%,-isystem %,$(call LLVM,--cxxflags)) \
  $(WARNINGS) -ffunction-sections -fvisibility-inlines-hidden

.PHONY: lower-tools
lower-tools:
	@scripts/need $(CPU_TOOLS)

target/lower/llvm.pch: lower/llvm.h | lower-tools
	@mkdir -p $(@D)
	$(LOWER_CXX) -fpch-instantiate-templates -x c++-header $< -o $@

target/lower/%.o: lower/%.cpp $(wildcard lower/*.h) target/lower/llvm.pch
	$(LOWER_CXX) -include-pch target/lower/llvm.pch -c $< -o $@

$(LOWER): $(LOWER_OBJECTS)
	@mkdir -p $(@D)
	$(call LLVM,--bindir)/clang++ $^ -o $@ -Wl,--gc-sections,--as-needed \
	  $(call LLVM,--ldflags --libs --system-libs) -Wl,-rpath,$(call LLVM,--libdir)
