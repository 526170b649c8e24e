// Generated from api-spec/ by `make generated`. Do not edit.

#[derive(Clone, Copy)]
pub struct Init22 {}

impl Call for Init22 {
    const NAME: &str = "olInit";
    const STARTS_LIBRARY: bool = true;
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        api::library::init()
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        Vec::from([])
    }
}

#[derive(Clone, Copy)]
pub struct ShutDown22 {}

impl Call for ShutDown22 {
    const NAME: &str = "olShutDown";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        api::library::shut_down()
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        Vec::from([])
    }
}

#[derive(Clone, Copy)]
pub struct GetPlatformInfo22 {
    pub Platform: PlatformHandle,
    pub PropName: Raw<PlatformInfo>,
    pub PropSize: usize,
    pub PropValue: *mut std::ffi::c_void,
}

impl Call for GetPlatformInfo22 {
    const NAME: &str = "olGetPlatformInfo";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Platform, PropName, PropSize, PropValue } = self;
        refuse_if(PropSize == 0, Errc::InvalidSize, "PropSize == 0")?;
        refuse_if(Platform.is_null(), Errc::InvalidNullHandle, "NULL == Platform")?;
        refuse_if(PropValue.is_null(), Errc::InvalidNullPointer, "NULL == PropValue")?;
        api::platform::info(Platform.into(), Query::value(PropName, PropValue, PropSize))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Platform, PropName, PropSize, PropValue } = self;
        Vec::from([
            ("Platform", Platform.show()),
            ("PropName", PropName.show()),
            ("PropSize", PropSize.show()),
            ("PropValue", trace::property_value(PropName, PropValue, PropSize)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetPlatformInfoSize22 {
    pub Platform: PlatformHandle,
    pub PropName: Raw<PlatformInfo>,
    pub PropSizeRet: *mut usize,
}

impl Call for GetPlatformInfoSize22 {
    const NAME: &str = "olGetPlatformInfoSize";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Platform, PropName, PropSizeRet } = self;
        refuse_if(Platform.is_null(), Errc::InvalidNullHandle, "NULL == Platform")?;
        refuse_if(
            PropSizeRet.is_null(),
            Errc::InvalidNullPointer,
            "NULL == PropSizeRet",
        )?;
        api::platform::info(Platform.into(), Query::size(PropName, PropSizeRet))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Platform, PropName, PropSizeRet } = self;
        Vec::from([
            ("Platform", Platform.show()),
            ("PropName", PropName.show()),
            ("PropSizeRet", trace::pointee(PropSizeRet, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct IterateDevices22 {
    pub Callback: Option<DeviceIterateCb>,
    pub UserData: *mut std::ffi::c_void,
}

impl Call for IterateDevices22 {
    const NAME: &str = "olIterateDevices";
    const MAY_THROW: bool = true;
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Callback, UserData } = self;
        refuse_if(Callback.is_null(), Errc::InvalidNullPointer, "NULL == Callback")?;
        api::device::iterate(Callback.expect("validated above"), UserData)
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Callback, UserData } = self;
        Vec::from([
            ("Callback", trace::Hex(Callback.map_or(0, |it| it as usize)).show()),
            ("UserData", UserData.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetDeviceInfo22 {
    pub Device: DeviceHandle,
    pub PropName: Raw<DeviceInfo>,
    pub PropSize: usize,
    pub PropValue: *mut std::ffi::c_void,
}

impl Call for GetDeviceInfo22 {
    const NAME: &str = "olGetDeviceInfo";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, PropName, PropSize, PropValue } = self;
        refuse_if(PropSize == 0, Errc::InvalidSize, "PropSize == 0")?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(PropValue.is_null(), Errc::InvalidNullPointer, "NULL == PropValue")?;
        api::device::info(Device.into(), Query::value(PropName, PropValue, PropSize))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, PropName, PropSize, PropValue } = self;
        Vec::from([
            ("Device", Device.show()),
            ("PropName", PropName.show()),
            ("PropSize", PropSize.show()),
            ("PropValue", trace::property_value(PropName, PropValue, PropSize)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetDeviceInfoSize22 {
    pub Device: DeviceHandle,
    pub PropName: Raw<DeviceInfo>,
    pub PropSizeRet: *mut usize,
}

impl Call for GetDeviceInfoSize22 {
    const NAME: &str = "olGetDeviceInfoSize";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, PropName, PropSizeRet } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(
            PropSizeRet.is_null(),
            Errc::InvalidNullPointer,
            "NULL == PropSizeRet",
        )?;
        api::device::info(Device.into(), Query::size(PropName, PropSizeRet))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, PropName, PropSizeRet } = self;
        Vec::from([
            ("Device", Device.show()),
            ("PropName", PropName.show()),
            ("PropSizeRet", trace::pointee(PropSizeRet, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct CreateQueue22 {
    pub Device: DeviceHandle,
    pub Queue: *mut QueueHandle,
}

impl Call for CreateQueue22 {
    const NAME: &str = "olCreateQueue";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Queue } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Queue.is_null(), Errc::InvalidNullPointer, "NULL == Queue")?;
        Queue.write_unaligned(api::queue::create(Device.into())?.into());
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Queue } = self;
        Vec::from([("Device", Device.show()), ("Queue", trace::pointee(Queue, true))])
    }
}

#[derive(Clone, Copy)]
pub struct DestroyQueue22 {
    pub Queue: QueueHandle,
}

impl Call for DestroyQueue22 {
    const NAME: &str = "olDestroyQueue";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        api::queue::destroy(Queue.into())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue } = self;
        Vec::from([("Queue", Queue.show())])
    }
}

#[derive(Clone, Copy)]
pub struct SyncQueue22 {
    pub Queue: QueueHandle,
}

impl Call for SyncQueue22 {
    const NAME: &str = "olSyncQueue";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        api::queue::sync(Queue.into())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue } = self;
        Vec::from([("Queue", Queue.show())])
    }
}

#[derive(Clone, Copy)]
pub struct WaitEvents22 {
    pub Queue: QueueHandle,
    pub Events: *mut EventHandle,
    pub NumEvents: usize,
}

impl Call for WaitEvents22 {
    const NAME: &str = "olWaitEvents";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, Events, NumEvents } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        refuse_if(
            NumEvents > 0 && Events.is_null(),
            Errc::InvalidNullPointer,
            "NULL == Events",
        )?;
        api::queue::wait_events(Queue.into(), items("Events", Events, NumEvents)?)
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, Events, NumEvents } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Events", trace::pointee(Events, NumEvents > 0)),
            ("NumEvents", NumEvents.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct LaunchHostFunction22 {
    pub Queue: QueueHandle,
    pub Callback: Option<HostFunctionCb>,
    pub UserData: *mut std::ffi::c_void,
}

impl Call for LaunchHostFunction22 {
    const NAME: &str = "olLaunchHostFunction";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, Callback, UserData } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        refuse_if(Callback.is_null(), Errc::InvalidNullPointer, "NULL == Callback")?;
        api::queue::launch_host_function(
            Queue.into(),
            Callback.expect("validated above"),
            UserData,
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, Callback, UserData } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Callback", trace::Hex(Callback.map_or(0, |it| it as usize)).show()),
            ("UserData", UserData.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetQueueInfo22 {
    pub Queue: QueueHandle,
    pub PropName: Raw<QueueInfo>,
    pub PropSize: usize,
    pub PropValue: *mut std::ffi::c_void,
}

impl Call for GetQueueInfo22 {
    const NAME: &str = "olGetQueueInfo";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, PropName, PropSize, PropValue } = self;
        refuse_if(PropSize == 0, Errc::InvalidSize, "PropSize == 0")?;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        refuse_if(PropValue.is_null(), Errc::InvalidNullPointer, "NULL == PropValue")?;
        api::queue::info(Queue.into(), Query::value(PropName, PropValue, PropSize))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, PropName, PropSize, PropValue } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("PropName", PropName.show()),
            ("PropSize", PropSize.show()),
            ("PropValue", trace::property_value(PropName, PropValue, PropSize)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetQueueInfoSize22 {
    pub Queue: QueueHandle,
    pub PropName: Raw<QueueInfo>,
    pub PropSizeRet: *mut usize,
}

impl Call for GetQueueInfoSize22 {
    const NAME: &str = "olGetQueueInfoSize";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, PropName, PropSizeRet } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        refuse_if(
            PropSizeRet.is_null(),
            Errc::InvalidNullPointer,
            "NULL == PropSizeRet",
        )?;
        api::queue::info(Queue.into(), Query::size(PropName, PropSizeRet))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, PropName, PropSizeRet } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("PropName", PropName.show()),
            ("PropSizeRet", trace::pointee(PropSizeRet, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct CreateEvent22 {
    pub Queue: QueueHandle,
    pub Event: *mut EventHandle,
}

impl Call for CreateEvent22 {
    const NAME: &str = "olCreateEvent";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, Event } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        refuse_if(Event.is_null(), Errc::InvalidNullPointer, "NULL == Event")?;
        Event.write_unaligned(api::event::create(Queue.into())?.into());
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, Event } = self;
        Vec::from([("Queue", Queue.show()), ("Event", trace::pointee(Event, true))])
    }
}

#[derive(Clone, Copy)]
pub struct DestroyEvent22 {
    pub Event: EventHandle,
}

impl Call for DestroyEvent22 {
    const NAME: &str = "olDestroyEvent";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Event } = self;
        refuse_if(Event.is_null(), Errc::InvalidNullHandle, "NULL == Event")?;
        api::event::destroy(Event.into())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Event } = self;
        Vec::from([("Event", Event.show())])
    }
}

#[derive(Clone, Copy)]
pub struct SyncEvent22 {
    pub Event: EventHandle,
}

impl Call for SyncEvent22 {
    const NAME: &str = "olSyncEvent";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Event } = self;
        refuse_if(Event.is_null(), Errc::InvalidNullHandle, "NULL == Event")?;
        api::event::sync(Event.into())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Event } = self;
        Vec::from([("Event", Event.show())])
    }
}

