// Preloaded into a host, this starts the sanitizer before any other library's constructor: the
// compiler adds that call to each file. If it starts inside another's newlocale(), as in Ardour, it
// spoils a lock of the C library's, and the host hangs.

__attribute__((constructor)) static void be_first(void)
{
}
