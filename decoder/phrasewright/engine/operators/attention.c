// Attention that reads each row's own keys and values where they lie: no gather, no padding and half the bytes.
//
// A cache entry holds all heads of one token. Each 32 bits of it hold two numbers of 16 bits, as in bfloat16: of a run
// of 16 features, lane j has feature j in its low half and feature j + 8 in its high half.
#include <stdlib.h>

#include "operators.h"

BEGIN_VECTOR_CODE

enum { RUN = 2 * LANES, MOST_RUNS = 16, AHEAD = 3 };

INLINE Floats low(Bits pairs) { return (Floats)(pairs << 16); }
// The low half is left in place as the number's last bits. `pack_run` allows for that.
INLINE Floats high(Bits pairs) { return (Floats)pairs; }

INLINE Bits pack_run(const Bits *run) {
    Bits first = (run[0] + 0x8000) >> 16, sign = run[1] & 0x80000000;
    Ints size = (Ints)((run[1] & INT32_MAX) + 0x8000 - first);
    return sign | ((Bits)(size & (size > 0)) & 0xffff0000) | first;
}

static void pack_row(const Bits *values, Bits *packed, int64_t runs) {
    for (int64_t run = 0; run < runs; run++) packed[run] = pack_run(values + 2 * run);
}

// x [R, parts * size], the size and the first part to take give [parts taken, R, size / 2].
const char *pack(Call *call, const Tensor *inputs) {
    int64_t rows = inputs[0].dims[0], width = inputs[0].dims[1], size = scalar(inputs[1]), first = scalar(inputs[2]);
    if (size <= 0 || size % RUN || first < 0 || first * size > width) return "Pack: the parts do not fit";
    int64_t parts = width / size - first;
    uint32_t *packed = output(call, 0, 3, (int64_t[]){parts, rows, size / 2});
    for (int64_t row = 0; packed && row < rows; row++)
        for (int64_t part = 0; part < parts; part++)
            pack_row((const Bits *)((const float *)inputs[0].data + row * width + (first + part) * size),
                     (Bits *)(packed + (part * rows + row) * size / 2), size / RUN);
    return NULL;
}

