#include "tally.h"

enum { SLICE_ROWS = PP_STRETCH / 2, TASK_CELLS = 512 };

static int64_t cells_of(const pp_dataset *data) { return data->slots * PP_LANES; }

static int64_t slices_in(const pp_request *request) {
    return PP_MAX(pp_pieces(request->rows.rows, SLICE_ROWS), 1);
}

void pp_slices_init(pp_tally *tally, pp_arena *arena) {
    const pp_dataset *data = tally->data;
    if (data->rows <= PP_STRETCH || !tally->counts) return;
    int64_t whole = data->rows / SLICE_ROWS; /* a request that is cut has one, and a remainder */
    tally->slices = (pp_slices){
        .items = PP_NEW(arena, whole + 2 * (int64_t)data->classes, pp_slice),
        .histograms = PP_NEW(arena, 2 * whole * cells_of(data), double),
    };
}

static void count_slice(void *job, int64_t task, int worker) {
    (void)worker;
    const pp_tally *tally = job;
    const pp_slice *own = &tally->slices.items[task / tally->data->panel_count];
    tally->kernels->count_panel(&tally->data->panels[task % tally->data->panel_count],
                                tally->rows + own->first, tally->weights + own->first, own->count,
                                &own->destination);
}

static void add_slices(void *job, int64_t task, int worker) {
    (void)worker;
    const pp_tally *tally = job;
    int64_t cells = cells_of(tally->data), first = task * TASK_CELLS;
    int64_t count = PP_MIN(TASK_CELLS, cells - first);
    const double *part = tally->slices.histograms + first;
    for (int64_t i = 0; i < tally->request_count; i++) {
        int64_t slices = slices_in(&tally->requests[i]);
        if (slices == 1) continue;
        double sums[TASK_CELLS] = {0};
        for (; slices > 0; slices--, part += cells)
            for (int64_t cell = 0; cell < count; cell++) sums[cell] += part[cell];
        pp_destination to = tally->requests[i].destination;
        if (to.counted) memcpy(to.counted + first, sums, (size_t)count * sizeof *sums);
        for (int64_t cell = 0; to.updated && cell < count; cell++)
            to.updated[first + cell] = to.base[first + cell] + to.factor * sums[cell];
    }
}

void pp_count_in_slices(pp_tally *tally) {
    const pp_dataset *data = tally->data;
    int64_t count = 0, cells = 0;
    for (const pp_request *request = tally->requests;
         request < tally->requests + tally->request_count; request++) {
        int64_t slices = slices_in(request), rows = request->rows.rows;
        for (int64_t i = 0; i < slices; i++) {
            int64_t start = rows * i / slices, end = rows * (i + 1) / slices;
            pp_slice *own = &tally->slices.items[count++];
            *own = (pp_slice){request->first + start, end - start, request->destination};
            if (slices == 1) continue;
            own->destination = (pp_destination){.counted = tally->slices.histograms + cells};
            cells += cells_of(data);
        }
    }
    pp_team_run(tally->team, count_slice, tally, count * data->panel_count,
                PP_LANES * tally->listed * data->panel_count + 3 * count * data->slots,
                PP_MAX_THREADS);
    if (cells == 0 || tally->team->interrupted) return;
    pp_team_run(tally->team, add_slices, tally, pp_pieces(cells_of(data), TASK_CELLS), cells,
                PP_MAX_THREADS);
}
