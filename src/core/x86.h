/* The intrinsics of the instruction set that a file is compiled for.
 *
 * GCC's <immintrin.h> declares those of every extension there is, which takes longer than compiling
 * most of our files. Its parts can be had alone while its guard is set. */
#ifndef VW_CORE_X86_H
#define VW_CORE_X86_H

#if !defined(__AVX2__)
#include <emmintrin.h>
#elif defined(__clang__) || __GNUC__ < 11 || __GNUC__ > 13 || defined(_IMMINTRIN_H_INCLUDED)
#include <immintrin.h>
#else
#include <smmintrin.h>

#define _IMMINTRIN_H_INCLUDED
#include <avxintrin.h>

#include <avx2intrin.h>
#ifdef __AVX512F__
#include <avx512fintrin.h>

#include <avx512dqintrin.h>
#endif
#undef _IMMINTRIN_H_INCLUDED
#endif

#endif
