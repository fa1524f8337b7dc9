/* Reading the caller's matrix, of any type and strides, and packing codes into panels. */

#define FOR_EACH_TYPE(DO)                                                                          \
    DO(PP_INT8, int8_t, byte_of_integer)                                                           \
    DO(PP_INT16, int16_t, byte_of_integer)                                                         \
    DO(PP_INT32, int32_t, byte_of_integer)                                                         \
    DO(PP_INT64, int64_t, byte_of_long)                                                            \
    DO(PP_UINT8, uint8_t, byte_of_integer)                                                         \
    DO(PP_UINT16, uint16_t, byte_of_integer)                                                       \
    DO(PP_UINT32, uint32_t, byte_of_integer)                                                       \
    DO(PP_UINT64, uint64_t, byte_of_long)                                                          \
    DO(PP_FLOAT32, float, byte_of_float)                                                           \
    DO(PP_FLOAT64, double, byte_of_double)

/* The loop stands twice so that the compiler vectorises the contiguous case. */
#define CONVERT(type, convert)                                                                     \
    if (stride == sizeof(type)) CONVERT_BY(type, convert, i, (int64_t)sizeof(type))                \
    else CONVERT_BY(type, convert, i, stride)

#define CONVERT_BY(type, convert, index, step)                                                     \
    for (int64_t i = 0; i < count; i++) {                                                          \
        type value;                                                                                \
        memcpy(&value, source + (index) * (step), sizeof value);                                   \
        out[i] = convert(value);                                                                   \
    }

#define DEFINE_BYTE_OF_WHOLE(name, type)                                                           \
    INLINE uint8_t name(type value) {                                                              \
        return (uint8_t)(value < PP_BYTE_MISSING ? value : PP_BYTE_OTHER);                         \
    }

/* Adding `rounder` leaves no fraction. One conversion, at the end, makes the best vector code. */
#define DEFINE_BYTE_OF_REAL(name, type, rounder)                                                   \
    INLINE uint8_t name(type value) {                                                              \
        type whole = value + rounder - rounder;                                                    \
        type marker = value != value ? PP_BYTE_MISSING : PP_BYTE_OTHER;                            \
        bool fits = (whole == value) & (value >= 0) & (value < PP_BYTE_MISSING);                   \
        return (uint8_t)(int32_t)(fits ? value : marker);                                          \
    }

DEFINE_BYTE_OF_WHOLE(byte_of_integer, uint32_t)
DEFINE_BYTE_OF_WHOLE(byte_of_long, uint64_t)
DEFINE_BYTE_OF_REAL(byte_of_float, float, 0x1p23f)
DEFINE_BYTE_OF_REAL(byte_of_double, double, 0x1p52)

/* Where a sparse feature's first value from that row number on is stored. */
INLINE int64_t first_stored(const pp_matrix *X, int64_t feature, int64_t number) {
    int64_t low = X->starts[feature];
    for (int64_t count = X->starts[feature + 1] - low; count > 0; count /= 2)
        low += X->row_numbers[low + count / 2] < number ? count - count / 2 : 0;
    return low;
}

KERNEL void read_stored(const pp_matrix *X, int64_t first, int64_t count, double *restrict out) {
#define CASE(tag, type, byte_of)                                                                   \
    case tag: CONVERT_BY(type, (double), first + i, (int64_t)sizeof(type)) break;
    const char *source = X->data;
    switch (X->type) { FOR_EACH_TYPE(CASE) }
#undef CASE
}

KERNEL void read_sparse(const pp_matrix *X, int64_t feature, int64_t first_row, int64_t count,
                        double *restrict out) {
    int64_t number = X->first_number + first_row, end = X->starts[feature + 1];
    memset(out, 0, (size_t)count * sizeof *out);
    for (int64_t i = first_stored(X, feature, number);
         i < end && X->row_numbers[i] < number + count; i++)
        read_stored(X, i, 1, out + (X->row_numbers[i] - number));
}

