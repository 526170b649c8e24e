// Generated from api-spec/ by `make generated`. Do not edit.

pub const API_VERSION: &str = "0.0.1";

const OLDEST_RELEASE: u32 = 22;

/// The devices that one driver serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct PlatformHandle(pub usize);

impl Nullable for PlatformHandle {
    fn is_null(&self) -> bool {
        self.0 == 0
    }
}

/// A GPU, the CPU device, or the virtual host device that stands for the program's own memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct DeviceHandle(pub usize);

impl Nullable for DeviceHandle {
    fn is_null(&self) -> bool {
        self.0 == 0
    }
}

/// Work for one device that runs in order, and finishes with no further call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct QueueHandle(pub usize);

impl Nullable for QueueHandle {
    fn is_null(&self) -> bool {
        self.0 == 0
    }
}

/// A point in a queue. It is complete once all work before it is done, whatever follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct EventHandle(pub usize);

impl Nullable for EventHandle {
    fn is_null(&self) -> bool {
        self.0 == 0
    }
}

/// An image that is loaded on a device, with its own copy of the image's variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ProgramHandle(pub usize);

impl Nullable for ProgramHandle {
    fn is_null(&self) -> bool {
        self.0 == 0
    }
}

/// A kernel or a variable of a program. It lasts as long as the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct SymbolHandle(pub usize);

impl Nullable for SymbolHandle {
    fn is_null(&self) -> bool {
        self.0 == 0
    }
}

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Errc {
    /// Never in an error: a call that works returns OL_SUCCESS.
    Success = 0,
    /// A fault in the library, or one that no other code describes.
    Unknown = 1,
    /// The host could not read or write a file.
    HostIo = 2,
    /// The image is damaged, or is for another device.
    InvalidBinary = 3,
    /// A required pointer is NULL.
    InvalidNullPointer = 4,
    /// An argument is wrong, alone or together with the others.
    InvalidArgument = 5,
    /// There is no such symbol or allocation.
    NotFound = 6,
    /// The host or the device ran out of memory or another resource.
    OutOfResources = 7,
    /// A size is zero, too small or too large.
    InvalidSize = 8,
    /// A value is not one of its enum's.
    InvalidEnumeration = 9,
    /// A program that the call needs is not installed.
    HostToolNotFound = 10,
    /// A value or a setting is outside what is allowed.
    InvalidValue = 11,
    /// The library lacks the operation.
    Unimplemented = 12,
    /// The device or its driver lacks the operation.
    Unsupported = 13,
    /// An image could not be assembled.
    AssembleFailure = 14,
    /// An image could not be compiled.
    CompileFailure = 15,
    /// An image could not be linked.
    LinkFailure = 16,
    /// The driver failed, or work faulted on the device.
    BackendFailure = 17,
    /// The library is not started.
    Uninitialized = 18,
    /// A required handle is NULL.
    InvalidNullHandle = 19,
    /// The handle is not a platform.
    InvalidPlatform = 20,
    /// The handle is not a device, or is the wrong one.
    InvalidDevice = 21,
    /// The handle is not a live queue.
    InvalidQueue = 22,
    /// The handle is not a live event.
    InvalidEvent = 23,
    /// A variable was given where a kernel is needed, or the reverse.
    SymbolKind = 24,
}

