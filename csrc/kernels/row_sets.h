/* Dividing and listing sets of rows. */

enum { PREFETCH_WORDS = 24 };
/* From this many rows a word, listing them a byte at a time beats walking them. */
enum { DENSE_WORD = 5 };

/* A walk over the rows of some words, which reads one word past their end. It has no branch to
 * mispredict as each word ends. */
typedef struct {
    const pp_word *word;
    uint64_t bits; /* that are still to come */
} walk;

INLINE int64_t take_row(walk *at) {
    int64_t row = (int64_t)at->word->index * PP_WORD + __builtin_ctzll(at->bits);
    uint64_t rest = at->bits & (at->bits - 1), next_bits = at->word[1].bits;
    const pp_word *next = at->word + 1;
    __asm__("" : "+r"(next_bits), "+r"(next)); /* or the compiler would branch after all */
    at->word = rest ? at->word : next;
    at->bits = rest ? rest : next_bits;
    return row;
}

INLINE uint64_t passing_rows(pp_code_range test, const pp_word *word) {
    return word->bits &
           codes_between(test.column + (size_t)word->index * PP_WORD, test.low, test.high);
}

KERNEL void match(pp_code_range test, const pp_word *words, int64_t count, uint64_t *passing) {
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(test.column +
                           (size_t)words[PP_MIN(i + PREFETCH_WORDS, count - 1)].index * PP_WORD);
        passing[i] = passing_rows(test, &words[i]);
    }
}

/* Writes the word with other bits, and keeps it if any is set. */
INLINE pp_word *append_word(pp_word *end, const pp_word *like, uint64_t bits) {
    memcpy((char *)end + sizeof bits, (const char *)like + sizeof bits, sizeof *like - sizeof bits);
    end->bits = bits;
    return end + (bits != 0);
}

INLINE void partition_words(const pp_rows *rows, pp_code_range test, const uint64_t *matches,
                            pp_word *left, pp_word *right, pp_mark *marks) {
    int64_t left_rows = 0;
    for (const pp_word *word = rows->words, *end = word + rows->word_count; word < end; word++) {
        uint64_t passing = matches ? *matches++ : passing_rows(test, word),
                 failing = word->bits ^ passing;
        pp_mark *mark = &marks[word->label];
        mark->left_end = left = append_word(left, word, passing);
        mark->right_end = right = append_word(right, word, failing);
        mark->left_rows = left_rows += __builtin_popcountll(passing);
    }
}

KERNEL void partition(const pp_rows *rows, const pp_code_range *test, const uint64_t *matches,
                      pp_word *left, pp_word *right, pp_mark *marks) {
    if (matches) partition_words(rows, *test, matches, left, right, marks);
    else partition_words(rows, *test, NULL, left, right, marks);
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

KERNEL double gather(const pp_rows *rows, const double *weights, uint32_t *rows_out,
                     double *weights_out) {
    int64_t count = rows->rows;
    double even = 0, odd = 0;
    if (count < DENSE_WORD * rows->word_count) {
        walk at = {rows->words, rows->words->bits};
        for (int64_t i = 0; i < count; i++)
            even += weights_out[i] = weights[rows_out[i] = (uint32_t)take_row(&at)];
        return even;
    }
    uint32_t listed[(PP_GATHER_WORDS + 1) * PP_WORD];
    list(rows->words, rows->word_count, listed);
    memcpy(rows_out, listed, (size_t)count * sizeof *listed);
    for (int64_t i = 0; i + 1 < count; i += 2) {
        even += weights_out[i] = weights[listed[i]];
        odd += weights_out[i + 1] = weights[listed[i + 1]];
    }
    if (count % 2) even += weights_out[count - 1] = weights[listed[count - 1]];
    return even + odd;
}
