/* Rust's standard library needs this DLL, which Wine 8.0 lacks. */
unsigned char SystemFunction036(void *, unsigned);
int ProcessPrng(void *data, unsigned long long size) { return SystemFunction036(data, size); }
