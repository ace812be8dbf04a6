#pragma once
#include <stdint.h>

static inline uint32_t smallest_portable(const uint32_t* keys, int count) {
    uint32_t smallest = keys[0];
    for (int i = 0; i < count; i++) smallest = keys[i] < smallest ? keys[i] : smallest;
    return smallest;
}
