#pragma once

#include <cstddef>
#include <cstdint>

// The host functions that compiled code calls instead of the C library's. It may be miscompiled, so
// they bound what they keep, and free only what they gave.
namespace lockstep::oracle::recording {

uint64_t exit(uint32_t number, const uint8_t *snapshot, uint64_t size);
int putchar(int character);
int puts(const char *text);
int printf(const char *format, ...);
void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void free(void *block);

} // namespace lockstep::oracle::recording
