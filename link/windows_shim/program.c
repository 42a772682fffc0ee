// The entry point of a console program. The pack's bootstrapper has `wmain`.
#include "shim.h"

typedef unsigned short Utf16;

int wmain(int count, Utf16** arguments);

void _set_app_type(int type);
int _configure_wide_argv(int mode);
int* __p___argc(void);
Utf16*** __p___wargv(void);
int _crt_atexit(Action handler);
[[noreturn]] void exit(int status);

int atexit(Action handler) { return _crt_atexit(handler); }

void wmainCRTStartup(void) {
    enum { kConsoleApp = 1, kUnexpandedArguments = 1, kCannotStart = 255 };

    _set_app_type(kConsoleApp); // so that `abort` writes to the console, and opens no window
    if (_configure_wide_argv(kUnexpandedArguments) != 0) exit(kCannotStart);
    aotc_start_module();
    exit(wmain(*__p___argc(), *__p___wargv()));
}
