/* Dividing and listing sets of rows. */

enum { PREFETCH_WORDS = 24 };

KERNEL void match(pp_code_range test, const pp_word *words, int64_t count, uint64_t *passing) {
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(test.column +
                           (size_t)words[PP_MIN(i + PREFETCH_WORDS, count - 1)].index * PP_WORD);
        const uint8_t *codes = test.column + (size_t)words[i].index * PP_WORD;
        passing[i] = words[i].bits & codes_between(codes, test.low, test.high);
    }
}

KERNEL void partition(const pp_rows *rows, const uint64_t *matches, pp_rows *left, pp_rows *right) {
    pp_word *left_end = left->words, *right_end = right->words;
    int64_t left_rows = 0;
    for (const pp_word *word = rows->words, *end = word + rows->word_count; word < end; word++) {
        pp_word whole = *word;
        uint64_t passing = *matches++;
        *left_end = (pp_word){passing, whole.index};
        *right_end = (pp_word){whole.bits ^ passing, whole.index};
        left_end += passing != 0;
        right_end += passing != whole.bits;
        left_rows += __builtin_popcountll(passing);
    }
    left->word_count = left_end - left->words;
    right->word_count = right_end - right->words;
    left->rows = left_rows;
    right->rows = rows->rows - left_rows;
}

KERNEL int lowest_code(const uint8_t *column, const pp_rows *rows, int low) {
    int lowest = PP_CODES;
    for (int64_t i = 0; i < rows->word_count && lowest > low; i++) {
        const uint8_t *codes = column + (size_t)rows->words[i].index * PP_WORD;
        uint64_t lower =
            rows->words[i].bits & codes_between(codes, (uint8_t)low, (uint8_t)(lowest - 1));
        for (; lower; lower &= lower - 1) lowest = PP_MIN(lowest, codes[__builtin_ctzll(lower)]);
    }
    return lowest;
}

KERNEL int64_t count_rows(const pp_word *words, int64_t word_count) {
    int64_t rows = 0;
    for (int64_t i = 0; i < word_count; i++) rows += __builtin_popcountll(words[i].bits);
    return rows;
}

#ifndef HAS_LIST_ROWS
typedef uint32_t eight_rows __attribute__((vector_size(32), may_alias, aligned(4)));

/* The place of a byte's lowest set bit, and the byte without it. */
#define LOWEST(byte) __builtin_ctz((byte) | 256)
#define REST(byte) ((byte) & ((byte) - 1))
#define FOUR(byte)                                                                                 \
    LOWEST(byte), LOWEST(REST(byte)), LOWEST(REST(REST(byte))), LOWEST(REST(REST(REST(byte))))
#define SET_BITS(byte) {FOUR(byte), FOUR(REST(REST(REST(REST(byte)))))}

/* May write past the word's last row: fixed batches spare most of the mispredicted branches. */
INLINE void list_rows(pp_word word, uint32_t *rows_out) {
    static _Alignas(32) const uint32_t set_bits[][8] = {EACH_BYTE(SET_BITS)};
    uint32_t first = word.index * PP_WORD;
    if (__builtin_popcountll(word.bits) <= 5) {
        UNROLLED
        for (int i = 0; i < 5; i++, word.bits &= word.bits - 1)
            rows_out[i] = first + (uint32_t)__builtin_ctzll(word.bits | UINT64_C(1) << 63);
        return;
    }
    eight_rows firsts = (eight_rows){0} + first;
    UNROLLED
    for (int i = 0; i < PP_WORD; i += 8, firsts += 8) {
        uint8_t byte = (uint8_t)(word.bits >> i);
        *(eight_rows *)rows_out = *(const eight_rows *)set_bits[byte] + firsts;
        rows_out += __builtin_popcount(byte);
    }
}
#endif

KERNEL int64_t list(const pp_word *words, int64_t word_count, uint32_t *rows_out) {
    int64_t count = 0;
    for (int64_t i = 0; i < word_count; i++) {
        pp_word word = words[i];
        list_rows(word, rows_out + count);
        count += __builtin_popcountll(word.bits);
    }
    return count;
}

KERNEL double gather(const pp_word *words, int64_t word_count, const double *weights,
                     uint32_t *rows_out, double *weights_out) {
    uint32_t rows[(PP_GATHER_WORDS + 1) * PP_WORD];
    int64_t count = list(words, word_count, rows);
    memcpy(rows_out, rows, (size_t)count * sizeof *rows);
    double even = 0, odd = 0;
    for (int64_t i = 0; i + 1 < count; i += 2) {
        even += weights_out[i] = weights[rows[i]];
        odd += weights_out[i + 1] = weights[rows[i + 1]];
    }
    if (count % 2) even += weights_out[count - 1] = weights[rows[count - 1]];
    return even + odd;
}
