/* Encoding, last stage: arranging the narrow features into layers, and the layers into panels. */
#include "kernels/kernels.h"
#include "sort.h"

enum { TASK_ROWS = 2048 };

/* Features of like size share a layer, since its height is that of its largest. */
static int64_t form_layers(pp_dataset *data, pp_keyed *order, pp_layer *layers) {
    int64_t narrow = 0, count = 0;
    for (int32_t index = 0; index < data->source.features; index++) {
        pp_feature *feature = &data->features[index];
        if (pp_is_narrow(feature)) {
            uint64_t key = feature->kind * PP_CODES + (uint64_t)(PP_CODES - feature->codes);
            order[narrow++] = (pp_keyed){key, (uint32_t)index};
        }
    }
    pp_sort(order, order + narrow, narrow, NULL);
    for (int64_t i = 0; i < narrow; i++) {
        const pp_feature *feature = &data->features[order[i].item];
        if (!count || layers[count - 1].width == PP_LANES ||
            layers[count - 1].kind != feature->kind)
            layers[count++] = (pp_layer){.kind = feature->kind, .height = (int32_t)feature->codes};
        pp_layer *layer = &layers[count - 1];
        assert(feature->column && feature->codes <= layer->height);
        layer->features[layer->width++] = (int32_t)order[i].item;
    }
    return count;
}

static void add_layer(pp_dataset *data, pp_panel *panel, const pp_layer *formed) {
    pp_layer *layer = &data->layers[data->layer_count];
    *layer = *formed;
    layer->first_slot = data->slots;
    layer->first_route = data->routes;
    data->slots += layer->height * pp_nan_routes(layer->kind);
    data->routes += pp_nan_routes(layer->kind);
    for (int lane = 0; lane < layer->width; lane++)
        data->features[layer->features[lane]].place = data->layer_count * PP_LANES + lane;
    assert(layer->width <= PP_LANES && panel->codes * layer->height <= PP_CODES);
    data->layer_count++;
    panel->layer_count++;
    panel->codes *= layer->height;
    panel->width = PP_MAX(panel->width, layer->width);
}

static void tabulate_digits(const pp_panel *panel, pp_layer *layers, uint8_t *tables) {
    for (int i = 0, step = panel->codes; i < panel->layer_count; i++) {
        layers[i].digits = tables + i * PP_CODES;
        step /= layers[i].height;
        for (int code = 0; code < panel->codes;)
            for (int digit = 0; digit < layers[i].height; digit++, code += step)
                memset(layers[i].digits + code, digit, (size_t)step);
    }
}

static bool fits(const pp_panel *panel, const pp_layer *layer) {
    return panel->codes * layer->height <= PP_CODES;
}

/* Each panel takes the tallest layers left, then the shortest, while a byte holds them. */
static void form_panels(pp_dataset *data, const pp_layer *formed, int64_t count, pp_keyed *order,
                        uint8_t *digit_tables) {
    /* Among equals a part-filled layer comes last, where it can make a narrow panel. */
    for (int64_t i = 0; i < count; i++)
        order[i] =
            (pp_keyed){(uint64_t)(formed[i].height * PP_CODES + formed[i].width), (uint32_t)i};
    pp_sort(order, order + count, count, NULL);
    for (int64_t shortest = 0, tallest = count - 1; shortest <= tallest;) {
        int64_t first = data->layer_count;
        pp_panel *panel = &data->panels[data->panel_count++];
        *panel = (pp_panel){.layers = data->layers + first, .codes = 1};
        while (shortest <= tallest && fits(panel, &formed[order[tallest].item]))
            add_layer(data, panel, &formed[order[tallest--].item]);
        while (shortest <= tallest && fits(panel, &formed[order[shortest].item]))
            add_layer(data, panel, &formed[order[shortest++].item]);
        tabulate_digits(panel, data->layers + first, digit_tables + first * PP_CODES);
    }
}

typedef void row_mover(const pp_dataset *, const pp_panel *, int64_t first_row, int64_t count);

typedef struct {
    const pp_dataset *data;
    row_mover *move;
    int64_t rows, tasks_per_panel;
} packer;

static void move_rows(void *job, int64_t task, int worker) {
    (void)worker;
    const packer *self = job;
    int64_t first = task % self->tasks_per_panel * TASK_ROWS;
    self->move(self->data, &self->data->panels[task / self->tasks_per_panel], first,
               PP_MIN(TASK_ROWS, self->rows - first));
}

static void for_all_panels(const pp_dataset *data, pp_team *team, row_mover *move, int64_t rows) {
    packer job = {data, move, rows, pp_pieces(rows, TASK_ROWS)};
    pp_team_run(team, move_rows, &job, data->panel_count * job.tasks_per_panel,
                2 * (data->layer_count + data->panel_count) * rows, PP_MAX_THREADS);
}

static void clear_padding(const pp_dataset *data, uint64_t *rows) {
    for (int32_t label = 0; label < data->classes; label++) {
        int64_t used = data->class_rows[label], room = pp_round_up(used, PP_WORD);
        memset(rows + used, 0, (size_t)(room - used) * sizeof *rows);
        rows += room;
    }
}

void pp_pack_panels(pp_dataset *data, pp_team *team) {
    pp_arena *arena = &data->arena;
    int64_t features = data->source.features, capacity = pp_row_capacity(data);
    int64_t most_layers = features / PP_LANES + 3; /* each kind may end in a part-filled one */
    pp_keyed *order = PP_NEW(arena, 2 * features, pp_keyed);
    pp_layer *formed = PP_NEW(arena, most_layers, pp_layer);
    uint8_t *digit_tables = PP_NEW(arena, most_layers * PP_CODES, uint8_t);
    data->layers = PP_NEW(arena, most_layers, pp_layer);
    data->panels = PP_NEW(arena, most_layers, pp_panel);
    if (arena->failed) return;
    form_panels(data, formed, form_layers(data, order, formed), order, digit_tables);
    assert(data->layer_count <= most_layers);

    uint64_t *rows = PP_NEW(arena, data->panel_count * capacity, uint64_t);
    if (!rows) return;
    for (int64_t i = 0; i < data->panel_count; i++)
        clear_padding(data, data->panels[i].rows = rows + i * capacity);
    /* Rows are regrouped while packed, when one move serves many features. */
    const pp_kernels *kernels = pp_kernels_of(team->control);
    for_all_panels(data, team, kernels->pack, data->source.rows);
    if (!team->interrupted) for_all_panels(data, team, kernels->unpack, capacity);
}
