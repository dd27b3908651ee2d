// The layout of an int8 product's operands. `graphs/chained_weights.py` lays the weights out.
#include <immintrin.h>

enum { ROWS = 6, COLUMNS = 16, STEPS = 8, DEPTH = 4 * STEPS };  // of a tile, and the features of a block

// A step has four features of each of a panel's columns.
typedef struct {
    __m256i_u start[2], steps[STEPS][2];
} Block;

// Four features of one row. A tile's rows take turns.
typedef float Quad;

typedef struct {
    const Block *blocks;  // [panels, depth]
    const float *column_scales;
    Quad *quads;  // [tiles, depth * STEPS, ROWS]
    float *row_scales;
    int64_t rows, panels, depth, width;
    int is_signed;  // its inputs are stored with 128 added
} Product;

// Each row's `count` best values and their columns, as `offer` keeps them.
typedef struct {
    float *values;
    int64_t *columns, count;
} Best;

// With AVX-512 VNNI. The results are the same as without, bit for bit.
void store_wide(const Product *product, float *results);
void offer_wide(const Product *product, Best best);
