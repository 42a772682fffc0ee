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