impl CEnum for Errc {
    const C_TYPE: &str = "ol_errc_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[
            Self::Success,
            Self::Unknown,
            Self::HostIo,
            Self::InvalidBinary,
            Self::InvalidNullPointer,
            Self::InvalidArgument,
            Self::NotFound,
            Self::OutOfResources,
            Self::InvalidSize,
            Self::InvalidEnumeration,
            Self::HostToolNotFound,
            Self::InvalidValue,
            Self::Unimplemented,
            Self::Unsupported,
            Self::AssembleFailure,
            Self::CompileFailure,
            Self::LinkFailure,
            Self::BackendFailure,
            Self::Uninitialized,
            Self::InvalidNullHandle,
            Self::InvalidPlatform,
            Self::InvalidDevice,
            Self::InvalidQueue,
            Self::InvalidEvent,
            Self::SymbolKind,
        ]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Success => "OL_ERRC_SUCCESS",
            Self::Unknown => "OL_ERRC_UNKNOWN",
            Self::HostIo => "OL_ERRC_HOST_IO",
            Self::InvalidBinary => "OL_ERRC_INVALID_BINARY",
            Self::InvalidNullPointer => "OL_ERRC_INVALID_NULL_POINTER",
            Self::InvalidArgument => "OL_ERRC_INVALID_ARGUMENT",
            Self::NotFound => "OL_ERRC_NOT_FOUND",
            Self::OutOfResources => "OL_ERRC_OUT_OF_RESOURCES",
            Self::InvalidSize => "OL_ERRC_INVALID_SIZE",
            Self::InvalidEnumeration => "OL_ERRC_INVALID_ENUMERATION",
            Self::HostToolNotFound => "OL_ERRC_HOST_TOOL_NOT_FOUND",
            Self::InvalidValue => "OL_ERRC_INVALID_VALUE",
            Self::Unimplemented => "OL_ERRC_UNIMPLEMENTED",
            Self::Unsupported => "OL_ERRC_UNSUPPORTED",
            Self::AssembleFailure => "OL_ERRC_ASSEMBLE_FAILURE",
            Self::CompileFailure => "OL_ERRC_COMPILE_FAILURE",
            Self::LinkFailure => "OL_ERRC_LINK_FAILURE",
            Self::BackendFailure => "OL_ERRC_BACKEND_FAILURE",
            Self::Uninitialized => "OL_ERRC_UNINITIALIZED",
            Self::InvalidNullHandle => "OL_ERRC_INVALID_NULL_HANDLE",
            Self::InvalidPlatform => "OL_ERRC_INVALID_PLATFORM",
            Self::InvalidDevice => "OL_ERRC_INVALID_DEVICE",
            Self::InvalidQueue => "OL_ERRC_INVALID_QUEUE",
            Self::InvalidEvent => "OL_ERRC_INVALID_EVENT",
            Self::SymbolKind => "OL_ERRC_SYMBOL_KIND",
        }
    }
}

/// The driver behind a platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum PlatformBackend {
    /// None of the others: the CPU device's platform.
    Unknown = 0,
    /// NVIDIA's CUDA driver.
    Cuda = 1,
    /// AMD's HSA runtime.
    Amdgpu = 2,
    /// Intel's Level Zero, which this library does not drive.
    LevelZero = 3,
    /// The virtual host device's platform.
    Host = 4,
}

impl CEnum for PlatformBackend {
    const C_TYPE: &str = "ol_platform_backend_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Unknown, Self::Cuda, Self::Amdgpu, Self::LevelZero, Self::Host]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Unknown => "OL_PLATFORM_BACKEND_UNKNOWN",
            Self::Cuda => "OL_PLATFORM_BACKEND_CUDA",
            Self::Amdgpu => "OL_PLATFORM_BACKEND_AMDGPU",
            Self::LevelZero => "OL_PLATFORM_BACKEND_LEVEL_ZERO",
            Self::Host => "OL_PLATFORM_BACKEND_HOST",
        }
    }
}

/// The properties of a platform. Each string fits in 24 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum PlatformInfo {
    /// What the platform is called.
    Name = 0,
    /// Who provides it.
    VendorName = 1,
    /// The API version that it serves.
    Version = 2,
    /// Its driver.
    Backend = 3,
}

impl CEnum for PlatformInfo {
    const C_TYPE: &str = "ol_platform_info_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Name, Self::VendorName, Self::Version, Self::Backend]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Name => "OL_PLATFORM_INFO_NAME",
            Self::VendorName => "OL_PLATFORM_INFO_VENDOR_NAME",
            Self::Version => "OL_PLATFORM_INFO_VERSION",
            Self::Backend => "OL_PLATFORM_INFO_BACKEND",
        }
    }
}

/// The kinds of device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum DeviceType {
    /// Reported by no device.
    Default = 0,
    /// Reported by no device.
    All = 1,
    /// An NVIDIA or AMD GPU.
    Gpu = 2,
    /// Runs kernels on the host's cores. Listed when OFFLOAD_BACKENDS names cpu.
    Cpu = 3,
    /// The virtual host device: one end of a copy, which runs nothing.
    Host = 4,
}

impl CEnum for DeviceType {
    const C_TYPE: &str = "ol_device_type_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Default, Self::All, Self::Gpu, Self::Cpu, Self::Host]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Default => "OL_DEVICE_TYPE_DEFAULT",
            Self::All => "OL_DEVICE_TYPE_ALL",
            Self::Gpu => "OL_DEVICE_TYPE_GPU",
            Self::Cpu => "OL_DEVICE_TYPE_CPU",
            Self::Host => "OL_DEVICE_TYPE_HOST",
        }
    }
}

