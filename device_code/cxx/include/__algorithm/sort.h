// libc++ sorts plain numbers in its compiled library, which devices lack. This defines that function.
#pragma once
#include <__config>

_LIBCPP_BEGIN_NAMESPACE_STD
// Being `extern` templates, its instances exist only where they are inlined.
template <class _Less, class _Iterator>
__attribute__((always_inline)) inline void __sort(_Iterator __first, _Iterator __last, _Less);
_LIBCPP_END_NAMESPACE_STD

#include_next <__algorithm/sort.h>

_LIBCPP_BEGIN_NAMESPACE_STD
template <class _Less, class _Iterator> void __sort(_Iterator __first, _Iterator __last, _Less) {
  // With a comparison that it does not know, it sorts in the header.
  typedef typename iterator_traits<_Iterator>::value_type _Number;
  std::sort(__first, __last, [](_Number __x, _Number __y) { return __x < __y; });
}
_LIBCPP_END_NAMESPACE_STD
