// What an executable and a DLL both need: the loader's description of their thread-local data, the run of their C++
// constructors, and the functions of the Universal CRT that MinGW-w64's import library leaves out.
#include "shim.h"

// The sections .tls$... sort between these two, and together are the template of each thread's block.
__attribute__((section(".tls"))) static char thread_data_start;
__attribute__((section(".tls$ZZZ"))) static char thread_data_end;

TABLE_ENTRY("XLA") static const TlsCallback before_callbacks = 0;
TABLE_ENTRY("XLZ") static const TlsCallback after_callbacks = 0;

unsigned _tls_index;

// An IMAGE_TLS_DIRECTORY64, which the linker finds by this name.
const struct {
    char *start, *end;
    unsigned* index;
    const TlsCallback* callbacks;
    unsigned zero_fill, characteristics;
} _tls_used = {&thread_data_start, &thread_data_end, &_tls_index, &before_callbacks + 1, 0, 0};

TABLE_ENTRY("XCA") static const Action first_constructor = 0;
TABLE_ENTRY("XCZ") static const Action last_constructor = 0;

void aotc_start_module(void) {
    // The cycle count and the stack's random place, spread over the word. No string overflow can write its two zeros.
    const Size entropy = __builtin_readcyclecounter() ^ (Size)__builtin_frame_address(0);
    __security_cookie = entropy * 0x9E37'79B9'7F4A'7C15 >> 16;
    run_table(&first_constructor, &last_constructor);
}

// MinGW-w64 prefers its own versions of these, so its import library has their pointers but no functions.
#define IMPORTED(name)                                                                                                 \
    FALLBACK __attribute__((naked)) void name(void) { __asm__("jmp *__imp_" #name "(%rip)"); }
#define IMPORTED_PAIR(name) IMPORTED(name) IMPORTED(name##f)

IMPORTED_PAIR(acos)
IMPORTED_PAIR(asin)
IMPORTED_PAIR(atan)
IMPORTED_PAIR(atan2)
IMPORTED_PAIR(ceil)
IMPORTED_PAIR(cos)
IMPORTED_PAIR(cosh)
IMPORTED_PAIR(exp)
IMPORTED_PAIR(floor)
IMPORTED_PAIR(fmod)
IMPORTED_PAIR(log)
IMPORTED_PAIR(log10)
IMPORTED_PAIR(modf)
IMPORTED_PAIR(pow)
IMPORTED_PAIR(sin)
IMPORTED_PAIR(sinh)
IMPORTED_PAIR(sqrt)
IMPORTED_PAIR(tan)

void* memchr(const void* memory, int byte, Size size);

FALLBACK Size strnlen(const char* text, Size limit) {
    const char* end = memchr(text, 0, limit);
    return end ? (Size)(end - text) : limit;
}
