// The same kernels, built with --rpc-doorbell.
#include "rpc_custom.c"
