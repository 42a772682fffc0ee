// The start-up shim stands in for the static part of Microsoft's C runtime, which the pack's objects were compiled
// against and which only Visual Studio has. It is freestanding C for x86_64-pc-windows-msvc, and declares for itself
// the little that it takes from Windows and the Universal CRT, so building it needs no headers.
#pragma once

// Gives way to a C runtime's own definition.
#define FALLBACK __attribute__((weak))
// An entry of a table that the linker gathers from the sections .CRT$X..., in the order of their names.
#define TABLE_ENTRY(name) __attribute__((section(".CRT$" name), used))

typedef unsigned long long Size;
typedef void (*Action)(void);
typedef void (*TlsCallback)(void* module, unsigned reason, void* reserved);

enum Reason { kProcessDetach, kProcessAttach, kThreadAttach };

extern Size __security_cookie;

// Runs a table from one mark to the other. The linker may pad it with zeros.
static inline void run_table(const Action* volatile entry, const Action* end) {
    for (; entry != end; ++entry)
        if (*entry) (*entry)();
}

// Readies the executable or DLL. No frame with a stack cookie may be active.
void aotc_start_module(void);
