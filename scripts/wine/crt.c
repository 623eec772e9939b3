/* Stands in for Microsoft's start-up code, which Rust's MSVC target expects and MinGW lacks. */
#include <windows.h>
#define IN_SECTION(name) __attribute__((section(name), used))
IN_SECTION(".tls") char tls_start;
IN_SECTION(".tls$ZZZ") char tls_end;
IN_SECTION(".CRT$XLA") const PIMAGE_TLS_CALLBACK first = 0;
IN_SECTION(".CRT$XLZ") const PIMAGE_TLS_CALLBACK last = 0;
ULONG _tls_index, _fltused;
const IMAGE_TLS_DIRECTORY _tls_used = {(ULONG_PTR)&tls_start, (ULONG_PTR)&tls_end,
                                       (ULONG_PTR)&_tls_index, (ULONG_PTR)(&first + 1)};
void *type_info[1] __asm__("\"??_7type_info@@6B@\"");
int main(int, char **);
void mainCRTStartup(void) { ExitProcess(main(0, 0)); }
BOOL _DllMainCRTStartup(void) { return TRUE; }
