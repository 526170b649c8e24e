// The common part of the vendor's runtime API. Host code is parsed and never built, so these have no
// definitions, and the functions take any arguments.

#ifdef __OFFLOAD_HIP__
#define __API(name) hip##name
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...)                               \
  kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#else
#define __API(name) cuda##name
#define CUDART_CB
#endif

enum __API(Error_t) {
  __API(Success), __API(ErrorInvalidValue), __API(ErrorMemoryAllocation), __API(ErrorOutOfMemory),
  __API(ErrorNoDevice), __API(ErrorInvalidDevice), __API(ErrorNotReady), __API(ErrorUnknown),
};
enum __API(MemcpyKind) {
  __API(MemcpyHostToHost), __API(MemcpyHostToDevice), __API(MemcpyDeviceToHost),
  __API(MemcpyDeviceToDevice), __API(MemcpyDefault),
};
enum {
  __API(StreamDefault), __API(StreamNonBlocking), __API(EventDefault), __API(EventBlockingSync),
  __API(EventDisableTiming), __API(HostAllocDefault), __API(HostAllocMapped),
  __API(HostAllocPortable), __API(HostAllocWriteCombined), __API(HostMallocDefault),
  __API(HostRegisterDefault), __API(HostRegisterMapped), __API(MemAttachGlobal),
  __API(MemAttachHost), __API(CpuDeviceId), __API(DeviceMapHost), __API(ComputeModeProhibited),
  __API(FuncCachePreferShared), __API(FuncCachePreferL1), __API(LimitMallocHeapSize),
  __API(LimitPrintfFifoSize), __API(LimitStackSize),
  __API(FuncAttributeMaxDynamicSharedMemorySize), __API(DevAttrMultiProcessorCount),
  __API(DevAttrMaxThreadsPerBlock), __API(DevAttrMaxSharedMemoryPerBlock), __API(DevAttrWarpSize),
  __API(DevAttrClockRate), __API(DevAttrComputeCapabilityMajor),
  __API(DevAttrComputeCapabilityMinor),
};
typedef __API(Error_t) __API(Error);
typedef struct __offload_stream *__API(Stream_t);
typedef struct __offload_event *__API(Event_t);
typedef struct __API(DeviceProp) {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerMultiprocessor, memPitch;
  int major, minor, warpSize, multiProcessorCount, regsPerBlock, maxThreadsPerBlock,
      maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], clockRate, memoryClockRate,
      memoryBusWidth, l2CacheSize, computeMode, integrated, canMapHostMemory, managedMemory,
      unifiedAddressing, concurrentKernels, asyncEngineCount, deviceOverlap, ECCEnabled, pciBusID,
      pciDeviceID, pciDomainID;
} __API(DeviceProp_t);

const char *__API(GetErrorString)(__API(Error_t));
const char *__API(GetErrorName)(__API(Error_t));
#define __CALL(name) template <class..., class... _A> __API(Error_t) __API(name)(const _A &...);
__CALL(GetLastError) __CALL(PeekAtLastError) __CALL(DriverGetVersion) __CALL(RuntimeGetVersion)
__CALL(GetDevice) __CALL(SetDevice) __CALL(SetDeviceFlags) __CALL(GetDeviceCount)
__CALL(GetDeviceProperties) __CALL(DeviceGetAttribute) __CALL(DeviceSynchronize) __CALL(DeviceReset)
__CALL(DeviceGetLimit) __CALL(DeviceSetLimit) __CALL(DeviceSetCacheConfig)
__CALL(DeviceCanAccessPeer) __CALL(DeviceEnablePeerAccess) __CALL(ThreadSynchronize) __CALL(ThreadExit)
__CALL(Malloc) __CALL(MallocAsync) __CALL(MallocHost) __CALL(MallocManaged) __CALL(MallocPitch)
__CALL(Free) __CALL(FreeAsync) __CALL(FreeHost) __CALL(MemGetInfo) __CALL(MemPrefetchAsync)
__CALL(HostAlloc) __CALL(HostMalloc) __CALL(HostFree) __CALL(HostRegister) __CALL(HostUnregister)
__CALL(HostGetDevicePointer) __CALL(GetSymbolAddress) __CALL(Memset) __CALL(MemsetAsync)
__CALL(Memcpy) __CALL(MemcpyAsync) __CALL(Memcpy2D) __CALL(Memcpy2DAsync) __CALL(MemcpyPeer)
__CALL(MemcpyToSymbol) __CALL(MemcpyToSymbolAsync) __CALL(MemcpyFromSymbol) __CALL(MemcpyFromSymbolAsync)
__CALL(StreamCreate) __CALL(StreamCreateWithFlags) __CALL(StreamDestroy) __CALL(StreamQuery)
__CALL(StreamSynchronize) __CALL(StreamWaitEvent) __CALL(StreamAddCallback) __CALL(LaunchHostFunc)
__CALL(EventCreate) __CALL(EventCreateWithFlags) __CALL(EventDestroy) __CALL(EventQuery)
__CALL(EventRecord) __CALL(EventSynchronize) __CALL(EventElapsedTime)
__CALL(LaunchKernel) __CALL(FuncSetAttribute) __CALL(FuncSetCacheConfig)
__CALL(OccupancyMaxActiveBlocksPerMultiprocessor) __CALL(OccupancyMaxPotentialBlockSize)
__CALL(ProfilerStart) __CALL(ProfilerStop)
#undef __CALL

// Clang turns `<<<...>>>` into a call of one of these.
#define __LAUNCH(name)                                                                             \
  extern "C" __host__ __device__ int name(dim3, dim3, size_t = 0, __API(Stream_t) = nullptr);
__LAUNCH(cudaConfigureCall)
__LAUNCH(__cudaPushCallConfiguration)
__LAUNCH(__hipPushCallConfiguration)
#undef __LAUNCH

#define __LACKING(what) __attribute__((unavailable(what " are not supported: read global memory")))
typedef unsigned long long __API(TextureObject_t) __LACKING("textures");
typedef unsigned long long __API(SurfaceObject_t) __LACKING("surfaces");
enum { __API(ReadModeElementType), __API(ReadModeNormalizedFloat) };
enum { __API(TextureType1D) = 1, __API(TextureType2D), __API(TextureType3D) };
template <class, int = 1, int = 0> struct __LACKING("textures") texture {};
#define __FETCH(name) template <class _T = float, class... _A> __LACKING("textures") __device__ _T name(_A...);
__FETCH(tex1Dfetch) __FETCH(tex1D) __FETCH(tex2D) __FETCH(tex3D)
#undef __FETCH
#undef __LACKING
#undef __API
