// Every CUDA or HIP source already starts with <__offload_cuda.h>.
