#include "tally.h"

void pp_tally_init(pp_tally *tally, const pp_dataset *data, bool counts, pp_team *team,
                   pp_arena *arena) {
    int64_t requests = 2 * (int64_t)data->classes;
    *tally = (pp_tally){
        .data = data,
        .kernels = pp_kernels_of(team->control),
        .team = team,
        .counts = counts,
        .requests = PP_NEW(arena, requests, pp_request),
        .chunks = PP_NEW(arena, 2 * data->word_count / PP_GATHER_WORDS + requests, pp_chunk),
        .rows = PP_NEW(arena, data->rows, uint32_t),
        .weights = PP_NEW(arena, data->rows, double),
    };
    pp_slices_init(tally, arena);
}

/* Chunks have a fixed size, so that sums do not depend on the number of threads. */
static void cut_into_chunks(pp_tally *tally) {
    tally->chunk_count = tally->listed = 0;
    for (int64_t i = 0; i < tally->request_count; i++) {
        pp_request *request = &tally->requests[i];
        request->first = tally->listed;
        request->weight = 0;
        int64_t end = request->first + request->rows.rows;
        for (int64_t word = 0; word < request->rows.word_count; word += PP_GATHER_WORDS) {
            pp_word *words = request->rows.words + word;
            int64_t left = request->rows.word_count - word, count = PP_MIN(left, PP_GATHER_WORDS);
            int64_t rows =
                count == left ? end - tally->listed : tally->kernels->count_rows(words, count);
            tally->chunks[tally->chunk_count++] =
                (pp_chunk){{words, count, rows}, tally->listed, request, 0};
            tally->listed += rows;
        }
    }
    assert(tally->listed <= tally->data->rows);
}

typedef struct {
    pp_tally *tally;
    const double *input;
    double *output;
} chunk_job;

static void gather_chunk(void *job, int64_t task, int worker) {
    (void)worker;
    const chunk_job *self = job;
    pp_tally *tally = self->tally;
    pp_chunk *chunk = &tally->chunks[task];
    chunk->weight = tally->kernels->gather(&chunk->rows, self->input, tally->rows + chunk->first,
                                           tally->weights + chunk->first);
}

void pp_tally_gather(pp_tally *tally, const double *weights) {
    cut_into_chunks(tally);
    chunk_job job = {tally, weights, NULL};
    pp_team_run(tally->team, gather_chunk, &job, tally->chunk_count, 3 * tally->listed,
                PP_MAX_THREADS);
    for (int64_t i = 0; i < tally->chunk_count; i++)
        tally->chunks[i].request->weight += tally->chunks[i].weight;
}

static void count_panel(void *job, int64_t task, int worker) {
    (void)worker;
    const pp_tally *tally = job;
    const pp_dataset *data = tally->data;
    /* A thread keeps to its own rows or to its own part of the histograms, whichever is larger. */
    bool by_panel = tally->request_count * data->slots > tally->listed;
    int64_t inner_count = by_panel ? tally->request_count : data->panel_count;
    int64_t outer = task / inner_count, inner = task % inner_count;
    const pp_request *request = &tally->requests[by_panel ? inner : outer];
    tally->kernels->count_panel(&data->panels[by_panel ? outer : inner],
                                tally->rows + request->first, tally->weights + request->first,
                                request->rows.rows, &request->destination);
}

void pp_tally_count(pp_tally *tally) {
    if (!tally->counts) return;
    if (tally->listed > PP_STRETCH) {
        pp_count_in_slices(tally);
        return;
    }
    const pp_dataset *data = tally->data;
    int64_t work =
        PP_LANES * tally->listed * data->panel_count + 3 * tally->request_count * data->slots;
    pp_team_run(tally->team, count_panel, tally, tally->request_count * data->panel_count, work,
                PP_MAX_THREADS);
}

static void multiply_chunk(void *job, int64_t task, int worker) {
    (void)worker;
    const chunk_job *self = job;
    const pp_tally *tally = self->tally;
    const pp_chunk *chunk = &tally->chunks[task];
    double multiplier = self->input[chunk->request - tally->requests], *weights = self->output;
    const uint32_t *rows = tally->rows + chunk->first;
    const double *gathered = tally->weights + chunk->first;
    for (int64_t i = 0; i < chunk->rows.rows; i++) weights[rows[i]] = gathered[i] * multiplier;
}

void pp_tally_multiply(pp_tally *tally, const double *multipliers, double *weights_out) {
    chunk_job job = {tally, multipliers, weights_out};
    pp_team_run(tally->team, multiply_chunk, &job, tally->chunk_count, 3 * tally->listed,
                PP_MAX_THREADS);
}

double pp_weigh(const pp_rows *rows, const double *weights) {
    double total = 0;
    for (int64_t i = 0; i < rows->word_count; i++) {
        double weight = 0;
        for (pp_word word = rows->words[i]; word.bits; word.bits &= word.bits - 1)
            weight += weights[pp_first_row(word)];
        total += weight;
    }
    return total;
}
