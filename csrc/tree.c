#include "tree.h"

#include <stdlib.h>

static pp_node *node_of(const pp_grower *grower, const pp_group *group) {
    return (pp_node *)grower->nodes.items + group->node;
}

static void *extend(pp_grower *grower, pp_list *list, int64_t count, size_t size) {
    void *items = pp_list_extend(list, count, size);
    if (!items) grower->divider.arena->failed = true;
    return items;
}

/* Shares within PP_TIE of the largest become their mean. Returns the first of them. */
static int32_t level_ties(pp_share *shares, int32_t count, double largest) {
    int32_t first = 0, tied = 0;
    double sum = 0;
    for (int32_t i = count - 1; i >= 0; i--)
        if (shares[i].share >= largest - PP_TIE) first = i, tied++, sum += shares[i].share;
    for (int32_t i = first; i < count; i++)
        if (shares[i].share >= largest - PP_TIE) shares[i].share = sum / tied;
    return first;
}

static void write_leaf(pp_grower *grower, pp_group *group) {
    int64_t first = grower->shares.count - grower->first_share;
    pp_share *shares = extend(grower, &grower->shares, group->class_count, sizeof *shares);
    if (!shares) return;
    if (group->open)
        pp_weigh_classes(group, grower->search.weighting); /* some were counted since */
    double weight = group->weight, largest = group->heaviest / weight;
    int32_t winner = 0, tied = 0;
    for (int32_t i = 0; i < group->class_count; i++) {
        const pp_class_part *part = &group->parts[i];
        double share = pp_scaled_weight(part, grower->search.weighting) / weight;
        shares[i] = (pp_share){share, part->label};
        int32_t leads = share >= largest - PP_TIE;
        winner += i * leads, tied += leads;
    }
    if (tied > 1) winner = level_ties(shares, group->class_count, largest);

    *node_of(grower, group) = (pp_node){
        .value = 1,
        .weight = weight / grower->root_weight,
        .rows = (double)group->rows.rows / grower->root_rows,
        .test = PP_LEAF,
        .feature = -1,
        .first = (int32_t)first,
        .shares = group->class_count,
        .label = group->parts[winner].label,
        .depth = group->depth,
    };
    grower->visitor.visit(grower->visitor.context, group, &group->parts[winner],
                          node_of(grower, group));
}

/* At least `low` and below `high`, even for neighbouring or infinite numbers. */
static double midpoint(double low, double high) {
    double middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

static void write_test(pp_grower *grower, const pp_group *group, const pp_split *split,
                       const pp_group *left, const pp_group *right) {
    const pp_feature *feature = &grower->search.data->features[split->feature];
    pp_node node = {
        .value = pp_value_in(grower->search.data, split->feature, split->code, true),
        .weight = group->weight / grower->root_weight,
        .rows = (double)group->rows.rows / grower->root_rows,
        .gain = split->gain > PP_TIE ? split->gain : 0,
        .test = PP_EQUALS,
        .feature = split->feature,
        .first = (int32_t)(left->node - grower->first_node),
        .label = -1,
        .depth = group->depth,
    };
    if (feature->kind != PP_CATEGORY) {
        bool left_is_heavier = left->weight >= right->weight - PP_TIE * group->weight;
        bool missing_left = split->saw_missing ? split->missing_left : left_is_heavier;
        node.test = missing_left ? PP_AT_MOST_OR_MISSING : PP_AT_MOST;
        node.value = split->next_code < 0
                         ? (double)INFINITY
                         : midpoint(node.value, pp_value_in(grower->search.data, split->feature,
                                                            split->next_code, false));
    }
    *node_of(grower, group) = node;
}

static bool failed(const pp_grower *grower) {
    return pp_status_of(grower->search.tally->team, grower->divider.arena) != PP_OK;
}

/* Only the smaller child is a recursive call, so the stack, and the number of groups and
 * histograms alive, grow with the logarithm of the rows however deep the tree is. */
static void grow(pp_grower *grower, pp_group *group) {
    pp_split split;
    while (group->open && pp_find_split(&grower->search, group, &split)) {
        pp_group *children[2];
        pp_divide(&grower->divider, group, &split, children);
        extend(grower, &grower->nodes, 2, sizeof(pp_node));
        if (grower->nodes.count % 64 < 2) pp_team_interrupted(grower->search.tally->team);
        if (failed(grower)) return;
        pp_group *left = children[0], *right = children[1];
        left->node = grower->nodes.count - 2;
        assert((left->node - grower->first_node) % 2 == 1);
        right->node = grower->nodes.count - 1;
        write_test(grower, group, &split, left, right);
        pp_release(&grower->divider, group);

        int larger = right->rows.rows > left->rows.rows;
        grow(grower, children[!larger]);
        if (failed(grower)) return;
        group = children[larger];
    }
    write_leaf(grower, group);
    pp_release(&grower->divider, group);
}

void pp_grow_tree(pp_grower *grower, pp_group *root, pp_leaf_visitor visitor) {
    pp_settle_root(&grower->divider, root);
    grower->visitor = visitor;
    root->node = grower->first_node = grower->nodes.count;
    grower->first_share = grower->shares.count;
    grower->root_weight = root->weight;
    grower->root_rows = (double)root->rows.rows;
    grower->search.least_leaf_weight =
        grower->search.settings->min_weight_fraction_leaf * root->weight;
    if (extend(grower, &grower->nodes, 1, sizeof(pp_node))) grow(grower, root);
}

void pp_grower_init(pp_grower *grower, pp_tally *tally, const pp_group *root,
                    const pp_weighting *weighting, const pp_settings *settings, pp_arena *arena) {
    pp_search_init(&grower->search, tally, root, weighting, settings, arena);
    pp_divider_init(&grower->divider, &grower->search, arena);
}

void pp_grower_free(pp_grower *grower) {
    free(grower->nodes.items);
    free(grower->shares.items);
}
