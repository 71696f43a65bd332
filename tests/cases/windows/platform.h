#pragma once

#if defined(_MSC_VER) && _MSC_VER >= 1900
#include <windows.h>
#define EMPTY_BASES __declspec(empty_bases)
#define ALIGNED(bytes) __declspec(align(bytes))
#define PACK_BEGIN __pragma(pack(push, 1))
#define PACK_END __pragma(pack(pop))
#else
#define EMPTY_BASES
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define PACK_BEGIN _Pragma("pack(push, 1)")
#define PACK_END _Pragma("pack(pop)")
#endif
