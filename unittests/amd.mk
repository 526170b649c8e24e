# amd.c as each kind of AMD code object. A name's second part is the processor, and its third the
# variant.
AMD_VARIANTS := gfx1100.wave64 gfx9-generic.v6 gfx11-generic.v6 gfx12-generic.v6 gfx942.v6 \
  $(foreach version,v4 v5,gfx90a.$(version) gfx1100.$(version)) \
  $(foreach feature,xnack sramecc,gfx90a.$(feature)_on gfx90a.$(feature)_off)

images: $(AMD_VARIANTS:%=target/images/amd.%.hsaco)

%.wave64.hsaco: IMAGE_FLAGS := -mwavefrontsize64
%.v4.hsaco: IMAGE_FLAGS := -mcode-object-version=4
%.v5.hsaco: IMAGE_FLAGS := -mcode-object-version=5
%.v6.hsaco: IMAGE_FLAGS := -mcode-object-version=6
%.xnack_on.hsaco: TARGET_FEATURES := :xnack+
%.xnack_off.hsaco: TARGET_FEATURES := :xnack-
%.sramecc_on.hsaco: TARGET_FEATURES := :sramecc+
%.sramecc_off.hsaco: TARGET_FEATURES := :sramecc-

images: $(call images,target/images,registers,gfx90a.one_shape.hsaco gfx1100.one_shape.hsaco \
  gfx1250.hsaco)

target/images/registers.%.one_shape.hsaco: device_code/tests/one_shape.cl
	@mkdir -p $(@D)
	clang-22 --target=amdgcn-amd-amdhsa -mcpu=$* -nogpulib -O2 $(WARNINGS) $< -o $@
