// Generated from api-spec/ by `make generated`. Do not edit.

pub enum PlatformInfoSlot {
    Name(Slot<str>),
    VendorName(Slot<str>),
    Version(Slot<str>),
    Backend(Slot<PlatformBackend>),
}

impl Property for PlatformInfo {
    type Slot = PlatformInfoSlot;
    fn slot(self, reply: Reply) -> PlatformInfoSlot {
        match self {
            Self::Name => PlatformInfoSlot::Name(Slot::new(reply)),
            Self::VendorName => PlatformInfoSlot::VendorName(Slot::new(reply)),
            Self::Version => PlatformInfoSlot::Version(Slot::new(reply)),
            Self::Backend => PlatformInfoSlot::Backend(Slot::new(reply)),
        }
    }
}

pub enum DeviceInfoSlot {
    Type(Slot<DeviceType>),
    Platform(Slot<PlatformHandle>),
    Name(Slot<str>),
    ProductName(Slot<str>),
    Uid(Slot<str>),
    Vendor(Slot<str>),
    DriverVersion(Slot<str>),
    MaxWorkGroupSize(Slot<u32>),
    MaxWorkGroupSizePerDimension(Slot<Dimensions>),
    MaxWorkSize(Slot<u32>),
    MaxWorkSizePerDimension(Slot<Dimensions>),
    VendorId(Slot<u32>),
    NumComputeUnits(Slot<u32>),
    MaxClockFrequency(Slot<u32>),
    MemoryClockRate(Slot<u32>),
    AddressBits(Slot<u32>),
    MaxMemAllocSize(Slot<u64>),
    GlobalMemSize(Slot<u64>),
    WorkGroupLocalMemSize(Slot<u64>),
    SingleFpConfig(Slot<DeviceFpCapabilityFlags>),
    DoubleFpConfig(Slot<DeviceFpCapabilityFlags>),
    HalfFpConfig(Slot<DeviceFpCapabilityFlags>),
    NativeVectorWidthChar(Slot<u32>),
    NativeVectorWidthShort(Slot<u32>),
    NativeVectorWidthInt(Slot<u32>),
    NativeVectorWidthLong(Slot<u32>),
    NativeVectorWidthFloat(Slot<u32>),
    NativeVectorWidthDouble(Slot<u32>),
    NativeVectorWidthHalf(Slot<u32>),
    SingleFpSupport(Slot<bool>),
    DoubleFpSupport(Slot<bool>),
    HalfFpSupport(Slot<bool>),
    CooperativeLaunchSupport(Slot<bool>),
}

impl Property for DeviceInfo {
    type Slot = DeviceInfoSlot;
    fn slot(self, reply: Reply) -> DeviceInfoSlot {
        match self {
            Self::Type => DeviceInfoSlot::Type(Slot::new(reply)),
            Self::Platform => DeviceInfoSlot::Platform(Slot::new(reply)),
            Self::Name => DeviceInfoSlot::Name(Slot::new(reply)),
            Self::ProductName => DeviceInfoSlot::ProductName(Slot::new(reply)),
            Self::Uid => DeviceInfoSlot::Uid(Slot::new(reply)),
            Self::Vendor => DeviceInfoSlot::Vendor(Slot::new(reply)),
            Self::DriverVersion => DeviceInfoSlot::DriverVersion(Slot::new(reply)),
            Self::MaxWorkGroupSize => DeviceInfoSlot::MaxWorkGroupSize(Slot::new(reply)),
            Self::MaxWorkGroupSizePerDimension => {
                DeviceInfoSlot::MaxWorkGroupSizePerDimension(Slot::new(reply))
            }
            Self::MaxWorkSize => DeviceInfoSlot::MaxWorkSize(Slot::new(reply)),
            Self::MaxWorkSizePerDimension => {
                DeviceInfoSlot::MaxWorkSizePerDimension(Slot::new(reply))
            }
            Self::VendorId => DeviceInfoSlot::VendorId(Slot::new(reply)),
            Self::NumComputeUnits => DeviceInfoSlot::NumComputeUnits(Slot::new(reply)),
            Self::MaxClockFrequency => {
                DeviceInfoSlot::MaxClockFrequency(Slot::new(reply))
            }
            Self::MemoryClockRate => DeviceInfoSlot::MemoryClockRate(Slot::new(reply)),
            Self::AddressBits => DeviceInfoSlot::AddressBits(Slot::new(reply)),
            Self::MaxMemAllocSize => DeviceInfoSlot::MaxMemAllocSize(Slot::new(reply)),
            Self::GlobalMemSize => DeviceInfoSlot::GlobalMemSize(Slot::new(reply)),
            Self::WorkGroupLocalMemSize => {
                DeviceInfoSlot::WorkGroupLocalMemSize(Slot::new(reply))
            }
            Self::SingleFpConfig => DeviceInfoSlot::SingleFpConfig(Slot::new(reply)),
            Self::DoubleFpConfig => DeviceInfoSlot::DoubleFpConfig(Slot::new(reply)),
            Self::HalfFpConfig => DeviceInfoSlot::HalfFpConfig(Slot::new(reply)),
            Self::NativeVectorWidthChar => {
                DeviceInfoSlot::NativeVectorWidthChar(Slot::new(reply))
            }
            Self::NativeVectorWidthShort => {
                DeviceInfoSlot::NativeVectorWidthShort(Slot::new(reply))
            }
            Self::NativeVectorWidthInt => {
                DeviceInfoSlot::NativeVectorWidthInt(Slot::new(reply))
            }
            Self::NativeVectorWidthLong => {
                DeviceInfoSlot::NativeVectorWidthLong(Slot::new(reply))
            }
            Self::NativeVectorWidthFloat => {
                DeviceInfoSlot::NativeVectorWidthFloat(Slot::new(reply))
            }
            Self::NativeVectorWidthDouble => {
                DeviceInfoSlot::NativeVectorWidthDouble(Slot::new(reply))
            }
            Self::NativeVectorWidthHalf => {
                DeviceInfoSlot::NativeVectorWidthHalf(Slot::new(reply))
            }
            Self::SingleFpSupport => DeviceInfoSlot::SingleFpSupport(Slot::new(reply)),
            Self::DoubleFpSupport => DeviceInfoSlot::DoubleFpSupport(Slot::new(reply)),
            Self::HalfFpSupport => DeviceInfoSlot::HalfFpSupport(Slot::new(reply)),
            Self::CooperativeLaunchSupport => {
                DeviceInfoSlot::CooperativeLaunchSupport(Slot::new(reply))
            }
        }
    }
}

