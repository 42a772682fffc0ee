// Linked into the programs that the tests run under Wine, and into no others.
//
// Without QueueUserAPC2, which Wine 8 lacks, the runtime stops a thread for a collection only if GetThreadContext
// vouches that the thread is not in a system call. Wine never does, so a thread that spins in managed code would hold
// up the collection for ever. The runtime acts only on addresses in managed code, for which the answer is always yes.

typedef struct {
    unsigned long long home[6];
    unsigned flags;
} Context;

int NtGetContextThread(void* thread, Context* context);

static int get_thread_context(void* thread, Context* context) {
    const unsigned exception_reporting = 0x80000000;
    if (NtGetContextThread(thread, context) < 0) return 0;
    context->flags |= exception_reporting;
    return 1;
}

// Takes the place of the import.
int (*__imp_GetThreadContext)(void*, Context*) = get_thread_context;

// Except while a stopped thread is resumed: Wine does that through a system call, during which GetThreadContext can
// already show the managed address that the thread will go to. So it is done here without one. The numbers are offsets
// in a CONTEXT.
__attribute__((naked)) static void restore_context(void) {
    __asm__("fxrstor 0x100(%rcx)\n"
            "mov 0x98(%rcx), %rax\n" // the return address and the flags go just below the thread's own stack pointer
            "mov 0xF8(%rcx), %rdx; mov %rdx, -8(%rax)\n"
            "mov 0x44(%rcx), %edx; mov %rdx, -16(%rax)\n"
            "lea -16(%rax), %rsp\n"
            ".set place, 0xA0\n"
            ".irp name, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
            "mov place(%rcx), %\\name\n"
            ".set place, place + 8\n"
            ".endr\n"
            "mov 0x78(%rcx), %rax; mov 0x88(%rcx), %rdx; mov 0x90(%rcx), %rbx; mov 0x80(%rcx), %rcx\n"
            "popfq; ret");
}

void (*__imp_RtlRestoreContext)(void) = restore_context;