KERNEL void read_values(const pp_matrix *X, int64_t feature, int64_t first_row, int64_t count,
                        double *restrict out) {
    assert(feature >= 0 && feature < X->features && first_row + count <= X->rows);
    if (X->starts) {
        read_sparse(X, feature, first_row, count, out);
        return;
    }
    int64_t stride = X->row_stride;
    const char *source = X->data + feature * X->feature_stride + first_row * stride;
#define CASE(tag, type, byte_of)                                                                   \
    case tag: CONVERT(type, (double)) break;
    switch (X->type) { FOR_EACH_TYPE(CASE) }
#undef CASE
}

KERNEL void to_bytes(pp_type type, const char *source, int64_t stride, int64_t count,
                     uint8_t *restrict out) {
#define CASE(tag, type, byte_of)                                                                   \
    case tag: CONVERT(type, byte_of) break;
    switch (type) { FOR_EACH_TYPE(CASE) }
#undef CASE
}

enum { TILE_ROWS = 256, TILE_FEATURES = 128 };

INLINE void split_lanes(const uint8_t *packed, int64_t rows, uint8_t lanes[PP_LANES][TILE_ROWS]) {
    for (int64_t row = 0; row < rows; row++) {
        UNROLLED
        for (int lane = 0; lane < PP_LANES; lane++)
            lanes[lane][row] = packed[row * PP_LANES + lane];
    }
}

/* For a matrix whose rows are contiguous: converts along the rows, then transposes the bytes. */
KERNEL void read_tile(const pp_matrix *X, const char *corner, int64_t rows, int64_t features,
                      uint8_t *columns, int64_t column_stride) {
    uint8_t tile[TILE_ROWS * TILE_FEATURES + sizeof(uint64_t)];
    if (X->row_stride == features * X->feature_stride)
        to_bytes(X->type, corner, X->feature_stride, rows * features, tile);
    else
        for (int64_t row = 0; row < rows; row++)
            to_bytes(X->type, corner + row * X->row_stride, X->feature_stride, features,
                     tile + row * features);
    memset(tile + rows * features, 0, sizeof(uint64_t));

    for (int64_t first = 0; first < features; first += PP_LANES) {
        uint8_t packed[TILE_ROWS * PP_LANES], lanes[PP_LANES][TILE_ROWS];
        for (int64_t row = 0; row < rows; row++)
            memcpy(packed + row * PP_LANES, tile + row * features + first, PP_LANES);
        split_lanes(packed, rows, lanes);
        for (int64_t lane = 0; lane < PP_MIN(PP_LANES, features - first); lane++)
            memcpy(columns + (first + lane) * column_stride, lanes[lane], (size_t)rows);
    }
}

/* One value that is no small whole number makes the rest useless, and most often comes early. */
INLINE void read_column(const pp_matrix *X, const char *source, uint8_t *column) {
    int64_t first = PP_MIN(X->rows, PP_WORD), rest = X->rows - first;
    to_bytes(X->type, source, X->row_stride, first, column);
    if (memchr(column, PP_BYTE_OTHER, (size_t)first))
        memset(column + first, PP_BYTE_OTHER, (size_t)rest);
    else to_bytes(X->type, source + first * X->row_stride, X->row_stride, rest, column + first);
}

KERNEL void read_bytes(const pp_matrix *X, uint8_t *columns, int64_t column_stride) {
    assert(!X->starts);
    const char *start = X->data;
    int64_t count = X->rows;
    if (pp_is_by_feature(X)) {
        for (int64_t feature = 0; feature < X->features; feature++)
            read_column(X, start + feature * X->feature_stride, columns + feature * column_stride);
        return;
    }
    for (int64_t row = 0; row < count; row += TILE_ROWS)
        for (int64_t feature = 0; feature < X->features; feature += TILE_FEATURES)
            read_tile(X, start + row * X->row_stride + feature * X->feature_stride,
                      PP_MIN(TILE_ROWS, count - row), PP_MIN(TILE_FEATURES, X->features - feature),
                      columns + feature * column_stride + row, column_stride);
}