/// What a device's floating-point arithmetic offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum DeviceFpCapabilityFlag {
    /// Division and square root round exactly.
    CorrectlyRoundedDivideSqrt = 1,
    /// Rounding to the nearest value.
    RoundToNearest = 2,
    /// Rounding towards zero.
    RoundToZero = 4,
    /// Rounding towards either infinity.
    RoundToInf = 8,
    /// Infinities and NaNs.
    InfNan = 16,
    /// Subnormal numbers.
    Denorm = 32,
    /// Multiply and add with one rounding.
    Fma = 64,
    /// The arithmetic is emulated.
    SoftFloat = 128,
}

impl CEnum for DeviceFpCapabilityFlag {
    const C_TYPE: &str = "ol_device_fp_capability_flag_t";
    const IS_BITS: bool = true;
    #[inline]
    fn values() -> &'static [Self] {
        &[
            Self::CorrectlyRoundedDivideSqrt,
            Self::RoundToNearest,
            Self::RoundToZero,
            Self::RoundToInf,
            Self::InfNan,
            Self::Denorm,
            Self::Fma,
            Self::SoftFloat,
        ]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::CorrectlyRoundedDivideSqrt => {
                "OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT"
            }
            Self::RoundToNearest => "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST",
            Self::RoundToZero => "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO",
            Self::RoundToInf => "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF",
            Self::InfNan => "OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN",
            Self::Denorm => "OL_DEVICE_FP_CAPABILITY_FLAG_DENORM",
            Self::Fma => "OL_DEVICE_FP_CAPABILITY_FLAG_FMA",
            Self::SoftFloat => "OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT",
        }
    }
}

/// The properties of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum DeviceInfo {
    /// Its kind.
    Type = 0,
    /// The platform that lists it.
    Platform = 1,
    /// What its driver calls it.
    Name = 2,
    /// What it is sold as.
    ProductName = 3,
    /// Tells it from every other device.
    Uid = 4,
    /// Its maker.
    Vendor = 5,
    /// The version of its driver.
    DriverVersion = 6,
    /// The most work-items in a group.
    MaxWorkGroupSize = 7,
    /// The same, by axis.
    MaxWorkGroupSizePerDimension = 8,
    /// The most work-items in a launch, capped at 32 bits.
    MaxWorkSize = 9,
    /// The largest grid; CUDA counts groups.
    MaxWorkSizePerDimension = 10,
    /// Its maker's PCI number.
    VendorId = 11,
    /// Its multiprocessors, compute units or cores.
    NumComputeUnits = 12,
    /// Their top clock rate, in MHz.
    MaxClockFrequency = 13,
    /// The clock rate of its memory, in MHz.
    MemoryClockRate = 14,
    /// The width of its pointers.
    AddressBits = 15,
    /// Bytes in the largest allocation.
    MaxMemAllocSize = 16,
    /// Bytes of memory in all.
    GlobalMemSize = 17,
    /// Bytes of local memory for a group.
    WorkGroupLocalMemSize = 18,
    /// What float offers.
    SingleFpConfig = 19,
    /// What double offers.
    DoubleFpConfig = 20,
    /// What half offers: always 0.
    HalfFpConfig = 21,
    /// Vector length for char: always 1.
    NativeVectorWidthChar = 22,
    /// Vector length for short: always 1.
    NativeVectorWidthShort = 23,
    /// Vector length for int: always 1.
    NativeVectorWidthInt = 24,
    /// Vector length for long: always 1.
    NativeVectorWidthLong = 25,
    /// Vector length for float: always 1.
    NativeVectorWidthFloat = 26,
    /// Vector length for double: always 1.
    NativeVectorWidthDouble = 27,
    /// Vector length for half: always 0.
    NativeVectorWidthHalf = 28,
    /// Whether it has float: always true.
    SingleFpSupport = 29,
    /// Whether it has double: always true.
    DoubleFpSupport = 30,
    /// Whether it has half: always false.
    HalfFpSupport = 31,
    /// Whether it can keep all groups of a launch resident together.
    CooperativeLaunchSupport = 32,
}

