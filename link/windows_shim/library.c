// The entry point of a DLL. Its exit handlers are in a table of its own, which runs when it leaves the process.
#include "shim.h"

typedef struct {
    Action *first, *last, *end;
} ExitTable;

int DllMain(void* module, unsigned reason, void* reserved);

int _initialize_onexit_table(ExitTable* table);
int _register_onexit_function(ExitTable* table, Action handler);
int _execute_onexit_table(ExitTable* table);

static ExitTable exit_handlers;

int atexit(Action handler) { return _register_onexit_function(&exit_handlers, handler); }

int _DllMainCRTStartup(void* module, unsigned reason, void* reserved) {
    if (reason == kProcessAttach) {
        if (_initialize_onexit_table(&exit_handlers) != 0) return false;
        aotc_start_module();
    }
    const int succeeded = DllMain(module, reason, reserved);
    if (reason == kProcessDetach) _execute_onexit_table(&exit_handlers);
    return succeeded;
}
