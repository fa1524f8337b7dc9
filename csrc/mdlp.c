/* Fayyad and Irani's MDLP discretizer, with the platform's exact cuts.
 *
 * In an interval of rows sorted by value and label, every change of label is a candidate. The first
 * with the least weighted entropy is cut if its gain pays for its description; then both sides are
 * tried. The platform decides in float32, where rounding picks among near-equal candidates. So
 * sums in double find the few that rounding could favour, and only those get the platform's
 * arithmetic, operation for operation.
 *
 * Cuts may peel an interval one streak at a time. Reading all of it for each would be quadratic,
 * so a bound on the gain passes over whole spans. Gains are in bits, summed over the rows. */
#include <float.h>

#include "mdlp_column.h"
#include "team.h"

enum { LEAST_ROWS_TO_CUT = 3, NO_CUT = -1 };
enum { MOST_CLASSES_TO_CUT = 646 }; /* beyond, the test's 3^classes is infinite */

typedef struct {
    int32_t *counts; /* by class */
    int32_t rows;
} tally;

typedef struct {
    pp_column column;
    pp_team *team;
    double *n_log_n; /* filled on demand: few entries are needed when values repeat */

    int32_t start, end;               /* the interval's streaks */
    tally before, whole, left, right; /* before the interval, in it, and on each side of a split */
    double whole_cost;                /* its rows x entropy */
    double doubt;                     /* how much float32 can add to a gain, or take from it */
    double *gains;                    /* of a cut before each streak */
    int32_t best;                     /* the candidate with the least float32 entropy so far */
    float least_entropy;

    int32_t *ends;    /* a stack of the intervals that wait */
    float *entropies; /* for pruning, by cut */
    int32_t *previous, *next, *winners;
} search;

static double n_log_n(search *s, int32_t n) {
    if (n > 1 && s->n_log_n[n] == 0) s->n_log_n[n] = n * log2(n);
    return s->n_log_n[n];
}

static void tally_from_start(const search *s, int32_t end, tally *out) {
    const pp_column *c = &s->column;
    if (end - s->start <= c->block_streaks) {
        memset(out->counts, 0, (size_t)c->classes * sizeof(int32_t));
        pp_add_streaks(c, s->start, end, out->counts);
    } else {
        pp_count_before(c, end, out->counts);
        for (int32_t k = 0; k < c->classes; k++) out->counts[k] -= s->before.counts[k];
    }
    out->rows = c->streaks[end].first_row - s->before.rows;
}

static void open_interval(search *s, int32_t start, int32_t end) {
    s->start = start;
    s->end = end;
    /* A short interval is simply read, and holds no span to bound. */
    if (end - start > s->column.block_streaks) pp_count_before(&s->column, start, s->before.counts);
    s->before.rows = s->column.streaks[start].first_row;
    tally_from_start(s, end, &s->whole);
}

static void split_before(search *s, int32_t streak) {
    tally_from_start(s, streak, &s->left);
    for (int32_t k = 0; k < s->column.classes; k++) {
        s->right.counts[k] = s->whole.counts[k] - s->left.counts[k];
    }
    s->right.rows = s->whole.rows - s->left.rows;
}

static void move_left(search *s, const pp_streak *moved) {
    int32_t rows = pp_streak_rows(moved);
    s->left.counts[moved->label] += rows;
    s->left.rows += rows;
    s->right.counts[moved->label] -= rows;
    s->right.rows -= rows;
}

static float entropy(const search *s, tally side) {
    float sum = 0;
    for (int32_t k = 0; k < s->column.classes; k++) {
        if (side.counts[k] == 0) continue;
        float share = (float)side.counts[k] / (float)side.rows;
        sum -= share * log2f(share);
    }
    return sum;
}

static float classes_present(const search *s, tally side) {
    int32_t present = 0;
    for (int32_t k = 0; k < s->column.classes; k++) present += side.counts[k] > 0;
    return (float)present;
}

