// For instruction sets with no fused multiply-add.
#pragma once

static inline Vector multiply_add(Vector a, Vector b, Vector c)
{
    return c + a * b;
}

static inline Vector multiply_subtract(Vector a, Vector b, Vector c)
{
    return c - a * b;
}