impl CEnum for DeviceInfo {
    const C_TYPE: &str = "ol_device_info_t";
    #[inline]
    fn values() -> &'static [Self] {
        if release() >= 23 {
            &[
                Self::Type,
                Self::Platform,
                Self::Name,
                Self::ProductName,
                Self::Uid,
                Self::Vendor,
                Self::DriverVersion,
                Self::MaxWorkGroupSize,
                Self::MaxWorkGroupSizePerDimension,
                Self::MaxWorkSize,
                Self::MaxWorkSizePerDimension,
                Self::VendorId,
                Self::NumComputeUnits,
                Self::MaxClockFrequency,
                Self::MemoryClockRate,
                Self::AddressBits,
                Self::MaxMemAllocSize,
                Self::GlobalMemSize,
                Self::WorkGroupLocalMemSize,
                Self::SingleFpConfig,
                Self::DoubleFpConfig,
                Self::HalfFpConfig,
                Self::NativeVectorWidthChar,
                Self::NativeVectorWidthShort,
                Self::NativeVectorWidthInt,
                Self::NativeVectorWidthLong,
                Self::NativeVectorWidthFloat,
                Self::NativeVectorWidthDouble,
                Self::NativeVectorWidthHalf,
                Self::SingleFpSupport,
                Self::DoubleFpSupport,
                Self::HalfFpSupport,
                Self::CooperativeLaunchSupport,
            ]
        } else {
            &[
                Self::Type,
                Self::Platform,
                Self::Name,
                Self::ProductName,
                Self::Uid,
                Self::Vendor,
                Self::DriverVersion,
                Self::MaxWorkGroupSize,
                Self::MaxWorkGroupSizePerDimension,
                Self::MaxWorkSize,
                Self::MaxWorkSizePerDimension,
                Self::VendorId,
                Self::NumComputeUnits,
                Self::MaxClockFrequency,
                Self::MemoryClockRate,
                Self::AddressBits,
                Self::MaxMemAllocSize,
                Self::GlobalMemSize,
                Self::WorkGroupLocalMemSize,
                Self::SingleFpConfig,
                Self::DoubleFpConfig,
                Self::HalfFpConfig,
                Self::NativeVectorWidthChar,
                Self::NativeVectorWidthShort,
                Self::NativeVectorWidthInt,
                Self::NativeVectorWidthLong,
                Self::NativeVectorWidthFloat,
                Self::NativeVectorWidthDouble,
                Self::NativeVectorWidthHalf,
            ]
        }
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Type => "OL_DEVICE_INFO_TYPE",
            Self::Platform => "OL_DEVICE_INFO_PLATFORM",
            Self::Name => "OL_DEVICE_INFO_NAME",
            Self::ProductName => "OL_DEVICE_INFO_PRODUCT_NAME",
            Self::Uid => "OL_DEVICE_INFO_UID",
            Self::Vendor => "OL_DEVICE_INFO_VENDOR",
            Self::DriverVersion => "OL_DEVICE_INFO_DRIVER_VERSION",
            Self::MaxWorkGroupSize => "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE",
            Self::MaxWorkGroupSizePerDimension => {
                "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION"
            }
            Self::MaxWorkSize => "OL_DEVICE_INFO_MAX_WORK_SIZE",
            Self::MaxWorkSizePerDimension => "OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION",
            Self::VendorId => "OL_DEVICE_INFO_VENDOR_ID",
            Self::NumComputeUnits => "OL_DEVICE_INFO_NUM_COMPUTE_UNITS",
            Self::MaxClockFrequency => "OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY",
            Self::MemoryClockRate => "OL_DEVICE_INFO_MEMORY_CLOCK_RATE",
            Self::AddressBits => "OL_DEVICE_INFO_ADDRESS_BITS",
            Self::MaxMemAllocSize => "OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE",
            Self::GlobalMemSize => "OL_DEVICE_INFO_GLOBAL_MEM_SIZE",
            Self::WorkGroupLocalMemSize => "OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE",
            Self::SingleFpConfig => "OL_DEVICE_INFO_SINGLE_FP_CONFIG",
            Self::DoubleFpConfig => "OL_DEVICE_INFO_DOUBLE_FP_CONFIG",
            Self::HalfFpConfig => "OL_DEVICE_INFO_HALF_FP_CONFIG",
            Self::NativeVectorWidthChar => "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR",
            Self::NativeVectorWidthShort => "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT",
            Self::NativeVectorWidthInt => "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT",
            Self::NativeVectorWidthLong => "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG",
            Self::NativeVectorWidthFloat => "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT",
            Self::NativeVectorWidthDouble => "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE",
            Self::NativeVectorWidthHalf => "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF",
            Self::SingleFpSupport => "OL_DEVICE_INFO_SINGLE_FP_SUPPORT",
            Self::DoubleFpSupport => "OL_DEVICE_INFO_DOUBLE_FP_SUPPORT",
            Self::HalfFpSupport => "OL_DEVICE_INFO_HALF_FP_SUPPORT",
            Self::CooperativeLaunchSupport => "OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT",
        }
    }
}

