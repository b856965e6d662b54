/* growth.h: the order in which a counter grows with the size. */
#pragma once

typedef enum Growth {
    GROWTH_CONSTANT,
    GROWTH_LINEAR, /* From the start, or past a threshold. */
    GROWTH_QUADRATIC,
} Growth;

/* The sizes ascend. Size 0 is left out if it can be, since it stands for another design. */
Growth growth_fit(const double *sizes, const double *values, int count);

const char *growth_name(Growth growth);
