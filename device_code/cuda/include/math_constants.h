// CUDA's names for the commonest constants.
#pragma once

#define CUDART_INF __builtin_inf()
#define CUDART_NAN __builtin_nan("")
#define CUDART_PI M_PI
#define CUDART_LN2 M_LN2
#define CUDART_SQRT_TWO M_SQRT2
#define CUDART_INF_F ((float)CUDART_INF)
#define CUDART_NAN_F ((float)CUDART_NAN)
#define CUDART_PI_F ((float)CUDART_PI)
#define CUDART_LN2_F ((float)CUDART_LN2)
#define CUDART_SQRT_TWO_F ((float)CUDART_SQRT_TWO)
#define CUDART_MAX_NORMAL_F __FLT_MAX__