/// The properties of a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum QueueInfo {
    /// The device that it feeds.
    Device = 0,
    /// Whether all of its work is done.
    Empty = 1,
}

impl CEnum for QueueInfo {
    const C_TYPE: &str = "ol_queue_info_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Device, Self::Empty]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Device => "OL_QUEUE_INFO_DEVICE",
            Self::Empty => "OL_QUEUE_INFO_EMPTY",
        }
    }
}

/// The properties of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum EventInfo {
    /// Its queue, which may since have been destroyed.
    Queue = 0,
    /// Whether the work before it is done.
    IsComplete = 1,
}

impl CEnum for EventInfo {
    const C_TYPE: &str = "ol_event_info_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Queue, Self::IsComplete]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Queue => "OL_EVENT_INFO_QUEUE",
            Self::IsComplete => "OL_EVENT_INFO_IS_COMPLETE",
        }
    }
}

/// What an event records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum EventFlags {
    /// Only whether it is complete.
    None = 0,
    /// Also the device's time at that point.
    EnableProfiling = 1,
}

impl CEnum for EventFlags {
    const C_TYPE: &str = "ol_event_flags_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::None, Self::EnableProfiling]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::None => "OL_EVENT_FLAGS_NONE",
            Self::EnableProfiling => "OL_EVENT_FLAGS_ENABLE_PROFILING",
        }
    }
}

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum AllocType {
    /// In pinned host memory, which kernels can reach too.
    Host = 0,
    /// On the device. The host reaches it by copies and fills.
    Device = 1,
    /// Wherever the driver moves it. Both sides use one address.
    Managed = 2,
}

impl CEnum for AllocType {
    const C_TYPE: &str = "ol_alloc_type_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Host, Self::Device, Self::Managed]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Host => "OL_ALLOC_TYPE_HOST",
            Self::Device => "OL_ALLOC_TYPE_DEVICE",
            Self::Managed => "OL_ALLOC_TYPE_MANAGED",
        }
    }
}

/// The properties of an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum MemInfo {
    /// The device that it was made for.
    Device = 0,
    /// Its first byte.
    Base = 1,
    /// The bytes that were asked for.
    Size = 2,
    /// Where it lives.
    Type = 3,
}

impl CEnum for MemInfo {
    const C_TYPE: &str = "ol_mem_info_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Device, Self::Base, Self::Size, Self::Type]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Device => "OL_MEM_INFO_DEVICE",
            Self::Base => "OL_MEM_INFO_BASE",
            Self::Size => "OL_MEM_INFO_SIZE",
            Self::Type => "OL_MEM_INFO_TYPE",
        }
    }
}

/// Options for olMemRegister and olMemUnregister.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum MemoryRegisterFlag {
    /// Pins the range.
    LockMemory = 1,
    /// Unpins it, which the last olMemUnregister does with or without this bit.
    UnlockMemory = 2,
}

impl CEnum for MemoryRegisterFlag {
    const C_TYPE: &str = "ol_memory_register_flag_t";
    const IS_BITS: bool = true;
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::LockMemory, Self::UnlockMemory]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::LockMemory => "OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY",
            Self::UnlockMemory => "OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY",
        }
    }
}

/// Which way managed memory moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum MemMigrationFlag {
    /// To the queue's device, as it does with no bit set.
    HostToDevice = 1,
    /// To the host, whatever the other bit says.
    DeviceToHost = 2,
}

impl CEnum for MemMigrationFlag {
    const C_TYPE: &str = "ol_mem_migration_flag_t";
    const IS_BITS: bool = true;
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::HostToDevice, Self::DeviceToHost]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::HostToDevice => "OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE",
            Self::DeviceToHost => "OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST",
        }
    }
}

