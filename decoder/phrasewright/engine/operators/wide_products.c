// The products of `products.c` with AVX-512 VNNI, where one instruction adds a whole step to 32-bit sums.
#include "operators.h"

#ifdef __x86_64__
#include "products.h"

BEGIN_WIDE_CODE

enum { PANELS = 4 };  // side by side, so that a tile's sums take 24 of the 32 registers

typedef struct {
    const Block *blocks[PANELS];
    __m512i starts[PANELS];
    __m512 scales[PANELS];
    __mmask16 columns[PANELS];  // those within the product's width
} Strip;

INLINE __m512i step_of(const Block *block, int step) { return _mm512_loadu_si512(block->steps[step]); }

// With the intrinsic, GCC copies each sum to another register and back.
INLINE void add_products(__m512i *sums, __m512i inputs, __m512i weights) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(*sums) : "v"(inputs), "v"(weights));
}

// Past the last panel, that one stands in with no columns.
INLINE void open_strip(Strip *strip, const Product *product, int64_t first) {
    __m512i offsets[PANELS];
    UNROLLED for (int side = 0; side < PANELS; side++) {
        int64_t panel = first + side < product->panels ? first + side : product->panels - 1;
        int64_t left = product->width - (first + side) * COLUMNS;
        strip->blocks[side] = product->blocks + panel * product->depth;
        strip->scales[side] = _mm512_loadu_ps(product->column_scales + panel * COLUMNS);
        strip->columns[side] = left >= COLUMNS ? 0xffff : left > 0 ? (1 << left) - 1 : 0;
        offsets[side] = _mm512_setzero_si512();
    }
    // A block's own `start` has only 16 bits.
    for (int64_t block = 0; product->is_signed && block < product->depth; block++)
        UNROLLED for (int step = 0; step < STEPS; step++)
            UNROLLED for (int side = 0; side < PANELS; side++)
                add_products(&offsets[side], _mm512_set1_epi8(-128), step_of(strip->blocks[side] + block, step));
    UNROLLED for (int side = 0; side < PANELS; side++)
        strip->starts[side] = _mm512_sub_epi32(_mm512_setzero_si512(), offsets[side]);
}

// The values of `rows` rows from `first` on. Each tile fetches its share of the next strip meanwhile.
INLINE void multiply_tile(const Product *product, const Strip *strip, int64_t first, const int rows,
                          __m512 values[ROWS][PANELS]) {
    int64_t depth = product->depth, tiles = (product->rows + ROWS - 1) / ROWS;
    int64_t stride = (PANELS * (int64_t)sizeof(Block) / STEPS + tiles - 1) / tiles;
    const char *later = (const char *)(strip->blocks[PANELS - 1] + depth) + first / ROWS * stride * STEPS * depth;
    const Quad *quads = product->quads + first * depth * STEPS;
    __m512i sums[ROWS][PANELS];
    UNROLLED for (int row = 0; row < rows; row++)
        UNROLLED for (int side = 0; side < PANELS; side++) sums[row][side] = strip->starts[side];
    for (int64_t block = 0; block < depth; block++)
        UNROLLED for (int step = 0; step < STEPS; step++, quads += ROWS, later += stride) {
            __m512i weights[PANELS];
            UNROLLED for (int side = 0; side < PANELS; side++) weights[side] = step_of(strip->blocks[side] + block, step);
            __builtin_prefetch(later, 0, 2);
            UNROLLED for (int row = 0; row < rows; row++) {
                __m512i inputs = _mm512_castps_si512(_mm512_set1_ps(quads[row]));
                UNROLLED for (int side = 0; side < PANELS; side++) add_products(&sums[row][side], inputs, weights[side]);
            }
        }
    UNROLLED for (int row = 0; row < rows; row++)
        UNROLLED for (int side = 0; side < PANELS; side++)
            values[row][side] = _mm512_cvtepi32_ps(sums[row][side]) * strip->scales[side];
}

// Gives how many rows it took.
static int multiply(const Product *product, const Strip *strip, int64_t first, __m512 values[ROWS][PANELS]) {
    switch (product->rows - first) {
        case 1: multiply_tile(product, strip, first, 1, values); return 1;
        case 2: multiply_tile(product, strip, first, 2, values); return 2;
        case 3: multiply_tile(product, strip, first, 3, values); return 3;
        case 4: multiply_tile(product, strip, first, 4, values); return 4;
        case 5: multiply_tile(product, strip, first, 5, values); return 5;
        default: multiply_tile(product, strip, first, ROWS, values); return ROWS;
    }
}

void store_wide(const Product *product, float *results) {
    for (int64_t panel = 0; panel < product->panels; panel += PANELS) {
        Strip strip;
        open_strip(&strip, product, panel);
        for (int64_t first = 0; first < product->rows; first += ROWS) {
            __m512 values[ROWS][PANELS];
            int rows = multiply(product, &strip, first, values);
            for (int row = 0; row < rows; row++) {
                float *place = results + (first + row) * product->width + panel * COLUMNS;
                __m512 scale = _mm512_set1_ps(product->row_scales[first + row]);
                for (int side = 0; side < PANELS; side++)
                    _mm512_mask_storeu_ps(place + side * COLUMNS, strip.columns[side], values[row][side] * scale);
            }
        }
    }
}

void offer_wide(const Product *product, Best best) {
    for (int64_t panel = 0; panel < product->panels; panel += PANELS) {
        Strip strip;
        open_strip(&strip, product, panel);
        for (int64_t first = 0; first < product->rows; first += ROWS) {
            __m512 values[ROWS][PANELS];
            int rows = multiply(product, &strip, first, values);
            for (int row = 0; row < rows; row++) {
                int64_t own = (first + row) * best.count;
                __m512 least = _mm512_set1_ps(best.values[own]);
                uint64_t better = 0;
                for (int side = 0; side < PANELS; side++) {
                    uint64_t lanes = _mm512_mask_cmp_ps_mask(strip.columns[side], values[row][side], least, _CMP_GT_OQ);
                    better |= lanes << side * COLUMNS;
                }
                for (; better; better &= better - 1) {
                    int lane = __builtin_ctzll(better);
                    float value = values[row][lane / COLUMNS][lane % COLUMNS];
                    offer(best.values + own, best.columns + own, best.count, value, panel * COLUMNS + lane);
                }
            }
        }
    }
}

END_VECTOR_CODE
#endif
