// The C half of convention.cs. Each struct goes both ways, in registers and on the stack, between numbers of both
// classes. A struct's bytes count up from a seed.
#include <stddef.h>

int faults;
int count_faults(void) { return faults; }

static void fill(volatile void* value, size_t size, int seed) {
    for (size_t i = 0; i < size; ++i) ((volatile char*)value)[i] = (char)(seed + i);
}

static void expect(const void* value, size_t size, int seed) {
    for (size_t i = 0; i < size; ++i) faults += ((const char*)value)[i] != (char)(seed + i);
}

#define CASE(T, ...)                                                                                                   \
    typedef struct __VA_ARGS__ T;                                                                                      \
    T relay_##T(short a, T b, double c, float d, T e, double f, T (*back)(float, T, long long, double, T, char)) {     \
        faults += a != -7 || c != 2.5 || d != 3.5f || f != 4.5;                                                        \
        expect(&b, sizeof b, 10);                                                                                      \
        expect(&e, sizeof e, 20);                                                                                      \
        fill(&b, sizeof b, 30); /* the caller's variables must not change */                                           \
        fill(&e, sizeof e, 40);                                                                                        \
        T result = back(1.5f, b, -9, 5.5, e, -3);                                                                      \
        expect(&result, sizeof result, 50);                                                                            \
        fill(&result, sizeof result, 60);                                                                              \
        return result;                                                                                                 \
    }

CASE(Byte1, { char a; })
CASE(Bytes2, { char a, b; })
CASE(Bytes3, { char a, b, c; })
CASE(Float1, { float a; })
CASE(Floats2, { float a, b; })
CASE(Double1, { double a; })
CASE(Ints3, { int a, b, c; })
CASE(Doubles2, { double a, b; })
CASE(Longs5, { long long a, b, c, d, e; })
