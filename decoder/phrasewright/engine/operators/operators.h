// What the operators share. Each computes a row from that row's inputs alone, in an order that no other row changes.
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// On x86 vector code is for AVX2, and `processor_level` says whether it can run. Wide code needs `has_wide_products`.
#if defined(__x86_64__) && defined(__clang__)
#define BEGIN_VECTOR_CODE _Pragma("clang attribute push(__attribute__((target(\"avx2,fma\"))), apply_to = function)")
#define BEGIN_WIDE_CODE \
    _Pragma("clang attribute push(__attribute__((target(\"avx2,fma,avx512f,avx512bw,avx512vnni\"))), apply_to = function)")
#define END_VECTOR_CODE _Pragma("clang attribute pop")
#elif defined(__x86_64__)
#define BEGIN_VECTOR_CODE _Pragma("GCC push_options") _Pragma("GCC target(\"avx2,fma\")")
#define BEGIN_WIDE_CODE _Pragma("GCC push_options") _Pragma("GCC target(\"avx2,fma,avx512f,avx512bw,avx512vnni\")")
#define END_VECTOR_CODE _Pragma("GCC pop_options")
#else
#define BEGIN_VECTOR_CODE
#define END_VECTOR_CODE
#endif
#define UNROLLED _Pragma("GCC unroll 16")
#define INLINE static inline __attribute__((always_inline))

enum { LANES = 8, MOST_INPUTS = 9, MOST_OUTPUTS = 2 };
typedef float Floats __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t Ints __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint32_t Bits __attribute__((vector_size(32), aligned(4), may_alias));

typedef struct {
    const void *data;
    int64_t dims[3];
} Tensor;

typedef struct Call Call;
// NULL if there is no memory for it, which the call then reports.
void *output(Call *call, size_t index, size_t rank, const int64_t *dims);

// It returns NULL, or what is wrong.
typedef const char *Operator(Call *call, const Tensor *inputs);
Operator attend, best_chained_products, best_columns, chained_product, chosen_products;
Operator pack, quantize_rectified, quantize_signed;

int has_wide_products(void);

INLINE int64_t scalar(Tensor tensor) { return *(const int64_t *)tensor.data; }

BEGIN_VECTOR_CODE

INLINE Floats larger(Floats a, Floats b) {
    Ints first = a > b;
    return (Floats)((first & (Ints)a) | (~first & (Ints)b));
}

INLINE float lane_sum(Floats v) { return (v[0] + v[1] + v[2] + v[3]) + (v[4] + v[5] + v[6] + v[7]); }

// Keeps the `count` best of those seen, as a heap with the least first.
INLINE void offer(float *values, int64_t *columns, int64_t count, float value, int64_t column) {
    if (!(value > values[0])) return;
    int64_t place = 0;
    for (int64_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && values[child + 1] < values[child];
        if (values[child] >= value) break;
        values[place] = values[child], columns[place] = columns[child];
    }
    values[place] = value, columns[place] = column;
}

END_VECTOR_CODE
