// Offers the operators to ONNX Runtime. Its Python package has no header, so the few parts of its C interface that
// are needed are declared here. That interface only ever grows at the end.
#include "operators.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

enum { API_VERSION = 16, RUNTIME_FAULT = 6 };
enum { FLOAT = 1, UINT8 = 2, INT64 = 7, FLOAT16 = 10, UINT32 = 12 };

typedef void *Status;
typedef void (*Entry)(void);
static const Entry *api;
#define API(place, result, ...) ((result(*)(__VA_ARGS__))api[place])
#define create_status API(0, Status, int, const char *)
#define create_domain API(26, Status, const char *, void **)
#define add_to_domain API(27, Status, void *, const void *)
#define add_domain API(28, Status, void *, void *)
#define tensor_data API(51, Status, void *, void **)
#define shape_dims API(62, Status, void *, int64_t *, size_t)
#define tensor_shape API(65, Status, void *, void **)
#define context_input API(90, Status, void *, size_t, void **)
#define context_output API(91, Status, void *, size_t, const int64_t *, size_t, void **)
#define release_shape API(99, void, void *)

typedef struct Definition {
    uint32_t version;
    Entry methods[18];
    const char *name;  // from here on, the fields are ours
    Operator *compute;
    int inputs[MOST_INPUTS + 1], outputs[MOST_OUTPUTS + 1];  // element types, ending in 0
} Definition;

struct Call {
    void *context;
    Status status;
};

void *output(Call *call, size_t index, size_t rank, const int64_t *dims) {
    static char nothing;
    void *value, *data = NULL;
    if (call->status || (call->status = context_output(call->context, index, dims, rank, &value))) return NULL;
    if ((call->status = tensor_data(value, &data))) return NULL;
    return data ? data : &nothing;
}

static Status read_input(void *context, size_t index, Tensor *tensor) {
    void *value, *shape;
    Status status;
    if ((status = context_input(context, index, &value)) || (status = tensor_shape(value, &shape))) return status;
    status = shape_dims(shape, tensor->dims, 3);
    release_shape(shape);
    return status ? status : tensor_data(value, (void **)&tensor->data);
}

static Status compute(const Definition *self, void *context) {
    Call call = {context, NULL};
    Tensor inputs[MOST_INPUTS] = {{0}};
    for (size_t index = 0; self->inputs[index]; index++)
        if ((call.status = read_input(context, index, &inputs[index]))) return call.status;
    const char *problem = self->compute(&call, inputs);
    return problem && !call.status ? create_status(RUNTIME_FAULT, problem) : call.status;
}

static size_t count(const int *types) { return *types ? 1 + count(types + 1) : 0; }
static const char *name(const Definition *self) { return self->name; }
static const char *provider(const Definition *self) { return "CPUExecutionProvider"; }
static int input_type(const Definition *self, size_t index) { return self->inputs[index]; }
static int output_type(const Definition *self, size_t index) { return self->outputs[index]; }
static size_t input_count(const Definition *self) { return count(self->inputs); }
static size_t output_count(const Definition *self) { return count(self->outputs); }
static int as_usual(const Definition *self, size_t index) { return 0; }  // required, and in the usual memory
static void destroy(void *kernel) {}

static Status create(Definition *self, const void *any_api, const void *node, void **kernel) {
    *kernel = self;
    return NULL;
}

#define METHODS                                                                                                    \
    API_VERSION, {[1] = (Entry)name, (Entry)provider, (Entry)input_type, (Entry)input_count, (Entry)output_type,   \
                  (Entry)output_count, [8] = (Entry)destroy, (Entry)as_usual, (Entry)as_usual, (Entry)as_usual,    \
                  [16] = (Entry)create, (Entry)compute}

// Stored bundles call these by name, so a changed operator needs a new one.
static Definition definitions[] = {
    {METHODS, "Attend", attend, {FLOAT, UINT32, INT64, UINT32, INT64, INT64, INT64, FLOAT, FLOAT}, {FLOAT, FLOAT}},
    {METHODS, "BestChainedProducts", best_chained_products, {FLOAT, UINT8, FLOAT, INT64, INT64}, {INT64}},
    {METHODS, "ChainedProduct", chained_product, {FLOAT, UINT8, FLOAT, INT64, INT64}, {FLOAT}},
    {METHODS, "BestColumns", best_columns, {FLOAT, INT64, INT64}, {INT64}},
    {METHODS, "ChosenProducts", chosen_products, {FLOAT, FLOAT16, INT64}, {FLOAT}},
    {METHODS, "Pack", pack, {FLOAT, INT64, INT64}, {UINT32}},
    {METHODS, "QuantizeRectified", quantize_rectified, {FLOAT}, {UINT8, FLOAT}},
    {METHODS, "QuantizeSigned", quantize_signed, {FLOAT}, {UINT8, FLOAT}},
};

typedef struct {
    const Entry *(*api_of_version)(uint32_t);
} ApiBase;

__attribute__((visibility("default"))) Status RegisterCustomOps(void *options, const ApiBase *base) {
    api = base->api_of_version(API_VERSION);
    void *domain;  // it must outlive the session, so its few bytes are never freed
    Status status = create_domain("phrasewright", &domain);
    for (size_t index = 0; !status && index < sizeof definitions / sizeof *definitions; index++)
        status = add_to_domain(domain, &definitions[index]);
    return status ? status : add_domain(options, domain);
}

// Tests build with WITHOUT_WIDE_CODE too, so that one processor runs both kinds of product.
int has_wide_products(void) {
#if defined(__x86_64__) && !defined(WITHOUT_WIDE_CODE)
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni");
#else
    return 0;
#endif
}

// 0 if the operators cannot run. 1 if chained products are the fastest, and 2 if ONNX Runtime's own are.
__attribute__((visibility("default"))) int processor_level(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 0;
    unsigned features = 0, unused;
    __get_cpuid_count(7, 0, &unused, &unused, &unused, &features);
    int has_amx = features >> 25 & 1;
    if (has_wide_products() && !has_amx) return 1;
    features = 0;
    __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
    int has_vnni = features >> 4 & 1;  // older compilers have no name for it
    return has_vnni || __builtin_cpu_supports("avx512bw") ? 2 : 1;
#else
    return 2;
#endif
}