#[derive(Clone, Copy)]
pub struct GetEventInfo22 {
    pub Event: EventHandle,
    pub PropName: Raw<EventInfo>,
    pub PropSize: usize,
    pub PropValue: *mut std::ffi::c_void,
}

impl Call for GetEventInfo22 {
    const NAME: &str = "olGetEventInfo";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Event, PropName, PropSize, PropValue } = self;
        refuse_if(PropSize == 0, Errc::InvalidSize, "PropSize == 0")?;
        refuse_if(Event.is_null(), Errc::InvalidNullHandle, "NULL == Event")?;
        refuse_if(PropValue.is_null(), Errc::InvalidNullPointer, "NULL == PropValue")?;
        api::event::info(Event.into(), Query::value(PropName, PropValue, PropSize))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Event, PropName, PropSize, PropValue } = self;
        Vec::from([
            ("Event", Event.show()),
            ("PropName", PropName.show()),
            ("PropSize", PropSize.show()),
            ("PropValue", trace::property_value(PropName, PropValue, PropSize)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetEventInfoSize22 {
    pub Event: EventHandle,
    pub PropName: Raw<EventInfo>,
    pub PropSizeRet: *mut usize,
}

impl Call for GetEventInfoSize22 {
    const NAME: &str = "olGetEventInfoSize";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Event, PropName, PropSizeRet } = self;
        refuse_if(Event.is_null(), Errc::InvalidNullHandle, "NULL == Event")?;
        refuse_if(
            PropSizeRet.is_null(),
            Errc::InvalidNullPointer,
            "NULL == PropSizeRet",
        )?;
        api::event::info(Event.into(), Query::size(PropName, PropSizeRet))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Event, PropName, PropSizeRet } = self;
        Vec::from([
            ("Event", Event.show()),
            ("PropName", PropName.show()),
            ("PropSizeRet", trace::pointee(PropSizeRet, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemAlloc22 {
    pub Device: DeviceHandle,
    pub Type: Raw<AllocType>,
    pub Size: usize,
    pub AllocationOut: *mut *mut std::ffi::c_void,
}

impl Call for MemAlloc22 {
    const NAME: &str = "olMemAlloc";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Type, Size, AllocationOut } = self;
        refuse_if(Size == 0, Errc::InvalidSize, "Size == 0")?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(
            AllocationOut.is_null(),
            Errc::InvalidNullPointer,
            "NULL == AllocationOut",
        )?;
        AllocationOut
            .write_unaligned(api::memory::allocate(Device.into(), Type.check()?, Size)?);
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Type, Size, AllocationOut } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Type", Type.show()),
            ("Size", Size.show()),
            ("AllocationOut", trace::pointee(AllocationOut, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemFree22 {
    pub Address: *mut std::ffi::c_void,
}

impl Call for MemFree22 {
    const NAME: &str = "olMemFree";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Address } = self;
        refuse_if(Address.is_null(), Errc::InvalidNullPointer, "NULL == Address")?;
        api::memory::free(Address)
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Address } = self;
        Vec::from([("Address", Address.show())])
    }
}

#[derive(Clone, Copy)]
pub struct Memcpy22 {
    pub Queue: QueueHandle,
    pub DstPtr: *mut std::ffi::c_void,
    pub DstDevice: DeviceHandle,
    pub SrcPtr: *const std::ffi::c_void,
    pub SrcDevice: DeviceHandle,
    pub Size: usize,
}

impl Call for Memcpy22 {
    const NAME: &str = "olMemcpy";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, DstPtr, DstDevice, SrcPtr, SrcDevice, Size } = self;
        refuse_if(DstDevice.is_null(), Errc::InvalidNullHandle, "NULL == DstDevice")?;
        refuse_if(SrcDevice.is_null(), Errc::InvalidNullHandle, "NULL == SrcDevice")?;
        refuse_if(DstPtr.is_null(), Errc::InvalidNullPointer, "NULL == DstPtr")?;
        refuse_if(SrcPtr.is_null(), Errc::InvalidNullPointer, "NULL == SrcPtr")?;
        api::memory::copy(
            (!Queue.is_null()).then_some(Queue.into()),
            extent("DstPtr", DstPtr, Size)?,
            DstDevice.into(),
            extent("SrcPtr", SrcPtr, Size)?,
            SrcDevice.into(),
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, DstPtr, DstDevice, SrcPtr, SrcDevice, Size } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("DstPtr", DstPtr.show()),
            ("DstDevice", DstDevice.show()),
            ("SrcPtr", SrcPtr.show()),
            ("SrcDevice", SrcDevice.show()),
            ("Size", Size.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemFill22 {
    pub Queue: QueueHandle,
    pub Ptr: *mut std::ffi::c_void,
    pub PatternSize: usize,
    pub PatternPtr: *const std::ffi::c_void,
    pub FillSize: usize,
}

impl Call for MemFill22 {
    const NAME: &str = "olMemFill";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, Ptr, PatternSize, PatternPtr, FillSize } = self;
        refuse_if(PatternSize == 0, Errc::InvalidSize, "PatternSize == 0")?;
        refuse_if(
            FillSize % PatternSize != 0,
            Errc::InvalidSize,
            "FillSize % PatternSize != 0",
        )?;
        refuse_if(Ptr.is_null(), Errc::InvalidNullPointer, "NULL == Ptr")?;
        refuse_if(PatternPtr.is_null(), Errc::InvalidNullPointer, "NULL == PatternPtr")?;
        api::memory::fill(
            (!Queue.is_null()).then_some(Queue.into()),
            extent("Ptr", Ptr, FillSize)?,
            extent("PatternPtr", PatternPtr, PatternSize)?,
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, Ptr, PatternSize, PatternPtr, FillSize } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Ptr", Ptr.show()),
            ("PatternSize", PatternSize.show()),
            ("PatternPtr", PatternPtr.show()),
            ("FillSize", FillSize.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemRegister22 {
    pub Device: DeviceHandle,
    pub Ptr: *mut std::ffi::c_void,
    pub Size: usize,
    pub Flags: MemoryRegisterFlags,
    pub PinnedPtr: *mut *mut std::ffi::c_void,
}

impl Call for MemRegister22 {
    const NAME: &str = "olMemRegister";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Ptr, Size, Flags, PinnedPtr } = self;
        refuse_if(Size == 0, Errc::InvalidSize, "Size == 0")?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Ptr.is_null(), Errc::InvalidNullPointer, "NULL == Ptr")?;
        refuse_if(PinnedPtr.is_null(), Errc::InvalidNullPointer, "NULL == PinnedPtr")?;
        PinnedPtr
            .write_unaligned(
                api::memory::register_pinned(
                    Device.into(),
                    extent("Ptr", Ptr, Size)?,
                    Flags,
                )?,
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Ptr, Size, Flags, PinnedPtr } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Ptr", Ptr.show()),
            ("Size", Size.show()),
            ("Flags", Flags.show()),
            ("PinnedPtr", trace::pointee(PinnedPtr, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemUnregister22 {
    pub Device: DeviceHandle,
    pub Ptr: *mut std::ffi::c_void,
}

impl Call for MemUnregister22 {
    const NAME: &str = "olMemUnregister";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Ptr } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Ptr.is_null(), Errc::InvalidNullPointer, "NULL == Ptr")?;
        api::memory::unregister(Device.into(), Ptr)
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Ptr } = self;
        Vec::from([("Device", Device.show()), ("Ptr", Ptr.show())])
    }
}

#[derive(Clone, Copy)]
pub struct GetMemInfo22 {
    pub Ptr: *const std::ffi::c_void,
    pub PropName: Raw<MemInfo>,
    pub PropSize: usize,
    pub PropValue: *mut std::ffi::c_void,
}

impl Call for GetMemInfo22 {
    const NAME: &str = "olGetMemInfo";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Ptr, PropName, PropSize, PropValue } = self;
        refuse_if(PropSize == 0, Errc::InvalidSize, "PropSize == 0")?;
        refuse_if(Ptr.is_null(), Errc::InvalidNullPointer, "NULL == Ptr")?;
        refuse_if(PropValue.is_null(), Errc::InvalidNullPointer, "NULL == PropValue")?;
        api::memory::info(Ptr, Query::value(PropName, PropValue, PropSize))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Ptr, PropName, PropSize, PropValue } = self;
        Vec::from([
            ("Ptr", Ptr.show()),
            ("PropName", PropName.show()),
            ("PropSize", PropSize.show()),
            ("PropValue", trace::property_value(PropName, PropValue, PropSize)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetMemInfoSize22 {
    pub Ptr: *const std::ffi::c_void,
    pub PropName: Raw<MemInfo>,
    pub PropSizeRet: *mut usize,
}

impl Call for GetMemInfoSize22 {
    const NAME: &str = "olGetMemInfoSize";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Ptr, PropName, PropSizeRet } = self;
        refuse_if(Ptr.is_null(), Errc::InvalidNullPointer, "NULL == Ptr")?;
        refuse_if(
            PropSizeRet.is_null(),
            Errc::InvalidNullPointer,
            "NULL == PropSizeRet",
        )?;
        api::memory::info(Ptr, Query::size(PropName, PropSizeRet))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Ptr, PropName, PropSizeRet } = self;
        Vec::from([
            ("Ptr", Ptr.show()),
            ("PropName", PropName.show()),
            ("PropSizeRet", trace::pointee(PropSizeRet, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct CreateProgram22 {
    pub Device: DeviceHandle,
    pub ProgData: *const std::ffi::c_void,
    pub ProgDataSize: usize,
    pub Program: *mut ProgramHandle,
}

impl Call for CreateProgram22 {
    const NAME: &str = "olCreateProgram";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, ProgData, ProgDataSize, Program } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(ProgData.is_null(), Errc::InvalidNullPointer, "NULL == ProgData")?;
        refuse_if(Program.is_null(), Errc::InvalidNullPointer, "NULL == Program")?;
        Program
            .write_unaligned(
                api::program::create(
                        Device.into(),
                        slice("ProgData", ProgData.cast::<u8>(), ProgDataSize)?,
                    )?
                    .into(),
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, ProgData, ProgDataSize, Program } = self;
        Vec::from([
            ("Device", Device.show()),
            ("ProgData", ProgData.show()),
            ("ProgDataSize", ProgDataSize.show()),
            ("Program", trace::pointee(Program, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct IsValidBinary22 {
    pub Device: DeviceHandle,
    pub ProgData: *const std::ffi::c_void,
    pub ProgDataSize: usize,
    pub Valid: *mut bool,
}

impl Call for IsValidBinary22 {
    const NAME: &str = "olIsValidBinary";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, ProgData, ProgDataSize, Valid } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(ProgData.is_null(), Errc::InvalidNullPointer, "NULL == ProgData")?;
        refuse_if(Valid.is_null(), Errc::InvalidNullPointer, "NULL == Valid")?;
        Valid
            .write_unaligned(
                api::program::is_valid_binary(
                    Device.into(),
                    slice("ProgData", ProgData.cast::<u8>(), ProgDataSize)?,
                )?,
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, ProgData, ProgDataSize, Valid } = self;
        Vec::from([
            ("Device", Device.show()),
            ("ProgData", ProgData.show()),
            ("ProgDataSize", ProgDataSize.show()),
            ("Valid", trace::pointee(Valid.cast::<u8>(), true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct DestroyProgram22 {
    pub Program: ProgramHandle,
}

impl Call for DestroyProgram22 {
    const NAME: &str = "olDestroyProgram";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Program } = self;
        refuse_if(Program.is_null(), Errc::InvalidNullHandle, "NULL == Program")?;
        api::program::destroy(Program.into())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Program } = self;
        Vec::from([("Program", Program.show())])
    }
}

#[derive(Clone, Copy)]
pub struct GetSymbol22 {
    pub Program: ProgramHandle,
    pub Name: *const std::ffi::c_char,
    pub Kind: Raw<SymbolKind>,
    pub Symbol: *mut SymbolHandle,
}

impl Call for GetSymbol22 {
    const NAME: &str = "olGetSymbol";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Program, Name, Kind, Symbol } = self;
        refuse_if(Program.is_null(), Errc::InvalidNullHandle, "NULL == Program")?;
        refuse_if(Name.is_null(), Errc::InvalidNullPointer, "NULL == Name")?;
        refuse_if(Symbol.is_null(), Errc::InvalidNullPointer, "NULL == Symbol")?;
        Symbol
            .write_unaligned(
                api::symbol::get(
                        Program.into(),
                        std::ffi::CStr::from_ptr(Name),
                        Kind.check()?,
                    )?
                    .into(),
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Program, Name, Kind, Symbol } = self;
        Vec::from([
            ("Program", Program.show()),
            ("Name", trace::text(Name, usize::MAX)),
            ("Kind", Kind.show()),
            ("Symbol", trace::pointee(Symbol, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetSymbolInfo22 {
    pub Symbol: SymbolHandle,
    pub PropName: Raw<SymbolInfo>,
    pub PropSize: usize,
    pub PropValue: *mut std::ffi::c_void,
}

impl Call for GetSymbolInfo22 {
    const NAME: &str = "olGetSymbolInfo";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Symbol, PropName, PropSize, PropValue } = self;
        refuse_if(PropSize == 0, Errc::InvalidSize, "PropSize == 0")?;
        refuse_if(Symbol.is_null(), Errc::InvalidNullHandle, "NULL == Symbol")?;
        refuse_if(PropValue.is_null(), Errc::InvalidNullPointer, "NULL == PropValue")?;
        api::symbol::info(Symbol.into(), Query::value(PropName, PropValue, PropSize))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Symbol, PropName, PropSize, PropValue } = self;
        Vec::from([
            ("Symbol", Symbol.show()),
            ("PropName", PropName.show()),
            ("PropSize", PropSize.show()),
            ("PropValue", trace::property_value(PropName, PropValue, PropSize)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetSymbolInfoSize22 {
    pub Symbol: SymbolHandle,
    pub PropName: Raw<SymbolInfo>,
    pub PropSizeRet: *mut usize,
}

impl Call for GetSymbolInfoSize22 {
    const NAME: &str = "olGetSymbolInfoSize";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Symbol, PropName, PropSizeRet } = self;
        refuse_if(Symbol.is_null(), Errc::InvalidNullHandle, "NULL == Symbol")?;
        refuse_if(
            PropSizeRet.is_null(),
            Errc::InvalidNullPointer,
            "NULL == PropSizeRet",
        )?;
        api::symbol::info(Symbol.into(), Query::size(PropName, PropSizeRet))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Symbol, PropName, PropSizeRet } = self;
        Vec::from([
            ("Symbol", Symbol.show()),
            ("PropName", PropName.show()),
            ("PropSizeRet", trace::pointee(PropSizeRet, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct LaunchKernel22 {
    pub Queue: QueueHandle,
    pub Device: DeviceHandle,
    pub Kernel: SymbolHandle,
    pub ArgumentsData: *const std::ffi::c_void,
    pub ArgumentsSize: usize,
    pub LaunchSizeArgs: *const KernelLaunchSizeArgs,
}

impl Call for LaunchKernel22 {
    const NAME: &str = "olLaunchKernel";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self {
            Queue,
            Device,
            Kernel,
            ArgumentsData,
            ArgumentsSize,
            LaunchSizeArgs,
        } = self;
        refuse_if(
            ArgumentsSize > 0 && ArgumentsData.is_null(),
            Errc::InvalidArgument,
            "ArgumentsSize > 0 && ArgumentsData == NULL",
        )?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Kernel.is_null(), Errc::InvalidNullHandle, "NULL == Kernel")?;
        refuse_if(
            LaunchSizeArgs.is_null(),
            Errc::InvalidNullPointer,
            "NULL == LaunchSizeArgs",
        )?;
        api::kernel::launch_packed(
            (!Queue.is_null()).then_some(Queue.into()),
            Device.into(),
            Kernel.into(),
            slice("ArgumentsData", ArgumentsData.cast::<u8>(), ArgumentsSize)?,
            LaunchSizeArgs.read_unaligned(),
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self {
            Queue,
            Device,
            Kernel,
            ArgumentsData,
            ArgumentsSize,
            LaunchSizeArgs,
        } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Device", Device.show()),
            ("Kernel", Kernel.show()),
            ("ArgumentsData", ArgumentsData.show()),
            ("ArgumentsSize", ArgumentsSize.show()),
            ("LaunchSizeArgs", trace::pointee(LaunchSizeArgs, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct CalculateOptimalOccupancy22 {
    pub Device: DeviceHandle,
    pub Kernel: SymbolHandle,
    pub SharedMemory: usize,
    pub GroupSize: *mut usize,
}

impl Call for CalculateOptimalOccupancy22 {
    const NAME: &str = "olCalculateOptimalOccupancy";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Kernel, SharedMemory, GroupSize } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Kernel.is_null(), Errc::InvalidNullHandle, "NULL == Kernel")?;
        refuse_if(GroupSize.is_null(), Errc::InvalidNullPointer, "NULL == GroupSize")?;
        GroupSize
            .write_unaligned(
                api::kernel::best_group_size(Device.into(), Kernel.into(), SharedMemory)?,
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Kernel, SharedMemory, GroupSize } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Kernel", Kernel.show()),
            ("SharedMemory", SharedMemory.show()),
            ("GroupSize", trace::pointee(GroupSize, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct Init23 {
    pub InitArgs: *const InitArgs,
}

impl Call for Init23 {
    const NAME: &str = "olInit";
    const STARTS_LIBRARY: bool = true;
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { InitArgs } = self;
        api::library::init_with(InitArgs)
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { InitArgs } = self;
        Vec::from([("InitArgs", trace::address(InitArgs.addr()))])
    }
}

#[derive(Clone, Copy)]
pub struct PlatformRegisterRpcCallback23 {
    pub Platform: PlatformHandle,
    pub Callback: Option<PlatformRpcCb>,
}

impl Call for PlatformRegisterRpcCallback23 {
    const NAME: &str = "olPlatformRegisterRPCCallback";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Platform, Callback } = self;
        refuse_if(Platform.is_null(), Errc::InvalidNullHandle, "NULL == Platform")?;
        refuse_if(Callback.is_null(), Errc::InvalidNullPointer, "NULL == Callback")?;
        api::platform::register_rpc_callback(
            Platform.into(),
            Callback.expect("validated above"),
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Platform, Callback } = self;
        Vec::from([
            ("Platform", Platform.show()),
            ("Callback", trace::Hex(Callback.map_or(0, |it| it as usize)).show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct QueryQueue23 {
    pub Queue: QueueHandle,
    pub IsQueueWorkCompleted: *mut bool,
}

impl Call for QueryQueue23 {
    const NAME: &str = "olQueryQueue";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, IsQueueWorkCompleted } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        let answer = api::queue::is_done(Queue.into())?;
        if !IsQueueWorkCompleted.is_null() {
            IsQueueWorkCompleted.write_unaligned(answer);
        }
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, IsQueueWorkCompleted } = self;
        Vec::from([
            ("Queue", Queue.show()),
            (
                "IsQueueWorkCompleted",
                trace::pointee(IsQueueWorkCompleted.cast::<u8>(), true),
            ),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct CreateEvent23 {
    pub Queue: QueueHandle,
    pub Flags: Raw<EventFlags>,
    pub Event: *mut EventHandle,
}

impl Call for CreateEvent23 {
    const NAME: &str = "olCreateEvent";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, Flags, Event } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        refuse_if(Event.is_null(), Errc::InvalidNullPointer, "NULL == Event")?;
        Event.write_unaligned(api::event::create_with(Queue.into(), Flags)?.into());
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, Flags, Event } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Flags", Flags.show()),
            ("Event", trace::pointee(Event, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetEventElapsedTime23 {
    pub StartEvent: EventHandle,
    pub EndEvent: EventHandle,
    pub ElapsedTime: *mut f32,
}

impl Call for GetEventElapsedTime23 {
    const NAME: &str = "olGetEventElapsedTime";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { StartEvent, EndEvent, ElapsedTime } = self;
        refuse_if(StartEvent.is_null(), Errc::InvalidNullHandle, "NULL == StartEvent")?;
        refuse_if(EndEvent.is_null(), Errc::InvalidNullHandle, "NULL == EndEvent")?;
        refuse_if(
            ElapsedTime.is_null(),
            Errc::InvalidNullPointer,
            "NULL == ElapsedTime",
        )?;
        ElapsedTime
            .write_unaligned(api::event::elapsed(StartEvent.into(), EndEvent.into())?);
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { StartEvent, EndEvent, ElapsedTime } = self;
        Vec::from([
            ("StartEvent", StartEvent.show()),
            ("EndEvent", EndEvent.show()),
            ("ElapsedTime", trace::pointee(ElapsedTime, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemAllocAligned23 {
    pub Device: DeviceHandle,
    pub Type: Raw<AllocType>,
    pub Size: usize,
    pub Alignment: usize,
    pub AllocationOut: *mut *mut std::ffi::c_void,
}

impl Call for MemAllocAligned23 {
    const NAME: &str = "olMemAllocAligned";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Type, Size, Alignment, AllocationOut } = self;
        refuse_if(Size == 0, Errc::InvalidSize, "Size == 0")?;
        refuse_if(Alignment == 0, Errc::InvalidArgument, "Alignment == 0")?;
        refuse_if(
            (Alignment & (Alignment - 1)) != 0,
            Errc::InvalidArgument,
            "(Alignment & (Alignment - 1)) != 0",
        )?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(
            AllocationOut.is_null(),
            Errc::InvalidNullPointer,
            "NULL == AllocationOut",
        )?;
        AllocationOut
            .write_unaligned(
                api::memory::allocate_aligned(
                    Device.into(),
                    Type.check()?,
                    Size,
                    Alignment,
                )?,
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Type, Size, Alignment, AllocationOut } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Type", Type.show()),
            ("Size", Size.show()),
            ("Alignment", Alignment.show()),
            ("AllocationOut", trace::pointee(AllocationOut, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemRegister23 {
    pub Device: DeviceHandle,
    pub Ptr: *mut std::ffi::c_void,
    pub Size: usize,
    pub Flags: MemoryRegisterFlags,
    pub PinnedPtr: *mut *mut std::ffi::c_void,
}

impl Call for MemRegister23 {
    const NAME: &str = "olMemRegister";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Ptr, Size, Flags, PinnedPtr } = self;
        refuse_if(Size == 0, Errc::InvalidSize, "Size == 0")?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Ptr.is_null(), Errc::InvalidNullPointer, "NULL == Ptr")?;
        refuse_if(PinnedPtr.is_null(), Errc::InvalidNullPointer, "NULL == PinnedPtr")?;
        PinnedPtr
            .write_unaligned(
                api::memory::register(Device.into(), extent("Ptr", Ptr, Size)?, Flags)?,
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Ptr, Size, Flags, PinnedPtr } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Ptr", Ptr.show()),
            ("Size", Size.show()),
            ("Flags", Flags.show()),
            ("PinnedPtr", trace::pointee(PinnedPtr, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemUnregister23 {
    pub Device: DeviceHandle,
    pub Ptr: *mut std::ffi::c_void,
    pub Flags: MemoryRegisterFlags,
}

impl Call for MemUnregister23 {
    const NAME: &str = "olMemUnregister";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Ptr, Flags } = self;
        _ = Flags;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Ptr.is_null(), Errc::InvalidNullPointer, "NULL == Ptr")?;
        api::memory::unregister(Device.into(), Ptr)
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Ptr, Flags } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Ptr", Ptr.show()),
            ("Flags", Flags.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemPrefetch23 {
    pub Queue: QueueHandle,
    pub Count: usize,
    pub Mems: *mut *const std::ffi::c_void,
    pub Sizes: *const usize,
    pub Flags: MemMigrationFlags,
}

impl Call for MemPrefetch23 {
    const NAME: &str = "olMemPrefetch";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, Count, Mems, Sizes, Flags } = self;
        refuse_if(
            Count > 0 && Mems.is_null(),
            Errc::InvalidNullPointer,
            "Count > 0 && Mems == NULL",
        )?;
        refuse_if(
            Count > 0 && Sizes.is_null(),
            Errc::InvalidNullPointer,
            "Count > 0 && Sizes == NULL",
        )?;
        refuse_if(Flags > 3, Errc::InvalidEnumeration, "Flags > 3")?;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        api::memory::prefetch(
            Queue.into(),
            items("Mems", Mems, Count)?,
            items("Sizes", Sizes, Count)?,
            Flags,
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, Count, Mems, Sizes, Flags } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Count", Count.show()),
            ("Mems", trace::pointee(Mems, Count > 0)),
            ("Sizes", trace::pointee(Sizes, Count > 0)),
            ("Flags", Flags.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct LaunchKernel23 {
    pub Queue: QueueHandle,
    pub Device: DeviceHandle,
    pub Kernel: SymbolHandle,
    pub LaunchSizeArgs: *const KernelLaunchSizeArgs,
    pub Properties: *const KernelLaunchProp,
    pub NumArgs: usize,
    pub ArgPtrs: *mut *mut std::ffi::c_void,
    pub ArgSizes: *const usize,
}

impl Call for LaunchKernel23 {
    const NAME: &str = "olLaunchKernel";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self {
            Queue,
            Device,
            Kernel,
            LaunchSizeArgs,
            Properties,
            NumArgs,
            ArgPtrs,
            ArgSizes,
        } = self;
        refuse_if(
            (ArgPtrs.is_null()) != (ArgSizes.is_null()),
            Errc::InvalidArgument,
            "(ArgPtrs == NULL) != (ArgSizes == NULL)",
        )?;
        refuse_if(
            NumArgs > 0 && ArgPtrs.is_null(),
            Errc::InvalidArgument,
            "NumArgs > 0 && ArgPtrs == NULL",
        )?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Kernel.is_null(), Errc::InvalidNullHandle, "NULL == Kernel")?;
        refuse_if(
            LaunchSizeArgs.is_null(),
            Errc::InvalidNullPointer,
            "NULL == LaunchSizeArgs",
        )?;
        api::kernel::launch(
            (!Queue.is_null()).then_some(Queue.into()),
            Device.into(),
            Kernel.into(),
            LaunchSizeArgs.read_unaligned(),
            Properties,
            items("ArgPtrs", ArgPtrs, NumArgs)?,
            items("ArgSizes", ArgSizes, NumArgs)?,
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self {
            Queue,
            Device,
            Kernel,
            LaunchSizeArgs,
            Properties,
            NumArgs,
            ArgPtrs,
            ArgSizes,
        } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Device", Device.show()),
            ("Kernel", Kernel.show()),
            ("LaunchSizeArgs", trace::pointee(LaunchSizeArgs, true)),
            ("Properties", trace::address(Properties.addr())),
            ("NumArgs", NumArgs.show()),
            ("ArgPtrs", trace::pointee(ArgPtrs, NumArgs > 0)),
            ("ArgSizes", trace::pointee(ArgSizes, NumArgs > 0)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetKernelMaxCooperativeGroupCount23 {
    pub Device: DeviceHandle,
    pub Kernel: SymbolHandle,
    pub LaunchSizeArgs: *const KernelLaunchSizeArgs,
    pub MaxGroupCount: *mut u32,
}

impl Call for GetKernelMaxCooperativeGroupCount23 {
    const NAME: &str = "olGetKernelMaxCooperativeGroupCount";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Kernel, LaunchSizeArgs, MaxGroupCount } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Kernel.is_null(), Errc::InvalidNullHandle, "NULL == Kernel")?;
        refuse_if(
            LaunchSizeArgs.is_null(),
            Errc::InvalidNullPointer,
            "NULL == LaunchSizeArgs",
        )?;
        refuse_if(
            MaxGroupCount.is_null(),
            Errc::InvalidNullPointer,
            "NULL == MaxGroupCount",
        )?;
        MaxGroupCount
            .write_unaligned(
                api::kernel::max_cooperative_groups(
                    Device.into(),
                    Kernel.into(),
                    LaunchSizeArgs.read_unaligned(),
                )?,
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Kernel, LaunchSizeArgs, MaxGroupCount } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Kernel", Kernel.show()),
            ("LaunchSizeArgs", trace::pointee(LaunchSizeArgs, true)),
            ("MaxGroupCount", trace::pointee(MaxGroupCount, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct Memcpy2DExt {
    pub Queue: QueueHandle,
    pub DstPtr: *mut std::ffi::c_void,
    pub DstDevice: DeviceHandle,
    pub SrcPtr: *const std::ffi::c_void,
    pub SrcDevice: DeviceHandle,
    pub Shape: *const Shape2d,
}

impl Call for Memcpy2DExt {
    const NAME: &str = "olxMemcpy2D";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, DstPtr, DstDevice, SrcPtr, SrcDevice, Shape } = self;
        refuse_if(DstDevice.is_null(), Errc::InvalidNullHandle, "NULL == DstDevice")?;
        refuse_if(SrcDevice.is_null(), Errc::InvalidNullHandle, "NULL == SrcDevice")?;
        refuse_if(DstPtr.is_null(), Errc::InvalidNullPointer, "NULL == DstPtr")?;
        refuse_if(SrcPtr.is_null(), Errc::InvalidNullPointer, "NULL == SrcPtr")?;
        refuse_if(Shape.is_null(), Errc::InvalidNullPointer, "NULL == Shape")?;
        api::ext::copy_2d(
            (!Queue.is_null()).then_some(Queue.into()),
            DstPtr,
            DstDevice.into(),
            SrcPtr,
            SrcDevice.into(),
            Shape.read_unaligned(),
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, DstPtr, DstDevice, SrcPtr, SrcDevice, Shape } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("DstPtr", DstPtr.show()),
            ("DstDevice", DstDevice.show()),
            ("SrcPtr", SrcPtr.show()),
            ("SrcDevice", SrcDevice.show()),
            ("Shape", trace::pointee(Shape, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct Memcpy3DExt {
    pub Queue: QueueHandle,
    pub DstPtr: *mut std::ffi::c_void,
    pub DstDevice: DeviceHandle,
    pub SrcPtr: *const std::ffi::c_void,
    pub SrcDevice: DeviceHandle,
    pub Shape: *const Shape3d,
}

impl Call for Memcpy3DExt {
    const NAME: &str = "olxMemcpy3D";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, DstPtr, DstDevice, SrcPtr, SrcDevice, Shape } = self;
        refuse_if(DstDevice.is_null(), Errc::InvalidNullHandle, "NULL == DstDevice")?;
        refuse_if(SrcDevice.is_null(), Errc::InvalidNullHandle, "NULL == SrcDevice")?;
        refuse_if(DstPtr.is_null(), Errc::InvalidNullPointer, "NULL == DstPtr")?;
        refuse_if(SrcPtr.is_null(), Errc::InvalidNullPointer, "NULL == SrcPtr")?;
        refuse_if(Shape.is_null(), Errc::InvalidNullPointer, "NULL == Shape")?;
        api::ext::copy_3d(
            (!Queue.is_null()).then_some(Queue.into()),
            DstPtr,
            DstDevice.into(),
            SrcPtr,
            SrcDevice.into(),
            Shape.read_unaligned(),
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, DstPtr, DstDevice, SrcPtr, SrcDevice, Shape } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("DstPtr", DstPtr.show()),
            ("DstDevice", DstDevice.show()),
            ("SrcPtr", SrcPtr.show()),
            ("SrcDevice", SrcDevice.show()),
            ("Shape", trace::pointee(Shape, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct EmptyMemCacheExt {}

impl Call for EmptyMemCacheExt {
    const NAME: &str = "olxEmptyMemCache";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        api::ext::empty_cache()
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        Vec::from([])
    }
}

#[derive(Clone, Copy)]
pub struct GetCudaContextExt {
    pub Device: DeviceHandle,
    pub Context: *mut *mut std::ffi::c_void,
}

impl Call for GetCudaContextExt {
    const NAME: &str = "olxGetCudaContext";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Context } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Context.is_null(), Errc::InvalidNullPointer, "NULL == Context")?;
        Context.write_unaligned(api::ext::cuda_context(Device.into())?);
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Context } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Context", trace::pointee(Context, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetCudaStreamExt {
    pub Queue: QueueHandle,
    pub Stream: *mut *mut std::ffi::c_void,
}

impl Call for GetCudaStreamExt {
    const NAME: &str = "olxGetCudaStream";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, Stream } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        refuse_if(Stream.is_null(), Errc::InvalidNullPointer, "NULL == Stream")?;
        Stream.write_unaligned(api::ext::cuda_stream(Queue.into())?);
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, Stream } = self;
        Vec::from([("Queue", Queue.show()), ("Stream", trace::pointee(Stream, true))])
    }
}

#[derive(Clone, Copy)]
pub struct GetHsaAgentExt {
    pub Device: DeviceHandle,
    pub Agent: *mut u64,
}

impl Call for GetHsaAgentExt {
    const NAME: &str = "olxGetHsaAgent";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Agent } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Agent.is_null(), Errc::InvalidNullPointer, "NULL == Agent")?;
        Agent.write_unaligned(api::ext::hsa_agent(Device.into())?);
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Agent } = self;
        Vec::from([("Device", Device.show()), ("Agent", trace::pointee(Agent, true))])
    }
}

#[derive(Clone, Copy)]
pub struct RegisterRpcHandlerExt {
    pub Opcode: u32,
    pub Handler: Option<RpcHandlerCb>,
    pub UserData: *mut std::ffi::c_void,
    pub OneWay: bool,
}

impl Call for RegisterRpcHandlerExt {
    const NAME: &str = "olxRegisterRpcHandler";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Opcode, Handler, UserData, OneWay } = self;
        refuse_if(Handler.is_null(), Errc::InvalidNullPointer, "NULL == Handler")?;
        api::ext::register_rpc_handler(
            Opcode,
            Handler.expect("validated above"),
            UserData,
            OneWay,
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Opcode, Handler, UserData, OneWay } = self;
        Vec::from([
            ("Opcode", Opcode.show()),
            ("Handler", trace::Hex(Handler.map_or(0, |it| it as usize)).show()),
            ("UserData", UserData.show()),
            ("OneWay", OneWay.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct UnregisterRpcHandlerExt {
    pub Opcode: u32,
}

impl Call for UnregisterRpcHandlerExt {
    const NAME: &str = "olxUnregisterRpcHandler";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Opcode } = self;
        api::ext::unregister_rpc_handler(Opcode)
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Opcode } = self;
        Vec::from([("Opcode", Opcode.show())])
    }
}

#[derive(Clone, Copy)]
pub struct CheckBackendExt {
    pub Backend: Raw<PlatformBackend>,
}

impl Call for CheckBackendExt {
    const NAME: &str = "olxCheckBackend";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Backend } = self;
        api::ext::check_backend(Backend.check()?)
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Backend } = self;
        Vec::from([("Backend", Backend.show())])
    }
}

#[derive(Clone, Copy)]
pub struct CheckBinaryExt {
    pub Device: DeviceHandle,
    pub ProgData: *const std::ffi::c_void,
    pub ProgDataSize: usize,
}

impl Call for CheckBinaryExt {
    const NAME: &str = "olxCheckBinary";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, ProgData, ProgDataSize } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(ProgData.is_null(), Errc::InvalidNullPointer, "NULL == ProgData")?;
        api::ext::check_binary(
            Device.into(),
            slice("ProgData", ProgData.cast::<u8>(), ProgDataSize)?,
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, ProgData, ProgDataSize } = self;
        Vec::from([
            ("Device", Device.show()),
            ("ProgData", ProgData.show()),
            ("ProgDataSize", ProgDataSize.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetKernelParameterCountExt {
    pub Kernel: SymbolHandle,
    pub Count: *mut usize,
}

impl Call for GetKernelParameterCountExt {
    const NAME: &str = "olxGetKernelParameterCount";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Kernel, Count } = self;
        refuse_if(Kernel.is_null(), Errc::InvalidNullHandle, "NULL == Kernel")?;
        refuse_if(Count.is_null(), Errc::InvalidNullPointer, "NULL == Count")?;
        Count.write_unaligned(api::ext::parameter_count(Kernel.into())?);
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Kernel, Count } = self;
        Vec::from([("Kernel", Kernel.show()), ("Count", trace::pointee(Count, true))])
    }
}

#[derive(Clone, Copy)]
pub struct GetKernelParameterExt {
    pub Kernel: SymbolHandle,
    pub Index: usize,
    pub Parameter: *mut KernelParameter,
}

impl Call for GetKernelParameterExt {
    const NAME: &str = "olxGetKernelParameter";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Kernel, Index, Parameter } = self;
        refuse_if(Kernel.is_null(), Errc::InvalidNullHandle, "NULL == Kernel")?;
        refuse_if(Parameter.is_null(), Errc::InvalidNullPointer, "NULL == Parameter")?;
        Parameter.write_unaligned(api::ext::parameter(Kernel.into(), Index)?);
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Kernel, Index, Parameter } = self;
        Vec::from([
            ("Kernel", Kernel.show()),
            ("Index", Index.show()),
            ("Parameter", trace::pointee(Parameter, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetDevicePropertyExt {
    pub Device: DeviceHandle,
    pub PropName: Raw<DeviceProperty>,
    pub PropSize: usize,
    pub PropValue: *mut std::ffi::c_void,
}

impl Call for GetDevicePropertyExt {
    const NAME: &str = "olxGetDeviceProperty";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, PropName, PropSize, PropValue } = self;
        refuse_if(PropSize == 0, Errc::InvalidSize, "PropSize == 0")?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(PropValue.is_null(), Errc::InvalidNullPointer, "NULL == PropValue")?;
        api::ext::device_property(
            Device.into(),
            Query::value(PropName, PropValue, PropSize),
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, PropName, PropSize, PropValue } = self;
        Vec::from([
            ("Device", Device.show()),
            ("PropName", PropName.show()),
            ("PropSize", PropSize.show()),
            ("PropValue", trace::property_value(PropName, PropValue, PropSize)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetDevicePropertySizeExt {
    pub Device: DeviceHandle,
    pub PropName: Raw<DeviceProperty>,
    pub PropSizeRet: *mut usize,
}

impl Call for GetDevicePropertySizeExt {
    const NAME: &str = "olxGetDevicePropertySize";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, PropName, PropSizeRet } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(
            PropSizeRet.is_null(),
            Errc::InvalidNullPointer,
            "NULL == PropSizeRet",
        )?;
        api::ext::device_property(Device.into(), Query::size(PropName, PropSizeRet))
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, PropName, PropSizeRet } = self;
        Vec::from([
            ("Device", Device.show()),
            ("PropName", PropName.show()),
            ("PropSizeRet", trace::pointee(PropSizeRet, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct CreateEventExt {
    pub Queue: QueueHandle,
    pub Flags: Raw<EventFlags>,
    pub Event: *mut EventHandle,
}

impl Call for CreateEventExt {
    const NAME: &str = "olxCreateEvent";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, Flags, Event } = self;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        refuse_if(Event.is_null(), Errc::InvalidNullPointer, "NULL == Event")?;
        Event.write_unaligned(api::event::create_with(Queue.into(), Flags)?.into());
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, Flags, Event } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Flags", Flags.show()),
            ("Event", trace::pointee(Event, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetEventElapsedTimeExt {
    pub StartEvent: EventHandle,
    pub EndEvent: EventHandle,
    pub ElapsedTime: *mut f32,
}

impl Call for GetEventElapsedTimeExt {
    const NAME: &str = "olxGetEventElapsedTime";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { StartEvent, EndEvent, ElapsedTime } = self;
        refuse_if(StartEvent.is_null(), Errc::InvalidNullHandle, "NULL == StartEvent")?;
        refuse_if(EndEvent.is_null(), Errc::InvalidNullHandle, "NULL == EndEvent")?;
        refuse_if(
            ElapsedTime.is_null(),
            Errc::InvalidNullPointer,
            "NULL == ElapsedTime",
        )?;
        ElapsedTime
            .write_unaligned(api::event::elapsed(StartEvent.into(), EndEvent.into())?);
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { StartEvent, EndEvent, ElapsedTime } = self;
        Vec::from([
            ("StartEvent", StartEvent.show()),
            ("EndEvent", EndEvent.show()),
            ("ElapsedTime", trace::pointee(ElapsedTime, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemAllocAlignedExt {
    pub Device: DeviceHandle,
    pub Type: Raw<AllocType>,
    pub Size: usize,
    pub Alignment: usize,
    pub AllocationOut: *mut *mut std::ffi::c_void,
}

impl Call for MemAllocAlignedExt {
    const NAME: &str = "olxMemAllocAligned";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Type, Size, Alignment, AllocationOut } = self;
        refuse_if(Size == 0, Errc::InvalidSize, "Size == 0")?;
        refuse_if(Alignment == 0, Errc::InvalidArgument, "Alignment == 0")?;
        refuse_if(
            (Alignment & (Alignment - 1)) != 0,
            Errc::InvalidArgument,
            "(Alignment & (Alignment - 1)) != 0",
        )?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(
            AllocationOut.is_null(),
            Errc::InvalidNullPointer,
            "NULL == AllocationOut",
        )?;
        AllocationOut
            .write_unaligned(
                api::memory::allocate_aligned(
                    Device.into(),
                    Type.check()?,
                    Size,
                    Alignment,
                )?,
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Type, Size, Alignment, AllocationOut } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Type", Type.show()),
            ("Size", Size.show()),
            ("Alignment", Alignment.show()),
            ("AllocationOut", trace::pointee(AllocationOut, true)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct MemPrefetchExt {
    pub Queue: QueueHandle,
    pub Count: usize,
    pub Mems: *mut *const std::ffi::c_void,
    pub Sizes: *const usize,
    pub Flags: MemMigrationFlags,
}

impl Call for MemPrefetchExt {
    const NAME: &str = "olxMemPrefetch";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Queue, Count, Mems, Sizes, Flags } = self;
        refuse_if(
            Count > 0 && Mems.is_null(),
            Errc::InvalidNullPointer,
            "Count > 0 && Mems == NULL",
        )?;
        refuse_if(
            Count > 0 && Sizes.is_null(),
            Errc::InvalidNullPointer,
            "Count > 0 && Sizes == NULL",
        )?;
        refuse_if(Flags > 3, Errc::InvalidEnumeration, "Flags > 3")?;
        refuse_if(Queue.is_null(), Errc::InvalidNullHandle, "NULL == Queue")?;
        api::memory::prefetch(
            Queue.into(),
            items("Mems", Mems, Count)?,
            items("Sizes", Sizes, Count)?,
            Flags,
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Queue, Count, Mems, Sizes, Flags } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Count", Count.show()),
            ("Mems", trace::pointee(Mems, Count > 0)),
            ("Sizes", trace::pointee(Sizes, Count > 0)),
            ("Flags", Flags.show()),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct LaunchKernelExt {
    pub Queue: QueueHandle,
    pub Device: DeviceHandle,
    pub Kernel: SymbolHandle,
    pub LaunchSizeArgs: *const KernelLaunchSizeArgs,
    pub Properties: *const KernelLaunchProp,
    pub NumArgs: usize,
    pub ArgPtrs: *mut *mut std::ffi::c_void,
    pub ArgSizes: *const usize,
}

impl Call for LaunchKernelExt {
    const NAME: &str = "olxLaunchKernel";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self {
            Queue,
            Device,
            Kernel,
            LaunchSizeArgs,
            Properties,
            NumArgs,
            ArgPtrs,
            ArgSizes,
        } = self;
        refuse_if(
            (ArgPtrs.is_null()) != (ArgSizes.is_null()),
            Errc::InvalidArgument,
            "(ArgPtrs == NULL) != (ArgSizes == NULL)",
        )?;
        refuse_if(
            NumArgs > 0 && ArgPtrs.is_null(),
            Errc::InvalidArgument,
            "NumArgs > 0 && ArgPtrs == NULL",
        )?;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Kernel.is_null(), Errc::InvalidNullHandle, "NULL == Kernel")?;
        refuse_if(
            LaunchSizeArgs.is_null(),
            Errc::InvalidNullPointer,
            "NULL == LaunchSizeArgs",
        )?;
        api::kernel::launch(
            (!Queue.is_null()).then_some(Queue.into()),
            Device.into(),
            Kernel.into(),
            LaunchSizeArgs.read_unaligned(),
            Properties,
            items("ArgPtrs", ArgPtrs, NumArgs)?,
            items("ArgSizes", ArgSizes, NumArgs)?,
        )
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self {
            Queue,
            Device,
            Kernel,
            LaunchSizeArgs,
            Properties,
            NumArgs,
            ArgPtrs,
            ArgSizes,
        } = self;
        Vec::from([
            ("Queue", Queue.show()),
            ("Device", Device.show()),
            ("Kernel", Kernel.show()),
            ("LaunchSizeArgs", trace::pointee(LaunchSizeArgs, true)),
            ("Properties", trace::address(Properties.addr())),
            ("NumArgs", NumArgs.show()),
            ("ArgPtrs", trace::pointee(ArgPtrs, NumArgs > 0)),
            ("ArgSizes", trace::pointee(ArgSizes, NumArgs > 0)),
        ])
    }
}

#[derive(Clone, Copy)]
pub struct GetKernelMaxCooperativeGroupCountExt {
    pub Device: DeviceHandle,
    pub Kernel: SymbolHandle,
    pub LaunchSizeArgs: *const KernelLaunchSizeArgs,
    pub MaxGroupCount: *mut u32,
}

impl Call for GetKernelMaxCooperativeGroupCountExt {
    const NAME: &str = "olxGetKernelMaxCooperativeGroupCount";
    #[inline(always)]
    unsafe fn run(self) -> Result<()> {
        let Self { Device, Kernel, LaunchSizeArgs, MaxGroupCount } = self;
        refuse_if(Device.is_null(), Errc::InvalidNullHandle, "NULL == Device")?;
        refuse_if(Kernel.is_null(), Errc::InvalidNullHandle, "NULL == Kernel")?;
        refuse_if(
            LaunchSizeArgs.is_null(),
            Errc::InvalidNullPointer,
            "NULL == LaunchSizeArgs",
        )?;
        refuse_if(
            MaxGroupCount.is_null(),
            Errc::InvalidNullPointer,
            "NULL == MaxGroupCount",
        )?;
        MaxGroupCount
            .write_unaligned(
                api::kernel::max_cooperative_groups(
                    Device.into(),
                    Kernel.into(),
                    LaunchSizeArgs.read_unaligned(),
                )?,
            );
        Ok(())
    }
    unsafe fn arguments(self) -> Vec<(&'static str, String)> {
        let Self { Device, Kernel, LaunchSizeArgs, MaxGroupCount } = self;
        Vec::from([
            ("Device", Device.show()),
            ("Kernel", Kernel.show()),
            ("LaunchSizeArgs", trace::pointee(LaunchSizeArgs, true)),
            ("MaxGroupCount", trace::pointee(MaxGroupCount, true)),
        ])
    }
}
