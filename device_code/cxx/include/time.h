// libc++'s headers name this type on their way to others. Kernels have no calendar.
#pragma once

typedef long time_t;
