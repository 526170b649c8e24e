// Everything that calls the host, as one unit: an image gets an RPC client with any of it, and
// keeps only the functions that it uses. crates/compiler/src/libraries.rs lists these files too.
#include "client.c"
#include "custom.c"
#include "printf.c"
#include "stdio.c"
#include "stdlib.c"
