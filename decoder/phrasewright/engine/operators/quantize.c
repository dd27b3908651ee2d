// x [R, N] to bytes [R, N] and a scale [R, 1], in one operator where the portable graph needs eight.
#include "operators.h"

BEGIN_VECTOR_CODE

INLINE const char *quantize(Call *call, Tensor x, int rectifies) {
    int64_t rows = x.dims[0], width = x.dims[1];
    uint8_t *bytes = output(call, 0, 2, x.dims);
    float *scales = output(call, 1, 2, (int64_t[]){rows, 1});
    if (!scales) return NULL;
    for (int64_t row = 0; row < rows; row++) {
        const float *restrict values = (const float *)x.data + row * width;
        uint8_t *restrict quantized = bytes + row * width;
        // Positive floats are in the order of their bits, and a loop over integers is vectorized.
        int32_t peak_bits = 0, bits;
        for (int64_t column = 0; column < width; column++) {
            memcpy(&bits, &values[column], 4);
            if (!rectifies) bits &= INT32_MAX;
            peak_bits = bits > peak_bits ? bits : peak_bits;
        }
        float peak;
        memcpy(&peak, &peak_bits, 4);
        scales[row] = (peak > 1e-20f ? peak : 1e-20f) / (rectifies ? 255 : 127);
        // Adding 2^23 rounds to a whole number, and leaves it in the lowest bits.
        float factor = 1 / scales[row], offset = 0x1p23f + (rectifies ? 0 : 128);
        for (int64_t column = 0; column < width; column++) {
            float rounded = values[column] * factor + offset;
            memcpy(&bits, &rounded, 4);
            quantized[column] = (uint8_t)(rectifies && bits < 0x4b000000 ? 0 : bits);
        }
    }
    return NULL;
}

const char *quantize_signed(Call *call, const Tensor *inputs) { return quantize(call, inputs[0], 0); }
const char *quantize_rectified(Call *call, const Tensor *inputs) { return quantize(call, inputs[0], 1); }

END_VECTOR_CODE
