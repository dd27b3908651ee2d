// int8 products for x86 processors. `wide_products.c` has the inner loops for AVX-512 VNNI.
//
// With AVX2 alone, 32 products usually take two multiplications: one makes 16-bit sums of pairs, and the other widens
// them. We widen only every eighth time. A 16-bit lane then sums 16 products, its "chain". That cannot overflow,
// because the lengths of a chain's weights and of its inputs are bounded so that their product is under 2^15.
//
// Signed inputs are stored with 128 added. A lane starts at minus 128 times the sum of its weights, which cancels that:
// sums may wrap around on the way, and still end on the right number.
#include <stdlib.h>

#include "operators.h"

#ifdef __x86_64__
#include "products.h"

BEGIN_VECTOR_CODE

#define LONGEST_INPUTS 158.0f  // rounding adds 2 at most, and the weights' bound is 204

INLINE __m256 features(const float *values, int rectifies) {
    __m256 loaded = _mm256_loadu_ps(values);
    return rectifies ? _mm256_max_ps(loaded, _mm256_setzero_ps()) : loaded;
}

// The least scale at which each value fits a byte, and each chain its bound.
INLINE float row_scale(const float *values, int64_t depth, int rectifies) {
    Floats peak = {0}, longest = {0};
    for (int64_t block = 0; block < depth; block++) {
        Floats squares = {0};
        for (int part = 0; part < DEPTH; part += LANES) {
            Floats own = features(values + block * DEPTH + part, rectifies);
            peak = _mm256_max_ps(peak, own * own);
            squares += own * own;
        }
        // Of every four features, the first two are in one chain and the others in the second.
        squares += __builtin_shufflevector(squares, squares, 4, 5, 6, 7, 0, 1, 2, 3);
        squares += __builtin_shufflevector(squares, squares, 1, 0, 3, 2, 5, 4, 7, 6);
        longest = _mm256_max_ps(longest, squares);
    }
    float top = rectifies ? 255.0f : 127.0f, most = 1e-36f;
    Floats needed = _mm256_max_ps(peak / (top * top), longest / (LONGEST_INPUTS * LONGEST_INPUTS));
    for (int lane = 0; lane < LANES; lane++) most = needed[lane] > most ? needed[lane] : most;
    return _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(most)));
}

INLINE float quantize_row(const float *values, int64_t depth, int rectifies, Quad *quads) {
    float scale = row_scale(values, depth, rectifies);
    __m256 factor = _mm256_set1_ps(1 / scale);
    __m256i offset = _mm256_set1_epi16(rectifies ? 0 : 128);
    for (int64_t block = 0; block < depth; block++) {
        __m256i parts[4];
        for (int part = 0; part < 4; part++)
            parts[part] = _mm256_cvtps_epi32(features(values + block * DEPTH + part * LANES, rectifies) * factor);
        Floats bytes = (Floats)_mm256_packus_epi16(_mm256_add_epi16(_mm256_packs_epi32(parts[0], parts[1]), offset),
                                                   _mm256_add_epi16(_mm256_packs_epi32(parts[2], parts[3]), offset));
        // Packing leaves each part's first half in the low lanes, and its second in the high ones.
        for (int step = 0; step < STEPS; step++)
            memcpy(&quads[(block * STEPS + step) * ROWS], (const float *)&bytes + step / 2 + step % 2 * 4, 4);
    }
    return scale;
}

// A tile needs all 16 registers. Left to themselves, compilers reorder the sums and run out of them.
INLINE void lengthen(__m256i chains[2], const Quad *quad, __m256i left, __m256i right) {
    __m256i inputs, products;
    __asm__ volatile(
        "vbroadcastss %4, %2\n vpmaddubsw %5, %2, %3\n vpmaddubsw %6, %2, %2\n vpaddw %3, %0, %0\n vpaddw %2, %1, %1"
        : "+x"(chains[0]), "+x"(chains[1]), "=&x"(inputs), "=&x"(products)
        : "m"(*quad), "x"(left), "x"(right));
}