#define PICK __builtin_shufflevector
INLINE Floats pair_sums(Floats a, Floats b) {
    return PICK(a, b, 0, 2, 8, 10, 4, 6, 12, 14) + PICK(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

// Lane j gets the sum of vector j.
INLINE Floats sums(const Floats v[LANES]) {
    Floats a = pair_sums(pair_sums(v[0], v[1]), pair_sums(v[2], v[3]));
    Floats b = pair_sums(pair_sums(v[4], v[5]), pair_sums(v[6], v[7]));
    return PICK(a, b, 0, 1, 2, 3, 8, 9, 10, 11) + PICK(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
}

// For x <= 0: a power of two, times a series for the rest.
INLINE Floats exponential(Floats x) {
    x = larger(x, (Floats){0} - 50);  // products of smaller numbers would be subnormal, and slow
    Floats shifted = x * 1.44269504f + 0x1.8p23f, rest = x - (shifted - 0x1.8p23f) * 0.69314718f;
    Floats series = (Floats){0} + 1.0f / 120;
    series = (((series * rest + 1.0f / 24) * rest + 1.0f / 6) * rest + 0.5f) * rest;
    return (Floats)((Bits)((series + 1) * rest + 1) + ((Bits)shifted << 23));
}

typedef struct {
    const Floats *query;
    const Bits **keys, **values;  // [count]
    const float *bias, *mixes;    // [2 * reach + 1, heads], [kinds, heads]
    Floats *weights;              // [count], a lane for each head
    Floats *context;
    float *mixed;  // [kinds, span]
    int64_t count, position, reach, heads, kinds, span;
} Row;

// Up to eight heads, from `first` on.
INLINE void attend_heads(const Row *row, int64_t first, int64_t heads, int64_t runs) {
    Floats *restrict weights = row->weights, peak = (Floats){0} - __builtin_inff(), total = {0};
    const Floats *query = row->query + 2 * first * runs;
    for (int64_t key = 0; key < row->count; key++) {
        const Bits *entry = row->keys[key] + first * runs, *value = row->values[key] + first * runs;
        const Bits *later = row->keys[key + AHEAD < row->count ? key + AHEAD : key] + first * runs;
        Floats products[LANES] = {{0}}, bias = {0};
        for (int64_t head = 0; head < heads; head++)
            for (int64_t run = head * runs; run < (head + 1) * runs; run++) {
                __builtin_prefetch(run % 2 ? value + run : later + run, 0, 2);
                products[head] += query[2 * run] * low(entry[run]);
                products[head] += query[2 * run + 1] * high(entry[run]);
            }
        int64_t distance = key - row->position, reach = row->reach;
        distance = distance < -reach ? -reach : distance > reach ? reach : distance;
        memcpy(&bias, row->bias + (distance + reach) * row->heads + first, heads * sizeof(float));
        peak = larger(peak, weights[key] = sums(products) + bias);
    }
    for (int64_t key = 0; key < row->count; key++) total += weights[key] = exponential(weights[key] - peak);
    total = 1 / total;
    for (int64_t key = 0; key < row->count; key++) weights[key] *= total;

    for (int64_t head = 0; head < heads; head++) {
        Floats context[2 * MOST_RUNS];
        for (int64_t half = 0; half < 2 * runs; half++) context[half] = (Floats){0};
        for (int64_t key = 0; key < row->count; key++) {
            const Bits *entry = row->values[key] + (first + head) * runs;
            float weight = ((const float *)&weights[key])[head];
            for (int64_t run = 0; run < runs; run++) {
                context[2 * run] += weight * low(entry[run]);
                context[2 * run + 1] += weight * high(entry[run]);
            }
        }
        for (int64_t half = 0; half < 2 * runs; half++) row->context[2 * (first + head) * runs + half] = context[half];
    }
    for (int64_t kind = 0; kind < row->kinds; kind++) {
        Floats mix = {0};
        memcpy(&mix, row->mixes + kind * row->heads + first, heads * sizeof(float));
        for (int64_t key = 0; key < row->count; key++)
            row->mixed[kind * row->span + key] += lane_sum(mix * weights[key]);
    }
}

static void attend_row(const Row *row, int64_t runs) {
    for (int64_t first = 0; first < row->heads; first += LANES) {
        int64_t heads = row->heads - first < LANES ? row->heads - first : LANES;
        // With the usual sizes as constants, the loops unroll into registers.
        if (runs != 4) attend_heads(row, first, heads, runs);
        else if (heads == LANES) attend_heads(row, first, LANES, 4);
        else attend_heads(row, first, heads, 4);
    }
}

// queries   [R, heads * head size, or more]
// pool      [caches, P, heads * head size / 2], of which `cache` has the keys and the next the values
// fresh     [2, R, heads * head size / 2], the rows' own keys and values
// entries   [lists, span]: places in the pool, -1 for the row's own, and then -2 as padding
// lists     [R], which of them each row reads
// positions [R]
// bias      [2 * reach + 1, heads], by a key's place in its list minus the row's position
// mixes     [kinds, heads], how to weigh the heads for the second output
// The outputs are the context [R, heads * head size] and the mixed weights [R, kinds, span].
const char *attend(Call *call, const Tensor *inputs) {
    Tensor queries = inputs[0], pool = inputs[1], fresh = inputs[3], entries = inputs[4], bias = inputs[7];
    const int64_t *lists = inputs[5].data, *positions = inputs[6].data, cache = scalar(inputs[2]);
    int64_t rows = queries.dims[0], capacity = pool.dims[1], size = pool.dims[2], span = entries.dims[1];
    Row row = {.bias = bias.data, .reach = bias.dims[0] / 2, .heads = bias.dims[1], .span = span};
    row.mixes = inputs[8].data, row.kinds = inputs[8].dims[0];
    int64_t runs = row.heads ? size / LANES / row.heads : 0;
    if (!runs || runs > MOST_RUNS || runs * LANES * row.heads != size || queries.dims[1] < 2 * size || cache < 0 ||
        cache + 2 > pool.dims[0] || inputs[5].dims[0] != rows || inputs[6].dims[0] != rows || bias.dims[0] % 2 == 0 ||
        inputs[8].dims[1] != row.heads)
        return "Attend: the inputs' sizes do not fit";
    float *context = output(call, 0, 2, (int64_t[]){rows, 2 * size});
    float *mixed = output(call, 1, 3, (int64_t[]){rows, row.kinds, span});
    if (!mixed) return NULL;
    if (!(row.weights = malloc(span * (sizeof(Floats) + 2 * sizeof(Bits *))))) return "Attend: out of memory";
    row.keys = (const Bits **)(row.weights + span), row.values = row.keys + span;
    memset(mixed, 0, rows * row.kinds * span * sizeof(float));

    int has_own = fresh.dims[0] == 2 && fresh.dims[1] == rows && fresh.dims[2] == size;
    const char *problem = NULL;
    for (int64_t index = 0; index < rows && !problem; index++) {
        int is_listed = lists[index] >= 0 && lists[index] < entries.dims[0];
        const int64_t *list = (const int64_t *)entries.data + (is_listed ? lists[index] * span : 0);
        for (row.count = 0; is_listed && row.count < span && list[row.count] >= -1; row.count++) {
            int64_t place = list[row.count], is_own = place < 0;
            if (is_own ? !has_own : place >= capacity) problem = "Attend: an entry is outside the pool";
            const uint32_t *key = is_own ? (const uint32_t *)fresh.data + index * size
                                         : (const uint32_t *)pool.data + (cache * capacity + place) * size;
            row.keys[row.count] = (const Bits *)key;
            row.values[row.count] = (const Bits *)(key + (is_own ? rows : capacity) * size);
        }
        if (!row.count) problem = "Attend: a row has no entries";
        row.query = (const Floats *)((const float *)queries.data + index * queries.dims[1]);
        row.context = (Floats *)(context + index * 2 * size), row.mixed = mixed + index * row.kinds * span;
        row.position = positions[index];
        if (!problem) attend_row(&row, runs);
    }
    free(row.weights);
    return problem;
}

END_VECTOR_CODE