pub enum QueueInfoSlot {
    Device(Slot<DeviceHandle>),
    Empty(Slot<bool>),
}

impl Property for QueueInfo {
    type Slot = QueueInfoSlot;
    fn slot(self, reply: Reply) -> QueueInfoSlot {
        match self {
            Self::Device => QueueInfoSlot::Device(Slot::new(reply)),
            Self::Empty => QueueInfoSlot::Empty(Slot::new(reply)),
        }
    }
}

pub enum EventInfoSlot {
    Queue(Slot<QueueHandle>),
    IsComplete(Slot<bool>),
}

impl Property for EventInfo {
    type Slot = EventInfoSlot;
    fn slot(self, reply: Reply) -> EventInfoSlot {
        match self {
            Self::Queue => EventInfoSlot::Queue(Slot::new(reply)),
            Self::IsComplete => EventInfoSlot::IsComplete(Slot::new(reply)),
        }
    }
}

pub enum MemInfoSlot {
    Device(Slot<DeviceHandle>),
    Base(Slot<*mut std::ffi::c_void>),
    Size(Slot<usize>),
    Type(Slot<AllocType>),
}

impl Property for MemInfo {
    type Slot = MemInfoSlot;
    fn slot(self, reply: Reply) -> MemInfoSlot {
        match self {
            Self::Device => MemInfoSlot::Device(Slot::new(reply)),
            Self::Base => MemInfoSlot::Base(Slot::new(reply)),
            Self::Size => MemInfoSlot::Size(Slot::new(reply)),
            Self::Type => MemInfoSlot::Type(Slot::new(reply)),
        }
    }
}

pub enum SymbolInfoSlot {
    Kind(Slot<SymbolKind>),
    GlobalVariableAddress(Slot<*mut std::ffi::c_void>),
    GlobalVariableSize(Slot<usize>),
}

impl Property for SymbolInfo {
    type Slot = SymbolInfoSlot;
    fn slot(self, reply: Reply) -> SymbolInfoSlot {
        match self {
            Self::Kind => SymbolInfoSlot::Kind(Slot::new(reply)),
            Self::GlobalVariableAddress => {
                SymbolInfoSlot::GlobalVariableAddress(Slot::new(reply))
            }
            Self::GlobalVariableSize => {
                SymbolInfoSlot::GlobalVariableSize(Slot::new(reply))
            }
        }
    }
}

pub enum DevicePropertySlot {
    Architecture(Slot<str>),
    FreeMemory(Slot<u64>),
}

impl Property for DeviceProperty {
    type Slot = DevicePropertySlot;
    fn slot(self, reply: Reply) -> DevicePropertySlot {
        match self {
            Self::Architecture => DevicePropertySlot::Architecture(Slot::new(reply)),
            Self::FreeMemory => DevicePropertySlot::FreeMemory(Slot::new(reply)),
        }
    }
}
