// The C half of convention.cs. Each struct goes both ways, in registers and on the stack, between numbers of both
// classes. A struct's bytes count up from a seed.
#include <stddef.h>

static int faults;
int count_faults(void) { return faults; }

static void fill(volatile void* value, size_t size, int seed) {
    for (size_t i = 0; i < size; ++i) ((volatile char*)value)[i] = (char)(seed + i);
}

// Then changes the value, which the caller's variable must not notice.
static void expect(void* value, size_t size, int seed) {
    for (size_t i = 0; i < size; ++i) faults += ((const char*)value)[i] != (char)(seed + i);
    fill(value, size, seed + 1);
}

#define RELAY(T)                                                                                                       \
    T relay_##T(short a, T b, double c, float d, T e, double f, T g, long long h, T i, float j,                        \
                T (*back)(float, T, long long, double, T, T, T, signed char, float)) {                                 \
        faults += a != -7 || c != 2.5 || d != 3.5f || f != 4.5 || h != -8 || j != 6.5f;                                \
        T* given[] = {&b, &e, &g, &i};                                                                                 \
        for (int k = 0; k < 4; ++k) expect(given[k], sizeof(T), 10 * k);                                               \
        T result = back(1.5f, b, -9, 5.5, e, g, i, -3, 7.5f);                                                          \
        expect(&result, sizeof result, 50);                                                                            \
        return result;                                                                                                 \
    }

#include "structs.h"
