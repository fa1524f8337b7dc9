#include "kernels.h"

/* The compiler's runtime also checks that the operating system saves the wide registers. */
pp_kernel pp_best_kernel(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("popcnt")) {
        bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
        return avx512 ? PP_AVX512 : PP_AVX2;
    }
#endif
    return PP_PORTABLE;
}

const pp_kernels *pp_kernels_of(const pp_control *control) {
    switch (control->kernel) {
#ifdef __x86_64__
    case PP_AVX512: return &pp_avx512_kernels;
    case PP_AVX2: return &pp_avx2_kernels;
#endif
    default: return &pp_portable_kernels;
    }
}