KERNEL pp_byte_summary summarize_bytes(const uint8_t *bytes, int64_t count) {
    /* Adding two wraps both markers below every whole number. */
    uint8_t least = UINT8_MAX, largest = 0, largest_wrapped = 1;
    for (int64_t i = 0; i < count; i++) {
        uint8_t wrapped = (uint8_t)(bytes[i] + 2);
        least = PP_MIN(least, bytes[i]);
        largest = PP_MAX(largest, bytes[i]);
        largest_wrapped = PP_MAX(largest_wrapped, wrapped);
    }
    int span = largest_wrapped - 1;
    return (pp_byte_summary){PP_MIN(least, span), span, largest == PP_BYTE_MISSING,
                             largest == PP_BYTE_OTHER};
}

/* Each step keeps the values' order even when it rounds, and takes infinities in its stride. */
KERNEL void find_buckets(const double *values, int32_t count, pp_bucket_scale scale,
                         uint16_t *restrict out) {
    int32_t middle = scale.buckets / 2;
    double per_width = 1 / scale.width;
    for (int32_t i = 0; i < count; i++) {
        double offset = values[i] - scale.centre;
        float widths = (float)(offset * per_width);
        float steps = (float)middle - (float)(middle - 1) / (fabsf(widths) + 1);
        int32_t bucket =
            middle + (int32_t)(widths == widths ? copysignf(steps, widths) : (float)middle + 1);
        out[i] =
            (uint16_t)(offset != 0 ? bucket : scale.buckets + 1 + (i & (PP_CENTRE_COPIES - 1)));
    }
}

KERNEL void pack(const pp_dataset *data, const pp_panel *panel, int64_t first_row, int64_t count) {
    uint64_t *restrict rows = panel->rows;
    uint32_t dropped = (uint32_t)pp_row_capacity(data);
    for (int64_t start = first_row; start < first_row + count; start += TILE_ROWS) {
        int64_t used = PP_MIN(TILE_ROWS, first_row + count - start);
        int64_t whole = pp_round_up(used, PP_WORD);
        uint8_t lanes[PP_LANES][TILE_ROWS] = {{0}};
        for (int i = 0, step = panel->codes; i < panel->layer_count; i++) {
            const pp_layer *layer = &panel->layers[i];
            step /= layer->height;
            for (int lane = 0; lane < layer->width; lane++) {
                const uint8_t *codes = data->features[layer->features[lane]].column + start;
                for (int64_t row = 0; row < whole; row++)
                    lanes[lane][row] = (uint8_t)(lanes[lane][row] + codes[row] * (uint8_t)step);
            }
        }
        uint8_t packed[TILE_ROWS][PP_LANES];
        for (int64_t row = 0; row < whole; row++) {
            UNROLLED
            for (int lane = 0; lane < PP_LANES; lane++) packed[row][lane] = lanes[lane][row];
        }
        const uint32_t *row_of = data->row_of + start;
        for (int64_t row = 0; row < used; row++)
            if (row_of[row] != dropped) memcpy(rows + row_of[row], packed[row], sizeof *rows);
    }
}

KERNEL void unpack(const pp_dataset *data, const pp_panel *panel, int64_t first_row,
                   int64_t count) {
    for (int64_t start = first_row; start < first_row + count; start += TILE_ROWS) {
        int64_t used = PP_MIN(TILE_ROWS, first_row + count - start) / PP_WORD * PP_WORD;
        uint8_t lanes[PP_LANES][TILE_ROWS];
        split_lanes((const uint8_t *)(panel->rows + start), used, lanes);
        for (int i = 0, step = panel->codes; i < panel->layer_count; i++) {
            const pp_layer *layer = &panel->layers[i];
            step /= layer->height;
            uint16_t reciprocal = (uint16_t)(UINT16_MAX / step + 1); /* exact for any byte */
            for (int lane = 0; lane < layer->width; lane++) {
                uint8_t *restrict codes = data->features[layer->features[lane]].column + start;
                if (step == 1) memcpy(codes, lanes[lane], (size_t)used);
                for (int64_t row = 0; step > 1 && row < used; row++) {
                    codes[row] = (uint8_t)((uint32_t)lanes[lane][row] * reciprocal >> 16);
                    lanes[lane][row] = (uint8_t)(lanes[lane][row] - codes[row] * (uint8_t)step);
                }
            }
        }
    }
}