/// The kinds of symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum SymbolKind {
    /// A function that olLaunchKernel can start.
    Kernel = 0,
    /// A variable in the device's memory.
    GlobalVariable = 1,
}

impl CEnum for SymbolKind {
    const C_TYPE: &str = "ol_symbol_kind_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Kernel, Self::GlobalVariable]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Kernel => "OL_SYMBOL_KIND_KERNEL",
            Self::GlobalVariable => "OL_SYMBOL_KIND_GLOBAL_VARIABLE",
        }
    }
}

/// The properties of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum SymbolInfo {
    /// Whether it is a kernel or a variable.
    Kind = 0,
    /// Where a variable is on its device.
    GlobalVariableAddress = 1,
    /// A variable's length in bytes.
    GlobalVariableSize = 2,
}

impl CEnum for SymbolInfo {
    const C_TYPE: &str = "ol_symbol_info_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Kind, Self::GlobalVariableAddress, Self::GlobalVariableSize]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Kind => "OL_SYMBOL_INFO_KIND",
            Self::GlobalVariableAddress => "OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS",
            Self::GlobalVariableSize => "OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE",
        }
    }
}

/// The properties of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum KernelLaunchPropType {
    /// Closes the list.
    None = 0,
    /// Points to a bool: whether all groups are resident together, so that they can wait for each other.
    IsCooperative = 1,
}

impl CEnum for KernelLaunchPropType {
    const C_TYPE: &str = "ol_kernel_launch_prop_type_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::None, Self::IsCooperative]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::None => "OL_KERNEL_LAUNCH_PROP_TYPE_NONE",
            Self::IsCooperative => "OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE",
        }
    }
}

/// What a handler asks for next. After NEXT_TURN, RECEIVE and SEND it is called again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum RpcStep {
    /// Hands the port back with the words as they are, and ends the call.
    Done = 0,
    /// Hands the port back with the words as they are, and awaits the next packet.
    NextTurn = 1,
    /// Fills Strings with the strings that start in the packet at hand.
    Receive = 2,
    /// Copies Strings, and sends them, starting in the packet at hand.
    Send = 3,
    /// Logs the call, and answers all of its packets with a first word of -1.
    Fail = 4,
}

impl CEnum for RpcStep {
    const C_TYPE: &str = "olx_rpc_step_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Done, Self::NextTurn, Self::Receive, Self::Send, Self::Fail]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Done => "OLX_RPC_STEP_DONE",
            Self::NextTurn => "OLX_RPC_STEP_NEXT_TURN",
            Self::Receive => "OLX_RPC_STEP_RECEIVE",
            Self::Send => "OLX_RPC_STEP_SEND",
            Self::Fail => "OLX_RPC_STEP_FAIL",
        }
    }
}

/// What ol_device_info_t does not tell of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum DeviceProperty {
    /// What to compile for, as `offload cc --target` takes it: sm_90, gfx90a or cpu. The virtual host device has an empty one.
    Architecture = 0,
    /// Bytes that its driver can still allocate; olxEmptyMemCache adds the freed blocks that the library keeps. Asking opens the device.
    FreeMemory = 1,
}

impl CEnum for DeviceProperty {
    const C_TYPE: &str = "olx_device_property_t";
    #[inline]
    fn values() -> &'static [Self] {
        &[Self::Architecture, Self::FreeMemory]
    }
    fn c_name(self) -> &'static str {
        match self {
            Self::Architecture => "OLX_DEVICE_PROPERTY_ARCHITECTURE",
            Self::FreeMemory => "OLX_DEVICE_PROPERTY_FREE_MEMORY",
        }
    }
}

/// An error. It belongs to the library and stays readable until the process ends. Equal errors have
/// one address. Once 4 MiB of different errors exist, new ones name only their call and code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ErrorStruct {
    /// The kind of failure.
    pub code: Raw<Errc>,
    /// Its cause, for people to read.
    pub details: *const std::ffi::c_char,
}

/// Where a program makes a call. OFFLOAD_LOG=debug shows it for calls that fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct CodeLocation {
    /// The caller, or NULL.
    pub function_name: *const std::ffi::c_char,
    /// The caller's file, or NULL.
    pub source_file: *const std::ffi::c_char,
    /// The line in that file.
    pub line_number: u32,
    /// The column in that line.
    pub column_number: u32,
}

