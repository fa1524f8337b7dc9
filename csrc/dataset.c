/* Encoding, first stage: grouping the rows by class. */
#include "dataset.h"

#include <stdlib.h>

static void group_rows(pp_dataset *data, const int32_t *labels, const double *weights,
                       pp_team *team) {
    pp_arena *arena = &data->arena;
    int64_t source_rows = data->source.rows;
    data->class_rows = PP_NEW(arena, data->classes, int64_t);
    uint32_t *next_row = PP_NEW(arena, data->classes, uint32_t);
    if (arena->failed) return;
    memset(data->class_rows, 0, (size_t)data->classes * sizeof(int64_t));
    for (int64_t i = 0; i < source_rows; i++) {
        assert(labels[i] >= 0 && labels[i] < data->classes);
        data->class_rows[labels[i]] += !weights || weights[i] > 0;
    }
    for (int32_t label = 0; label < data->classes; label++) {
        next_row[label] = (uint32_t)pp_row_capacity(data);
        data->rows += data->class_rows[label];
        data->word_count += pp_pieces(data->class_rows[label], PP_WORD);
    }

    assert(data->rows > 0 && pp_row_capacity(data) < UINT32_MAX);
    uint32_t dropped = (uint32_t)pp_row_capacity(data);
    data->row_of = PP_NEW(arena, source_rows, uint32_t);
    data->word_labels = PP_NEW(arena, data->word_count, int32_t);
    if (weights) data->weights = PP_NEW(arena, dropped + 1, double);
    if (arena->failed) return;
    for (int64_t label = 0, word = 0; label < data->classes; label++)
        for (int64_t row = 0; row < data->class_rows[label]; row += PP_WORD)
            data->word_labels[word++] = (int32_t)label;
    if (weights) memset(data->weights, 0, dropped * sizeof(double));
    for (int64_t i = 0; i < source_rows && !pp_interrupted_at(team, i); i++) {
        uint32_t row = !weights || weights[i] > 0 ? next_row[labels[i]]++ : dropped;
        data->row_of[i] = row;
        if (weights) data->weights[row] = weights[i];
    }
}

static void index_wide_features(pp_dataset *data, pp_team *team) {
    for (int64_t index = 0; index < data->source.features; index++)
        data->wide_count += data->features[index].ranked != NULL;
    if (data->wide_count == 0) return;
    data->source_rows = PP_NEW(&data->arena, pp_row_capacity(data) + 1, uint32_t);
    for (int64_t i = 0; data->source_rows && i < data->source.rows && !pp_interrupted_at(team, i);
         i++)
        data->source_rows[data->row_of[i]] = (uint32_t)i;
}

pp_status pp_encode(const pp_matrix *X, const uint8_t *categorical, const int32_t *labels,
                    int32_t classes, const double *weights, int64_t max_bins, int64_t max_depth,
                    const pp_control *control, double *spans_out, pp_dataset **dataset_out) {
    pp_dataset *data = calloc(1, sizeof *data);
    if (!data) return PP_NO_MEMORY;
    data->source = *X;
    data->classes = classes;

    pp_team team;
    pp_team_open(&team, control);
    group_rows(data, labels, weights, &team);
    if (pp_status_of(&team, &data->arena) == PP_OK)
        pp_code_features(data, categorical, max_bins, max_depth, &team, spans_out);
    if (pp_status_of(&team, &data->arena) == PP_OK) index_wide_features(data, &team);
    if (pp_status_of(&team, &data->arena) == PP_OK) pp_pack_panels(data, &team);
    pp_status status = pp_status_of(&team, &data->arena);
    pp_team_close(&team);

    if (status == PP_OK) *dataset_out = data;
    else pp_dataset_free(data);
    return status;
}

void pp_find_gaps(const pp_dataset *dataset, uint8_t *gaps_out) {
    for (int64_t index = 0; index < dataset->source.features; index++)
        gaps_out[index] = dataset->features[index].gaps;
}

void pp_dataset_free(pp_dataset *dataset) {
    pp_arena_free(&dataset->arena);
    free(dataset);
}