static double class_terms(search *s, tally side) {
    double sum = 0;
    for (int32_t k = 0; k < s->column.classes; k++) sum += n_log_n(s, side.counts[k]);
    return sum;
}

/* A split's gain is at most its chi-squared over ln 2. That is convex in the rows and counts on the
 * left, so within a span it is highest at an end, with each class as far off as it ever drifts. */
static double gain_bound(const search *s, pp_span span) {
    const pp_column *c = &s->column;
    int32_t first = pp_first_streak(c, span.first), end = pp_first_streak(c, span.end);
    if (end <= s->start || first >= s->end) return -INFINITY;
    if (first <= s->start || end >= s->end) return INFINITY;
    const pp_drift *drifts = pp_drifts(c, span);
    double bound = 0;
    for (int side = 0; side < 2; side++) {
        int32_t block = side ? span.end : span.first;
        const int32_t *counts = pp_counts_before(c, block);
        double share = (double)(pp_first_row_of(c, block) - s->before.rows) / s->whole.rows;
        double sum = 0;
        for (int32_t k = 0; k < c->classes; k++) {
            if (s->whole.counts[k] == 0) continue;
            double excess = counts[k] - s->before.counts[k] - share * s->whole.counts[k];
            double furthest = PP_MAX(excess + drifts[k].above, -(excess + drifts[k].below));
            sum += furthest * furthest / s->whole.counts[k];
        }
        bound = PP_MAX(bound, sum / (share * (1 - share) * log(2)));
    }
    return bound;
}

/* Sets the gains of the candidates among these streaks, and returns the highest. */
static double estimate_gains(search *s, int32_t first, int32_t end) {
    split_before(s, first);
    double best = -INFINITY, terms = class_terms(s, s->left) + class_terms(s, s->right);
    for (int32_t at = first; at < end; at++) {
        const pp_streak *streak = &s->column.streaks[at];
        double cost = n_log_n(s, s->left.rows) + n_log_n(s, s->right.rows) - terms;
        bool is_candidate = at > s->start && streak[-1].label != streak->label;
        s->gains[at] = is_candidate ? s->whole_cost - cost : -INFINITY;
        best = PP_MAX(best, s->gains[at]);
        int32_t left = s->left.counts[streak->label], right = s->right.counts[streak->label];
        int32_t rows = pp_streak_rows(streak);
        terms += (n_log_n(s, left + rows) - n_log_n(s, left)) +
                 (n_log_n(s, right - rows) - n_log_n(s, right));
        move_left(s, streak);
    }
    return best;
}

/* With less than this, no rounding can make a candidate the best. */
static double gain_needed(const search *s) {
    return s->whole_cost - (double)s->least_entropy * s->whole.rows - s->doubt;
}

static void search_block(search *s, int32_t block) {
    int32_t first = PP_MAX(pp_first_streak(&s->column, block), s->start);
    int32_t end = PP_MIN(pp_first_streak(&s->column, block + 1), s->end);
    double highest = estimate_gains(s, first, end);
    double needed = PP_MAX(gain_needed(s), highest - 2 * s->doubt);
    if (highest < needed || pp_team_interrupted(s->team)) return;
    while (s->gains[first] < needed) first++;
    while (s->gains[end - 1] < needed) end--;
    split_before(s, first);
    float rows = (float)s->whole.rows;
    for (int32_t at = first; at < end; move_left(s, &s->column.streaks[at++])) {
        if (s->gains[at] < needed) continue;
        float weighted = (float)s->left.rows / rows * entropy(s, s->left) +
                         (float)s->right.rows / rows * entropy(s, s->right);
        if (weighted < s->least_entropy || (weighted == s->least_entropy && at < s->best)) {
            s->least_entropy = weighted;
            s->best = at;
        }
    }
}