INLINE void widen(__m256i chain, __m256i *sum) {
    static const int16_t ones[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    __asm__ volatile("vpmaddwd %2, %0, %0\n vpaddd %1, %0, %0\n vmovdqu %0, %1" : "+x"(chain), "+m"(*sum) : "m"(ones));
}

// The sums of `rows` rows with one panel's columns. `later` is fetched meanwhile.
INLINE void multiply_tile(const Quad *quads, const Block *blocks, int64_t depth, const int rows, const char *later,
                          int64_t later_step, __m256i sums[ROWS][2]) {
    for (int row = 0; row < ROWS; row++) sums[row][0] = sums[row][1] = _mm256_setzero_si256();
    for (const Block *block = blocks; block < blocks + depth; block++, quads += STEPS * ROWS) {
        __m256i chains[ROWS][2];
        UNROLLED for (int row = 0; row < ROWS; row++) chains[row][0] = block->start[0], chains[row][1] = block->start[1];
        UNROLLED for (int step = 0; step < STEPS; step++) {
            __m256i left = block->steps[step][0], right = block->steps[step][1];
            __builtin_prefetch(later, 0, 2);
            later += later_step;
            UNROLLED for (int row = 0; row < ROWS; row++)
                if (row < rows) lengthen(chains[row], quads + step * ROWS + row, left, right);
        }
        UNROLLED for (int row = 0; row < ROWS; row++)
            if (row < rows) widen(chains[row][0], &sums[row][0]), widen(chains[row][1], &sums[row][1]);
    }
}

// For the rows from `first` on, and gives how many it took. Each tile fetches its share of the next panel.
static int multiply(const Product *product, int64_t panel, int64_t first, __m256i sums[ROWS][2]) {
    int64_t depth = product->depth, tiles = (product->rows + ROWS - 1) / ROWS;
    const Block *blocks = product->blocks + panel * depth;
    const Quad *quads = product->quads + first * depth * STEPS;
    int64_t step = ((int64_t)sizeof(Block) / STEPS + tiles - 1) / tiles;
    const char *later = (const char *)(blocks + depth) + first / ROWS * step * STEPS * depth;
    switch (product->rows - first) {
        case 1: multiply_tile(quads, blocks, depth, 1, later, step, sums); return 1;
        case 2: multiply_tile(quads, blocks, depth, 2, later, step, sums); return 2;
        case 3: multiply_tile(quads, blocks, depth, 3, later, step, sums); return 3;
        case 4: multiply_tile(quads, blocks, depth, 4, later, step, sums); return 4;
        case 5: multiply_tile(quads, blocks, depth, 5, later, step, sums); return 5;
        default: multiply_tile(quads, blocks, depth, ROWS, later, step, sums); return ROWS;
    }
}

INLINE Floats scaled(const Product *product, __m256i sums, int64_t column) {
    return (Floats)_mm256_cvtepi32_ps(sums) * *(const Floats *)(product->column_scales + column);
}

// The inputs are x [R, 32 * depth], the blocks [panels, depth, 576] and the columns' scales [16 * panels].
static const char *begin(Product *product, const Tensor *inputs, int rectifies, int64_t width) {
    Tensor x = inputs[0], weights = inputs[1];
    int64_t rows = x.dims[0], depth = weights.dims[1], padded = rows + ROWS;
    *product = (Product){weights.data, inputs[2].data, NULL, NULL, rows, weights.dims[0], depth, width, !rectifies};
    if (depth < 1 || x.dims[1] != depth * DEPTH || weights.dims[2] != sizeof(Block) ||
        inputs[2].dims[0] != product->panels * COLUMNS)
        return "a chained product's sizes do not fit";
    if (!(product->quads = malloc(padded * (depth * STEPS + 1) * sizeof(Quad)))) return "out of memory";
    product->row_scales = product->quads + padded * depth * STEPS;
    for (int64_t row = 0; row < rows; row++) {
        const float *values = (const float *)x.data + row * x.dims[1];
        Quad *quads = product->quads + row / ROWS * ROWS * depth * STEPS + row % ROWS;
        product->row_scales[row] = rectifies ? quantize_row(values, depth, 1, quads) : quantize_row(values, depth, 0, quads);
    }
    return NULL;
}

static void store_chained(const Product *product, float *results) {
    int64_t width = product->width;
    for (int64_t column = 0; column < width; column += COLUMNS)
        for (int64_t first = 0; first < product->rows; first += ROWS) {
            __m256i sums[ROWS][2];
            int count = multiply(product, column / COLUMNS, first, sums);
            for (int row = 0; row < count; row++) {
                float scale = product->row_scales[first + row];
                float *place = results + (first + row) * width + column;
                Floats both[2] = {scaled(product, sums[row][0], column) * scale,
                                  scaled(product, sums[row][1], column + LANES) * scale};
                if (column + COLUMNS <= width) ((Floats *)place)[0] = both[0], ((Floats *)place)[1] = both[1];
                else memcpy(place, both, (width - column) * sizeof(float));
            }
        }
}

static void offer_chained(const Product *product, Best best) {
    for (int64_t column = 0; column < product->width; column += COLUMNS)
        for (int64_t first = 0; first < product->rows; first += ROWS) {
            __m256i sums[ROWS][2];
            int rows = multiply(product, column / COLUMNS, first, sums);
            for (int row = 0; row < rows; row++)
                for (int half = 0; half < 2; half++) {
                    int64_t start = column + half * LANES, own = (first + row) * best.count;
                    Floats values = scaled(product, sums[row][half], start);
                    int better = _mm256_movemask_ps((__m256)(values > best.values[own]));
                    for (; better; better &= better - 1) {
                        int lane = __builtin_ctz(better);
                        if (start + lane < product->width)
                            offer(best.values + own, best.columns + own, best.count, values[lane], start + lane);
                    }
                }
        }
}

enum { ROWS_AT_ONCE = 20 * ROWS };  // whose bytes and results stay in the second cache

// The fourth input says whether negative inputs count as 0, and the fifth how many columns there are.
const char *chained_product(Call *call, const Tensor *inputs) {
    Product whole;
    int64_t width = scalar(inputs[4]);
    const char *problem = begin(&whole, inputs, (int)scalar(inputs[3]), width);
    if (!problem && (width + COLUMNS - 1) / COLUMNS != whole.panels) problem = "a chained product's width does not fit";
    float *results = problem ? NULL : output(call, 0, 2, (int64_t[]){whole.rows, width});
    for (int64_t offset = 0; results && offset < whole.rows; offset += ROWS_AT_ONCE) {
        Product part = whole;
        part.rows = whole.rows - offset < ROWS_AT_ONCE ? whole.rows - offset : ROWS_AT_ONCE;
        part.quads += offset * whole.depth * STEPS;
        part.row_scales += offset;
        if (has_wide_products()) store_wide(&part, results + offset * width);
        else store_chained(&part, results + offset * width);
    }
    free(whole.quads);
    return problem;
}

// Each row's best columns [R, count], with no need to store the others. The last inputs are the width and the count.
const char *best_chained_products(Call *call, const Tensor *inputs) {
    Product product;
    int64_t width = scalar(inputs[3]), count = scalar(inputs[4]);
    const char *problem = begin(&product, inputs, 0, width);
    if (!problem && (count < 1 || count > width || width > product.panels * COLUMNS))
        problem = "a chained product's width does not fit";
    Best best = {.count = count};
    best.columns = problem ? NULL : output(call, 0, 2, (int64_t[]){product.rows, count});
    best.values = best.columns ? malloc((product.rows * count + 1) * sizeof(float)) : NULL;
    if (best.columns && !best.values) problem = "out of memory";
    for (int64_t place = 0; best.values && place < product.rows * count; place++)
        best.values[place] = -__builtin_inff(), best.columns[place] = place % count;
    if (best.values && has_wide_products()) offer_wide(&product, best);
    else if (best.values) offer_chained(&product, best);
    free(best.values);
    free(product.quads);
    return problem;
}

END_VECTOR_CODE

#else
const char *chained_product(Call *call, const Tensor *inputs) { return "chained products are for x86"; }
const char *best_chained_products(Call *call, const Tensor *inputs) { return "chained products are for x86"; }
#endif
