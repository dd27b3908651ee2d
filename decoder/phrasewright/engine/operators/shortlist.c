// The output layer after its first pass: which tokens are candidates, and their exact logits.
#include "operators.h"

BEGIN_VECTOR_CODE

enum { GROUPS = 256, MOST_BEST = 128 };

// Every 256th column belongs to one group. No value below the `count`-th best of the groups' maxima can be wanted.
static void best_of_row(const float *row, int64_t width, int64_t *columns, int64_t count) {
    int64_t whole = width / GROUPS * GROUPS;
    float maxima[GROUPS], best[MOST_BEST], least = -__builtin_inff();
    for (int group = 0; group < GROUPS; group++) maxima[group] = least;
    for (int64_t start = 0; start < whole; start += GROUPS)
        for (int group = 0; group < GROUPS; group++)
            maxima[group] = row[start + group] > maxima[group] ? row[start + group] : maxima[group];
    for (int group = 0; group < GROUPS; group++) {
        if (maxima[group] <= least) continue;
        int as_good = 0;
        for (int other = 0; other < GROUPS; other++) as_good += maxima[other] >= maxima[group];
        if (as_good >= count) least = maxima[group];
    }
    for (int64_t place = 0; place < count; place++) best[place] = -__builtin_inff(), columns[place] = place;
    for (int64_t start = 0; start < width; start += 8 * LANES) {
        int64_t stop = start + 8 * LANES;
        if (stop <= width) {
            Ints reached = {0};
            for (int64_t column = start; column < stop; column += LANES)
                reached |= *(const Floats *)(row + column) >= least;
            uint64_t words[4];
            memcpy(words, &reached, sizeof words);
            if (!(words[0] | words[1] | words[2] | words[3])) continue;
        }
        for (int64_t column = start; column < stop && column < width; column++)
            if (row[column] >= least) offer(best, columns, count, row[column], column);
    }
}

// Values [R, N], how many of the columns to look at and how many to return give [R, count].
const char *best_columns(Call *call, const Tensor *inputs) {
    int64_t rows = inputs[0].dims[0], stride = inputs[0].dims[1], width = scalar(inputs[1]), count = scalar(inputs[2]);
    if (count < 1 || count > MOST_BEST || count > width || width > stride) return "BestColumns: the sizes do not fit";
    int64_t *columns = output(call, 0, 2, (int64_t[]){rows, count});
    for (int64_t row = 0; columns && row < rows; row++)
        best_of_row((const float *)inputs[0].data + row * stride, width, columns + row * count, count);
    return NULL;
}

// A float16's bits, moved into a float32's places, are the same number divided by 2^112.
INLINE Floats widened(Bits high_halves) { return (Floats)((Bits)((Ints)high_halves >> 3) & 0x8fffe000) * 0x1p112f; }

static void products_of_row(const float *x, const uint16_t *table, int64_t width,
                                               const int64_t *tokens, int64_t count, float *products) {
    // Reading the table 32 bits at a time gives a run's even features and its odd ones.
    Floats even[width / 16], odd[width / 16];
    for (int64_t pair = 0; pair < width / 2; pair++)
        ((float *)even)[pair] = x[2 * pair], ((float *)odd)[pair] = x[2 * pair + 1];
    for (int64_t index = 0; index < count; index++) {
        const Bits *pairs = (const Bits *)(table + tokens[index] * width);
        const Bits *later = (const Bits *)(table + tokens[index + 2 < count ? index + 2 : index] * width);
        Floats first = {0}, second = {0};
        for (int64_t run = 0; run < width / 16; run++) {
            __builtin_prefetch(later + run);
            first += even[run] * widened(pairs[run] << 16), second += odd[run] * widened(pairs[run]);
        }
        products[index] = lane_sum(first + second);
    }
}

// x [R, width], a table [V, width] and tokens [R, count] give each row's products with its tokens' rows.
const char *chosen_products(Call *call, const Tensor *inputs) {
    Tensor x = inputs[0], table = inputs[1];
    const int64_t *tokens = inputs[2].data, rows = x.dims[0], width = x.dims[1], count = inputs[2].dims[1];
    if (width < 16 || width % 16 || width > 1 << 13 || table.dims[1] != width || inputs[2].dims[0] != rows)
        return "ChosenProducts: the inputs' sizes do not fit";
    for (int64_t index = 0; index < rows * count; index++)
        if (tokens[index] < 0 || tokens[index] >= table.dims[0]) return "ChosenProducts: a token is outside the table";
    float *products = output(call, 0, 2, inputs[2].dims);
    for (int64_t row = 0; products && row < rows; row++)
        products_of_row((const float *)x.data + row * width, table.data, width, tokens + row * count, count,
                        products + row * count);
    return NULL;
}

END_VECTOR_CODE
