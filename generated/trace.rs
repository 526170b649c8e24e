// Generated from api-spec/ by `make generated`. Do not edit.

impl Show for PlatformHandle {
    fn show(self) -> String {
        address(self.0)
    }
}

impl Show for DeviceHandle {
    fn show(self) -> String {
        address(self.0)
    }
}

impl Show for QueueHandle {
    fn show(self) -> String {
        address(self.0)
    }
}

impl Show for EventHandle {
    fn show(self) -> String {
        address(self.0)
    }
}

impl Show for ProgramHandle {
    fn show(self) -> String {
        address(self.0)
    }
}

impl Show for SymbolHandle {
    fn show(self) -> String {
        address(self.0)
    }
}

impl Show for Dimensions {
    fn show(self) -> String {
        structure(
            "ol_dimensions_t",
            &[("x", self.x.show()), ("y", self.y.show()), ("z", self.z.show())],
        )
    }
}

impl Show for KernelLaunchSizeArgs {
    fn show(self) -> String {
        structure(
            "ol_kernel_launch_size_args_t",
            &[
                ("Dimensions", self.dimensions.show()),
                ("NumGroups", self.num_groups.show()),
                ("GroupSize", self.group_size.show()),
                ("DynSharedMemory", self.dyn_shared_memory.show()),
            ],
        )
    }
}

impl Show for Shape2d {
    fn show(self) -> String {
        structure(
            "olx_shape_2d_t",
            &[
                ("Width", self.width.show()),
                ("Height", self.height.show()),
                ("DstRowPitch", self.dst_row_pitch.show()),
                ("SrcRowPitch", self.src_row_pitch.show()),
            ],
        )
    }
}

impl Show for Shape3d {
    fn show(self) -> String {
        structure(
            "olx_shape_3d_t",
            &[
                ("Width", self.width.show()),
                ("Height", self.height.show()),
                ("Depth", self.depth.show()),
                ("DstRowPitch", self.dst_row_pitch.show()),
                ("DstSlicePitch", self.dst_slice_pitch.show()),
                ("SrcRowPitch", self.src_row_pitch.show()),
                ("SrcSlicePitch", self.src_slice_pitch.show()),
            ],
        )
    }
}

impl Show for KernelParameter {
    fn show(self) -> String {
        structure(
            "olx_kernel_parameter_t",
            &[("Offset", self.offset.show()), ("Size", self.size.show())],
        )
    }
}

impl ShowValue for PlatformInfo {
    unsafe fn show_value(self, value: *const c_void, capacity: usize) -> String {
        match self {
            Self::Name => text(value.cast(), capacity),
            Self::VendorName => text(value.cast(), capacity),
            Self::Version => text(value.cast(), capacity),
            Self::Backend => sized_value::<Raw<PlatformBackend>>(value, capacity),
        }
    }
}

impl ShowValue for DeviceInfo {
    unsafe fn show_value(self, value: *const c_void, capacity: usize) -> String {
        match self {
            Self::Type => sized_value::<Raw<DeviceType>>(value, capacity),
            Self::Platform => sized_value::<Hex>(value, capacity),
            Self::Name => text(value.cast(), capacity),
            Self::ProductName => text(value.cast(), capacity),
            Self::Uid => text(value.cast(), capacity),
            Self::Vendor => text(value.cast(), capacity),
            Self::DriverVersion => text(value.cast(), capacity),
            Self::MaxWorkGroupSize => sized_value::<u32>(value, capacity),
            Self::MaxWorkGroupSizePerDimension => {
                sized_value::<Dimensions>(value, capacity)
            }
            Self::MaxWorkSize => sized_value::<u32>(value, capacity),
            Self::MaxWorkSizePerDimension => sized_value::<Dimensions>(value, capacity),
            Self::VendorId => sized_value::<u32>(value, capacity),
            Self::NumComputeUnits => sized_value::<u32>(value, capacity),
            Self::MaxClockFrequency => sized_value::<u32>(value, capacity),
            Self::MemoryClockRate => sized_value::<u32>(value, capacity),
            Self::AddressBits => sized_value::<u32>(value, capacity),
            Self::MaxMemAllocSize => sized_value::<u64>(value, capacity),
            Self::GlobalMemSize => sized_value::<u64>(value, capacity),
            Self::WorkGroupLocalMemSize => sized_value::<u64>(value, capacity),
            Self::SingleFpConfig => {
                sized_value::<DeviceFpCapabilityFlags>(value, capacity)
            }
            Self::DoubleFpConfig => {
                sized_value::<DeviceFpCapabilityFlags>(value, capacity)
            }
            Self::HalfFpConfig => sized_value::<DeviceFpCapabilityFlags>(value, capacity),
            Self::NativeVectorWidthChar => sized_value::<u32>(value, capacity),
            Self::NativeVectorWidthShort => sized_value::<u32>(value, capacity),
            Self::NativeVectorWidthInt => sized_value::<u32>(value, capacity),
            Self::NativeVectorWidthLong => sized_value::<u32>(value, capacity),
            Self::NativeVectorWidthFloat => sized_value::<u32>(value, capacity),
            Self::NativeVectorWidthDouble => sized_value::<u32>(value, capacity),
            Self::NativeVectorWidthHalf => sized_value::<u32>(value, capacity),
            Self::SingleFpSupport => sized_value::<u8>(value, capacity),
            Self::DoubleFpSupport => sized_value::<u8>(value, capacity),
            Self::HalfFpSupport => sized_value::<u8>(value, capacity),
            Self::CooperativeLaunchSupport => sized_value::<u8>(value, capacity),
        }
    }
}

impl ShowValue for QueueInfo {
    unsafe fn show_value(self, value: *const c_void, capacity: usize) -> String {
        match self {
            Self::Device => sized_value::<Hex>(value, capacity),
            Self::Empty => sized_value::<u8>(value, capacity),
        }
    }
}

impl ShowValue for EventInfo {
    unsafe fn show_value(self, value: *const c_void, capacity: usize) -> String {
        match self {
            Self::Queue => sized_value::<Hex>(value, capacity),
            Self::IsComplete => sized_value::<u8>(value, capacity),
        }
    }
}

impl ShowValue for MemInfo {
    unsafe fn show_value(self, value: *const c_void, capacity: usize) -> String {
        match self {
            Self::Device => sized_value::<Hex>(value, capacity),
            Self::Base => address_value(value, capacity),
            Self::Size => sized_value::<usize>(value, capacity),
            Self::Type => sized_value::<Raw<AllocType>>(value, capacity),
        }
    }
}

impl ShowValue for SymbolInfo {
    unsafe fn show_value(self, value: *const c_void, capacity: usize) -> String {
        match self {
            Self::Kind => sized_value::<Raw<SymbolKind>>(value, capacity),
            Self::GlobalVariableAddress => address_value(value, capacity),
            Self::GlobalVariableSize => sized_value::<usize>(value, capacity),
        }
    }
}

impl ShowValue for DeviceProperty {
    unsafe fn show_value(self, value: *const c_void, capacity: usize) -> String {
        match self {
            Self::Architecture => text(value.cast(), capacity),
            Self::FreeMemory => sized_value::<u64>(value, capacity),
        }
    }
}
