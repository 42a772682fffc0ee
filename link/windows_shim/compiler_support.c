// What Microsoft's compiler calls on its own from the code that it makes. A static library carries this file, into a
// program whose C runtime may have any part of it, so every definition is a fallback.
#include "shim.h"

// Stack cookies. `int 0x29` ends the process at once, for the reason in ecx.

FALLBACK Size __security_cookie = 0x5C31'9E47'D2A8;

// The caller's result is in rax or xmm0 by now.
FALLBACK __attribute__((naked)) void __security_check_cookie(Size found) {
    __asm__("cmp __security_cookie(%rip), %rcx\n"
            "jne 1f\n"
            "ret\n"
            "1: mov $2, %ecx\n"
            "int $0x29");
}

FALLBACK __attribute__((naked)) void __report_rangecheckfailure(void) {
    __asm__("mov $8, %ecx\n"
            "int $0x29");
}

// The exception handler of a frame with a cookie. It handles nothing: the cookie is checked when the frame returns.
FALLBACK int __GSHandlerCheck(void) {
    enum { kContinueSearch = 1 };
    return kContinueSearch;
}

// Touches each page of the rax bytes below the caller's stack pointer. Only r10 and r11 are free.
FALLBACK __attribute__((naked)) void __chkstk(void) {
    __asm__("lea 8(%rsp), %r10\n"
            "mov %r10, %r11\n"
            "sub %rax, %r11\n"
            "1: sub $4096, %r10\n"
            "cmp %r11, %r10\n"
            "cmovb %r11, %r10\n"
            "test %al, (%r10)\n"
            "cmp %r11, %r10\n"
            "jne 1b\n"
            "ret");
}

// Indirect calls go through this pointer, with their target in rax. Control Flow Guard is off, so nothing is checked.
static __attribute__((naked)) void jump_to_target(void) { __asm__("jmp *%rax"); }
FALLBACK Action __guard_dispatch_icall_fptr = jump_to_target;

// Constructors of thread-local objects. A thread that is older than the module runs them at its first use of one.

TABLE_ENTRY("XDA") static const Action first_thread_constructor = 0;
TABLE_ENTRY("XDZ") static const Action last_thread_constructor = 0;

FALLBACK _Thread_local bool __tls_guard;

FALLBACK void __dyn_tls_on_demand_init(void) {
    if (__tls_guard) return;
    __tls_guard = true;
    run_table(&first_thread_constructor, &last_thread_constructor);
}

FALLBACK void __dyn_tls_init(void* module, unsigned reason, void* reserved) {
    if (reason == kThreadAttach) __dyn_tls_on_demand_init();
}
TABLE_ENTRY("XLC") static const TlsCallback on_thread_event = __dyn_tls_init;

// The forms of `new` and `delete` that the pack uses, by their mangled names.

void* malloc(Size size);
void free(void* memory);

void* new_object(Size size) __asm__("??2@YAPEAX_KAEBUnothrow_t@std@@@Z");
void* new_array(Size size) __asm__("??_U@YAPEAX_KAEBUnothrow_t@std@@@Z");
void delete_object(void* object) __asm__("??3@YAXPEAX_K@Z");
void delete_array(void* array) __asm__("??_V@YAXPEAX@Z");

FALLBACK void* new_object(Size size) { return malloc(size); }
FALLBACK void* new_array(Size size) { return malloc(size); }
FALLBACK void delete_object(void* object) { free(object); }
FALLBACK void delete_array(void* array) { free(array); }

// Only their addresses matter.
FALLBACK char nothrow __asm__("?nothrow@std@@3Unothrow_t@1@B");
FALLBACK int _fltused;
