// Runs a managed method one instruction at a time, and at each has Windows unwind to the call. The stack pointer and
// every register that a callee must keep have to come out as they went in.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { kTrapFlag = 0x100 };

extern char managed_start[] __asm__("?__managedcode_a@@YAPEAXXZ"), managed_end[] __asm__("?__managedcode_z@@YAPEAXXZ");
extern char before_call[], after_call[];

static CONTEXT at_call;
static int steps, faults;

int count_steps(void) { return steps; }
int count_faults(void) { return faults; }

// From Rbx to Rdi lie rbx, rsp, rbp, rsi and rdi.
static int matches_call(const CONTEXT* context) {
    return !memcmp(&context->Rbx, &at_call.Rbx, 5 * sizeof(DWORD64)) &&
           !memcmp(&context->R12, &at_call.R12, 4 * sizeof(DWORD64)) &&
           !memcmp(&context->Xmm6, &at_call.Xmm6, 10 * sizeof(M128A));
}

static int unwinds_to_call(CONTEXT context) {
    while (context.Rsp < at_call.Rsp) {
        DWORD64 base, frame;
        void* data;
        RUNTIME_FUNCTION* function = RtlLookupFunctionEntry(context.Rip, &base, NULL);
        if (!function) return 0;
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &data, &frame, NULL);
    }
    return (char*)context.Rip == after_call && matches_call(&context);
}

static LONG CALLBACK on_step(EXCEPTION_POINTERS* exception) {
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP) return EXCEPTION_CONTINUE_SEARCH;
    CONTEXT* context = exception->ContextRecord;
    const char* place = (char*)context->Rip;
    if (place == before_call) at_call = *context;
    if (place >= managed_start && place < managed_end) {
        ++steps;
        faults += !unwinds_to_call(*context);
    }
    if (place == after_call) faults += !matches_call(context);
    context->EFlags = place == after_call ? context->EFlags & ~kTrapFlag : context->EFlags | kTrapFlag;
    return EXCEPTION_CONTINUE_EXECUTION;
}

void step_through(void (*method)(void)) {
    void* handler = AddVectoredExceptionHandler(1, on_step);
    // Each register gets a value of its own.
    __asm__ volatile(
        ".irp name, rbx, rsi, rdi, r12, r13, r14, r15, xmm6, xmm7, xmm8, xmm9, xmm10, xmm11, xmm12, xmm13, "
        "xmm14, xmm15\n"
        "inc %%rcx\n"
        "movq %%rcx, %%\\name\n"
        ".endr\n"
        "pushfq\n"
        "orq %1, (%%rsp)\n"
        "popfq\n"
        "nop\n"
        "before_call: call *%0\n"
        "after_call:"
        : "+a"(method)
        : "i"(kTrapFlag)
        : "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1",
          "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",
          "xmm15", "memory");
    RemoveVectoredExceptionHandler(handler);
}