/// Which backends olInit starts. Begin with OL_INIT_ARGS_INIT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct InitArgs {
    /// The bytes of this struct.
    pub size: usize,
    /// The length of Platforms. With 0, OFFLOAD_BACKENDS alone decides.
    pub num_platforms: u32,
    /// The backends, which OFFLOAD_BACKENDS may narrow. UNKNOWN asks for the CPU device, a value outside the enum is ignored, and HOST always starts.
    pub platforms: *const Raw<PlatformBackend>,
}

/// A size along three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Dimensions {
    /// The first axis, which varies fastest.
    pub x: u32,
    /// The second axis.
    pub y: u32,
    /// The third axis.
    pub z: u32,
}

/// The shape of a launch. An unused axis has the size 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct KernelLaunchSizeArgs {
    /// A launch ignores it: all three axes count.
    pub dimensions: usize,
    /// Groups in the grid.
    pub num_groups: Dimensions,
    /// Work-items in each group.
    pub group_size: Dimensions,
    /// Bytes of dynamic local memory for each group.
    pub dyn_shared_memory: usize,
}

/// One property of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct KernelLaunchProp {
    /// Which one.
    pub r#type: Raw<KernelLaunchPropType>,
    /// Its value.
    pub data: *mut std::ffi::c_void,
}

/// The rows that olxMemcpy2D copies. All but Height are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Shape2d {
    /// The length of a row.
    pub width: usize,
    /// How many rows.
    pub height: usize,
    /// From the start of one row to the next, in the destination.
    pub dst_row_pitch: usize,
    /// The same in the source.
    pub src_row_pitch: usize,
}

/// The slices of rows that olxMemcpy3D copies. All but Height and Depth are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Shape3d {
    /// The length of a row.
    pub width: usize,
    /// How many rows a slice has.
    pub height: usize,
    /// How many slices.
    pub depth: usize,
    /// From the start of one row to the next, in the destination.
    pub dst_row_pitch: usize,
    /// From the start of one slice to the next, in the destination.
    pub dst_slice_pitch: usize,
    /// As DstRowPitch, in the source.
    pub src_row_pitch: usize,
    /// As DstSlicePitch, in the source.
    pub src_slice_pitch: usize,
}

/// Any bytes of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct RpcString {
    /// The first byte. It may be NULL if Size is 0.
    pub data: *mut std::ffi::c_void,
    /// How many, up to 1 GiB.
    pub size: usize,
}

/// The call of one wave. What it points to is valid until the handler returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct RpcPort {
    /// What the client opened the port with.
    pub opcode: u32,
    /// How often the handler has already run for this call.
    pub steps: u32,
    /// A bit for each lane that takes part.
    pub lanes: u64,
    /// The packet, to read and to write: lane N has the 8 words from 8 * N.
    pub words: *mut u64,
    /// By lane: what was last received or sent. The handler may change them, or point them elsewhere.
    pub strings: *mut RpcString,
    /// The handler's own: NULL at first, then kept from step to step.
    pub state: *mut std::ffi::c_void,
}

/// Where one parameter lies among a kernel's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct KernelParameter {
    /// Its first byte in the struct of all of them.
    pub offset: usize,
    /// Its length in bytes.
    pub size: usize,
}

/// What every function returns: OL_SUCCESS or an error.
pub type Result = *const ErrorStruct;

/// A set of ol_device_fp_capability_flag_t bits.
pub type DeviceFpCapabilityFlags = u32;

/// A set of ol_memory_register_flag_t bits.
pub type MemoryRegisterFlags = u32;

/// A set of ol_mem_migration_flag_t bits.
pub type MemMigrationFlags = u32;

/// Serves a kernel's call, or declines it. It returns 0 once it has served it, 0x1001 to leave it to
/// the next callback, and any other value for a failure, which is logged.
pub type PlatformRpcCb = unsafe extern "C" fn(*mut std::ffi::c_void, u32) -> u32;

/// Visits a device for olIterateDevices, and returns whether to go on.
pub type DeviceIterateCb = unsafe extern "C-unwind" fn(
    DeviceHandle,
    *mut std::ffi::c_void,
) -> bool;

/// A step of a queue that runs on the host.
pub type HostFunctionCb = unsafe extern "C" fn(*mut std::ffi::c_void);

/// Takes a call one step further. Handlers and host calls run one at a time, unless one blocks.
pub type RpcHandlerCb = unsafe extern "C" fn(
    *mut RpcPort,
    *mut std::ffi::c_void,
) -> Raw<RpcStep>;
