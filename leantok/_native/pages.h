/* Giving memory back to the system. `free` often keeps it, and the trainer's peak is what stays resident. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
/* The Windows heap decommits large blocks as they are freed. */
static inline void leantok_discard(void* block, size_t size) { (void)block; (void)size; }
#else
#include <sys/mman.h>
#include <unistd.h>

/* Drop the pages that lie wholly inside the block. They stay usable, with undefined contents. */
static inline void leantok_discard(void* block, size_t size) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t start = ((uintptr_t)block + page - 1) / page * page, stop = ((uintptr_t)block + size) / page * page;
    if (start < stop) madvise((void*)start, stop - start, MADV_DONTNEED);
}
#endif

#ifdef __GLIBC__
#include <malloc.h>

/* Drop the pages of the small blocks that have been freed, which glibc keeps for each thread that there has been. */
static inline void leantok_trim(void) { (void)malloc_trim(0); }
#else
static inline void leantok_trim(void) {}
#endif
