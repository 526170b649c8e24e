// The atomic functions. All are relaxed, and return the old value. They are templates so that a
// source's own overload, such as `atomicMax` for `float`, takes precedence.

namespace __offload {
// Only the address decides the type.
template <class _T> using __operand = typename std::remove_cv<_T>::type;

template <int __scope, class _T> __OFFLOAD_DEVICE _T __swap_if(_T *__p, _T __expected, _T __value) {
  __scoped_atomic_compare_exchange(__p, &__expected, &__value, false, __ATOMIC_RELAXED,
                                   __ATOMIC_RELAXED, __scope);
  return __expected;
}
} // namespace __offload

#define __ATOMIC(name, scope, builtin)                                                             \
  template <class _T> __OFFLOAD_DEVICE _T name(_T *__p, __offload::__operand<_T> __value) {        \
    return __scoped_atomic_##builtin(__p, __value, __ATOMIC_RELAXED, scope);                       \
  }
#define __ATOMICS(suffix, scope)                                                                   \
  __ATOMIC(atomicAdd##suffix, scope, fetch_add)                                                    \
  __ATOMIC(atomicSub##suffix, scope, fetch_sub)                                                    \
  __ATOMIC(atomicMin##suffix, scope, fetch_min)                                                    \
  __ATOMIC(atomicMax##suffix, scope, fetch_max)                                                    \
  __ATOMIC(atomicAnd##suffix, scope, fetch_and)                                                    \
  __ATOMIC(atomicOr##suffix, scope, fetch_or)                                                      \
  __ATOMIC(atomicXor##suffix, scope, fetch_xor)                                                    \
  __ATOMIC(atomicInc##suffix, scope, fetch_uinc)                                                   \
  __ATOMIC(atomicDec##suffix, scope, fetch_udec)                                                   \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE _T atomicExch##suffix(_T *__p, __offload::__operand<_T> __value) {              \
    _T __old;                                                                                      \
    __scoped_atomic_exchange(__p, &__value, &__old, __ATOMIC_RELAXED, scope);                      \
    return __old;                                                                                  \
  }                                                                                                \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE _T atomicCAS##suffix(_T *__p, __offload::__operand<_T> __expected,              \
                                        __offload::__operand<_T> __value) {                        \
    return __offload::__swap_if<scope>(__p, __expected, __value);                                  \
  }
__ATOMICS(, __MEMORY_SCOPE_DEVICE)
__ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
// For NVIDIA, LLVM 22 would silently give these the scope of the device.
#ifndef __OFFLOAD_NVIDIA__
__ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)
#endif
#undef __ATOMICS
#undef __ATOMIC
