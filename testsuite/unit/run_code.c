// Runs pieces of machine code for machine.cpp. All that it reads and writes is 64-bit words.
//
// In:  for each piece, its size in words, its code, whether it gives a float, a number of runs, and each run's
// arguments. Out: for each run, its result, and the number of words that it logged followed by those.
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

typedef int64_t Word;

enum { kIntegers = 8, kMostWords = 1 << 20 };

static Word logged[kMostWords];
static Word logged_count;

// Stands for the interpreter's opaque call. The link puts it at the address that the code knows.
__attribute__((section(".log"), used)) Word log_call(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) {
    const Word words[] = {a, b, c, d, e, f, g, h, (Word)&log_call};
    for (size_t i = 0; i < sizeof words / sizeof *words; ++i) logged[logged_count++] = words[i];
    return a;
}

static Word next(void) {
    Word word = 0;
    return fread(&word, sizeof word, 1, stdin) == 1 ? word : 0;
}

#define CALL(Result, code, x, f)                                                                                       \
    ((Result(*)(Word, Word, Word, Word, Word, Word, Word, Word, double, double))(code))(                               \
        (x)[0], (x)[1], (x)[2], (x)[3], (x)[4], (x)[5], (x)[6], (x)[7], (f)[0], (f)[1])

static void run(const Word* code, Word gives_float) {
    struct {
        Word integers[kIntegers];
        double floats[2];
    } arguments;
    union {
        Word integer;
        double real;
    } result;
    if (fread(&arguments, sizeof arguments, 1, stdin) != 1) return;
    logged_count = 0;
    if (gives_float)
        result.real = CALL(double, code, arguments.integers, arguments.floats);
    else
        result.integer = CALL(Word, code, arguments.integers, arguments.floats);
    fwrite(&result, sizeof(Word), 1, stdout);
    fwrite(&logged_count, sizeof(Word), 1, stdout);
    fwrite(logged, sizeof(Word), logged_count, stdout);
}

// Read-only zeros, at the address that machine.h gives for an object.
__attribute__((section(".object"), used)) const Word object[2];

int main(void) {
    // Each piece gets a page of its own: an emulator is slow to notice that code has changed.
    for (Word size; (size = next()) != 0;) {
        Word* code = mmap(NULL, size * sizeof(Word), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (code == MAP_FAILED || fread(code, sizeof(Word), size, stdin) != (size_t)size) return 1;
        if (mprotect(code, size * sizeof(Word), PROT_READ | PROT_EXEC) != 0) return 1;
        const Word gives_float = next();
        for (Word runs = next(); runs > 0; --runs) run(code, gives_float);
        fflush(stdout);
    }
    return 0;
}
