/* The core's public interface. No function keeps global state, and the caller owns every array. */
#ifndef PLATFORM_PLUGINS_H
#define PLATFORM_PLUGINS_H

#include <stdint.h>

typedef enum { PP_OK, PP_NO_MEMORY } pp_status;

/* ---- Preparing experiments ---- */

/* A twister is the state of a std::mt19937: its 624 words, then the position of the next. */
enum { PP_TWISTER_SIZE = 625 };

void pp_seed_twister(uint32_t *twister_out, uint32_t seed);

/* Shuffles as libstdc++'s std::shuffle does, draw for draw. */
void pp_shuffle(uint32_t *twister, int32_t *items, int32_t count);

/* Packs each row whose value is not NaN into a key that sorts by value, then label.
 * Returns the number of keys, or -1 if a label is no class code. */
int32_t pp_mdlp_keys(const float *values, const int32_t *labels, int32_t rows, int64_t *keys_out);

/* The platform's MDLP cuts, ascending, at most max_cuts of them. cuts_out holds `rows` values. */
pp_status pp_mdlp_cuts(const int64_t *sorted_keys, int32_t rows, int32_t max_cuts, float *cuts_out,
                       int32_t *count_out);

/* Each value's bin: how many of the ascending thresholds it reaches, or count + 1 for NaN. */
void pp_assign_bins(const float *values, int32_t rows, const float *thresholds, int32_t count,
                    int32_t *bins_out);

#endif
