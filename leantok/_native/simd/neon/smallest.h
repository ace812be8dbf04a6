#pragma once
#include <arm_neon.h>

static inline uint32x4_t least_of_sixteen_neon(const uint32_t* keys) {
    uint32x4x4_t four = vld1q_u32_x4(keys);
    return vminq_u32(vminq_u32(four.val[0], four.val[1]), vminq_u32(four.val[2], four.val[3]));
}

static inline uint32_t smallest_neon(const uint32_t* keys, int count) {
    uint32x4_t least = least_of_sixteen_neon(keys);
    for (int i = 16; i < count; i += 16) least = vminq_u32(least, least_of_sixteen_neon(keys + i));
    return vminvq_u32(least);
}