/* The more promising half goes first, so that its best may rule out the other. */
static void search_span(search *s, pp_span span) {
    if (pp_is_one_block(span)) {
        search_block(s, span.first);
        return;
    }
    double bounds[2] = {gain_bound(s, pp_half(span, 0)), gain_bound(s, pp_half(span, 1))};
    for (int turn = 0, side = bounds[1] > bounds[0]; turn < 2; turn++, side = !side) {
        if (bounds[side] >= gain_needed(s)) search_span(s, pp_half(span, side));
    }
}

/* The Fayyad-Irani test of the tallied split, given the whole interval's entropy and classes. */
static bool is_worth_cutting(const search *s, float whole, float present) {
    float rows = (float)(s->left.rows + s->right.rows);
    float left = entropy(s, s->left), right = entropy(s, s->right);
    float gain = whole - ((float)s->left.rows * left + (float)s->right.rows * right) / rows;
    float saved =
        present * whole - classes_present(s, s->left) * left - classes_present(s, s->right) * right;
    float delta = (float)(log2(pow(3, present) - 2) - saved);
    return gain > 1 / rows * (log2f(rows - 1) + delta);
}

/* The streak before which the platform's best candidate lies, if that passes the test. */
static int32_t accepted_candidate(search *s, int32_t start, int32_t end) {
    const pp_streak *first = &s->column.streaks[start], *last = &s->column.streaks[end - 1];
    if (first == last || first->low == last->high) return NO_CUT;
    open_interval(s, start, end);
    float whole = entropy(s, s->whole), present = classes_present(s, s->whole);
    int32_t rows = s->whole.rows;
    if (rows < LEAST_ROWS_TO_CUT || present > MOST_CLASSES_TO_CUT) return NO_CUT;
    /* Rounding moves a float32 weighted entropy by at most ((classes + 6) whole + 1.45) half
     * epsilons, or twice that once counts are rounded too. The rest covers the sums in double. */
    double epsilon = rows > 1 << FLT_MANT_DIG ? FLT_EPSILON : FLT_EPSILON / 2;
    s->doubt = ((present + 6.5) * whole + 1.5) * epsilon * rows;
    s->whole_cost = n_log_n(s, rows) - class_terms(s, s->whole);
    s->least_entropy = whole;
    s->best = NO_CUT;
    search_span(s, (pp_span){0, s->column.block_count});
    if (s->best == NO_CUT) return NO_CUT;
    split_before(s, s->best);
    return is_worth_cutting(s, whole, present) ? s->best : NO_CUT;
}

/* A candidate among equal values moves to their start, or their end if they open the interval. */
static int32_t between_values(const pp_streak *streaks, int32_t start, int32_t candidate) {
    float value = streaks[candidate].low;
    if (value == streaks[start].low) {
        while (streaks[candidate].low == value) candidate++;
    } else {
        while (streaks[candidate - 1].high == value) candidate--;
    }
    return candidate;
}

/* Works through the intervals from the left. */
static int32_t find_cuts(search *s, float *cuts_out) {
    const pp_streak *streaks = s->column.streaks;
    int32_t count = 0, top = 0;
    s->ends[top] = s->column.streak_count;
    for (int32_t start = 0; start < s->column.streak_count && !s->team->interrupted;) {
        int32_t candidate = accepted_candidate(s, start, s->ends[top]);
        if (candidate != NO_CUT) {
            s->ends[++top] = between_values(streaks, start, candidate);
            continue;
        }
        start = s->ends[top--];
        if (top >= 0) cuts_out[count++] = pp_midpoint(streaks[start - 1].high, streaks[start].low);
    }
    return count;
}

static int32_t streaks_below(const pp_column *c, float value) {
    int32_t low = 0, high = c->streak_count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (c->streaks[middle].low < value) low = middle + 1;
        else high = middle;
    }
    return low;
}

