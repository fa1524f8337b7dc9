/* exp and log from plain arithmetic, within one unit in the last place. The C library picks its own
 * by processor, and their last bits differ, which boosting would amplify. */
#ifndef PP_ELEMENTARY_H
#define PP_ELEMENTARY_H

#include "common.h"

/* ln 2 in two parts. The first ends in zeros, so that its product with an exponent is exact. */
#define PP_LN2_HIGH 0x1.62e42feep-1
#define PP_LN2_LOW 0x1.a39ef35793c76p-33

/* For x up to 709. Below -708, where the result would be denormal, it is 0. Free of branches, so
 * that loops over it vectorise. */
static inline double pp_exp(double x) {
    /* Adding this rounds to a whole number, and leaves that number in the low bits. */
    const double rounder = 0x1.8p52;
    double shifted = x * 0x1.71547652b82fep0 + rounder, twos = shifted - rounder;
    double high = x - twos * PP_LN2_HIGH, low = twos * PP_LN2_LOW, r = high - low;

    /* Taylor's series from its third term, for |r| <= ln 2 / 2, in halves that overlap in time. */
    double square = r * r, even = 1.0 / 479001600, odd = 1.0 / 6227020800;
    even = even * square + 1.0 / 3628800, odd = odd * square + 1.0 / 39916800;
    even = even * square + 1.0 / 40320, odd = odd * square + 1.0 / 362880;
    even = even * square + 1.0 / 720, odd = odd * square + 1.0 / 5040;
    even = even * square + 1.0 / 24, odd = odd * square + 1.0 / 120;
    even = even * square + 1.0 / 2, odd = odd * square + 1.0 / 6;
    double mantissa = 1 + (high + (square * (even + odd * r) - low)), power;

    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 1023) << 52;
    memcpy(&power, &bits, sizeof power);
    return x < -708 ? 0 : mantissa * power;
}

/* For finite x above 0. */
static inline double pp_log(double x) {
    int twos;
    double mantissa = frexp(x, &twos);
    if (mantissa < 0x1.6a09e667f3bcdp-1) mantissa *= 2, twos--;

    /* ln(1 + f) = 2 atanh(s) with s = f / (2 + f). Since 2s = f - fs, f itself can lead the sum. */
    double f = mantissa - 1, s = f / (2 + f), square = s * s, series = 0;
#pragma GCC unroll 16
    for (int odd = 23; odd >= 3; odd -= 2) series = (series + 2.0 / odd) * square;
    double half = f * f / 2;
    return twos * PP_LN2_HIGH + (f - (half - (s * (half + series) + twos * PP_LN2_LOW)));
}

#endif
