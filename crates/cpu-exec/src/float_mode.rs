//! A thread inherits its floating-point mode from the one that made it, which may have turned on
//! traps, flushing to zero or another rounding. Kernels get the default, as on a GPU.

/// Leaves the default mode in force: kernels run only on threads that are ours.
#[cfg(target_arch = "x86_64")]
pub fn reset() {
    /// All exceptions masked, and rounding to nearest, for SSE and for the x87 unit.
    const DEFAULT: (u32, u16) = (0x1f80, 0x037f);
    const SSE_STATUS_FLAGS: u32 = 0x3f;
    let mut mode = (0u32, 0u16);
    // SAFETY: these instructions write only the two variables.
    unsafe {
        std::arch::asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &mut mode.0, in(reg) &mut mode.1)
    };
    if (mode.0 & !SSE_STATUS_FLAGS, mode.1) != DEFAULT {
        // SAFETY: this is the mode that Rust's code assumes, and no x87 register is in use.
        unsafe { std::arch::asm!("ldmxcsr [{}]", "fninit", in(reg) &DEFAULT.0) };
    }
}

/// No other processor runs CPU images.
#[cfg(not(target_arch = "x86_64"))]
pub fn reset() {}