static float entropy_before(search *s, const float *cuts, int32_t cut) {
    int32_t start = s->previous[cut] < 0 ? 0 : streaks_below(&s->column, cuts[s->previous[cut]]);
    open_interval(s, start, streaks_below(&s->column, cuts[cut]));
    return entropy(s, s->whole);
}

/* `winners` is a tournament among the cuts: the highest entropy wins, and then the first cut. */
static void play(search *s, int64_t match) {
    int32_t one = s->winners[2 * match], other = s->winners[2 * match + 1];
    float lead = s->entropies[one] - s->entropies[other];
    s->winners[match] = lead > 0 || (lead == 0 && one < other) ? one : other;
}

static void set_entropy(search *s, int32_t count, int32_t cut, float value) {
    s->entropies[cut] = value;
    for (int64_t match = ((int64_t)count + cut) / 2; match > 0; match /= 2) play(s, match);
}

/* While there are too many, drops the first cut whose left interval has the highest entropy. */
static int32_t prune_cuts(search *s, float *cuts, int32_t count, int32_t max_cuts) {
    const float dropped = -1;
    for (int32_t cut = 0; cut < count; cut++) {
        s->previous[cut] = cut - 1;
        s->next[cut] = cut + 1;
        s->entropies[cut] = entropy_before(s, cuts, cut);
        s->winners[(int64_t)count + cut] = cut;
    }
    for (int32_t match = count - 1; match > 0; match--) play(s, match);
    for (int32_t left = count; left > max_cuts && !pp_team_interrupted(s->team); left--) {
        int32_t worst = s->winners[1], previous = s->previous[worst], next = s->next[worst];
        set_entropy(s, count, worst, dropped);
        if (previous >= 0) s->next[previous] = next;
        if (next == count) continue;
        s->previous[next] = previous;
        set_entropy(s, count, next, entropy_before(s, cuts, next));
    }
    int32_t kept = 0;
    for (int32_t cut = 0; cut < count; cut++) {
        if (s->entropies[cut] != dropped) cuts[kept++] = cuts[cut];
    }
    return kept;
}

static void allocate(search *s, int64_t rows, pp_arena *arena) {
    tally *tallies[] = {&s->before, &s->whole, &s->left, &s->right};
    for (int i = 0; i < 4; i++) tallies[i]->counts = PP_NEW(arena, s->column.classes, int32_t);
    s->n_log_n = PP_NEW(arena, rows + 1, double);
    s->gains = PP_NEW(arena, rows, double);
    s->ends = PP_NEW(arena, rows + 1, int32_t);
    s->entropies = PP_NEW(arena, rows, float);
    s->previous = PP_NEW(arena, rows, int32_t);
    s->next = PP_NEW(arena, rows, int32_t);
    s->winners = PP_NEW(arena, 2 * rows, int32_t);
    if (!arena->failed) memset(s->n_log_n, 0, (size_t)(rows + 1) * sizeof(double));
}

pp_status pp_mdlp_cuts(const int64_t *sorted_keys, int32_t columns, int32_t rows, int32_t max_cuts,
                       const pp_control *control, float *cuts_out, int64_t *bounds_out) {
    pp_arena arena = {.failed = false};
    pp_team team;
    pp_team_open(&team, control);
    search s = {.column = pp_column_new(sorted_keys, columns, rows, &arena), .team = &team};
    allocate(&s, rows, &arena);
    bounds_out[0] = 0;
    for (int32_t at = 0; at < columns && !pp_status_of(&team, &arena); at++, sorted_keys += rows) {
        pp_column_fill(&s.column, sorted_keys, rows);
        float *cuts = cuts_out + bounds_out[at];
        int32_t count = find_cuts(&s, cuts);
        if (count > max_cuts) count = prune_cuts(&s, cuts, count, max_cuts);
        bounds_out[at + 1] = bounds_out[at] + count;
    }
    pp_status status = pp_status_of(&team, &arena);
    pp_team_close(&team);
    pp_arena_free(&arena);
    return status;
}
