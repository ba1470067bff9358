/* Decides for each CTE, view or repeated subplan whether its readers each get a copy, which their filters and
 * aggregates can then shrink, or all read one result. What inlining gains shows only after the other rewrites, so
 * the whole group of queries is rewritten both ways, and the cheaper outcome wins. */
#include "core/error.h"
#include "planner/cost/cost.h"
#include "planner/rules/rules.h"
#include "planner/rules/sharing_errors.h"

/* Each trial rewrites all the queries once more. The size limit stops chains of CTEs from doubling at each link. */
enum { MAX_TRIALS = 6, MAX_INLINED_NODES = 20000 };

#define TIE 1.05

typedef struct Choice {
    const SolSharedUse *use;
    bool is_kept;
    bool is_forced;
    bool is_volatile;
    bool is_costly;       /* it does more than scan, filter and project */
    long open_recursions; /* reads of a recursion's last round, less recursions */
    size_t size;          /* nodes, were all that it reads inlined */
    SolShared *copy;      /* in the attempt at hand */
} Choice;

static Choice *choice_of(const SolPlanMap *choices, const SolShared *shared) {
    return sol_plan_map_get(choices, (uintptr_t)shared);
}

static void measure(SolArena *arena, const SolPlanMap *choices, const SolPlan *plan, Choice *choice) {
    sol_check_stack();
    choice->size++;
    choice->is_volatile |= sol_exprs_are_volatile(sol_plan_exprs(arena, plan));
    choice->is_costly |= plan->inputs.count && plan->kind != SOL_PLAN_FILTER && plan->kind != SOL_PLAN_PROJECT;
    choice->open_recursions += (plan->kind == SOL_PLAN_RECURSION_READ) - (plan->kind == SOL_PLAN_RECURSION);
    if (plan->kind == SOL_PLAN_SHARED_READ) {
        const Choice *read = choice_of(choices, plan->read.shared);
        choice->is_volatile |= read->is_volatile;
        choice->open_recursions += read->open_recursions;
        if (!read->is_forced || !read->is_kept) {
            choice->size += read->size;
            choice->is_costly |= read->is_costly;
        }
    }
    SOL_EACH (input, plan->inputs)
        measure(arena, choices, *input, choice);
}

static void choose_first(SolRewriter *rewriter, Choice *choice) {
    const char *name = choice->use->shared->name;
    size_t readers = choice->use->readers.count;
    choice->is_forced = true;
    if (readers == 1 || choice->open_recursions > 0) {
        choice->is_kept = false;
    } else if (choice->is_volatile || choice->size * readers > MAX_INLINED_NODES) {
        choice->is_kept = true;
        sol_rule_fired(rewriter, "%s is computed once for %zu readers, as it is %s", name, readers,
                       choice->is_volatile ? "not deterministic" : "too large to repeat");
    } else if (sol_rewrite_enabled(&rewriter->context->settings, SOL_REWRITE_SHARE_SUBPLANS)) {
        choice->is_kept = choice->is_costly;
        choice->is_forced = false;
    }
}

static SolPlan *instantiate(SolContext *context, const SolPlanMap *choices, const SolPlan *original);

static SolPlan *resolve_reads(SolContext *context, const SolPlanMap *choices, SolPlan *plan) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        sol_replace_plan(input, resolve_reads(context, choices, *input));
    if (plan->kind != SOL_PLAN_SHARED_READ)
        return plan;
    const SolShared *shared = plan->read.shared;
    Choice *choice = choice_of(choices, shared);
    if (choice->is_kept) {
        if (!choice->copy) {
            choice->copy = SOL_NEW(context->arena, SolShared);
            *choice->copy = (SolShared){shared->name, instantiate(context, choices, shared->plan)};
        }
        plan->read.shared = choice->copy;
        plan->note = choice->is_forced ? NULL : sol_rewrite_name(SOL_REWRITE_SHARE_SUBPLANS);
        return plan;
    }
    SolPlan *copy = instantiate(context, choices, shared->plan);
    SolExprList columns = {0};
    SOL_EACH (position, plan->read.positions)
        SOL_PUSH(context->arena, &columns, sol_expr_column(context, copy->output.items[*position]));
    return sol_plan_project(context, copy, columns, plan->output);
}

static SolPlan *instantiate(SolContext *context, const SolPlanMap *choices, const SolPlan *original) {
    return resolve_reads(context, choices, sol_plan_clone(context, original));
}

typedef struct Decision {
    const SolRewriter *original;
    void (*rewrite)(SolRewriter *rewriter);
    SolSharedUseList uses;
    SolPlanMap choices;
} Decision;

/* Rewrites a copy of the queries with the choices as they stand. */
static SolRewriter attempt(const Decision *decision) {
    SolRewriter rewriter = *decision->original;
    rewriter.notes.capacity = rewriter.notes.count; /* so that its notes grow apart from those of other attempts */
    rewriter.queries = (SolPlanList){0};
    SOL_EACH (use, decision->uses)
        choice_of(&decision->choices, (*use)->shared)->copy = NULL;
    SOL_EACH (query, decision->original->queries)
        SOL_PUSH(rewriter.arena, &rewriter.queries, instantiate(rewriter.context, &decision->choices, *query));
    decision->rewrite(&rewriter);
    return rewriter;
}

/* Whether the last attempt, which gave `outcome`, shares the subplan freely though that may add an error. */
static bool is_unsafe(const Choice *choice, const SolRewriter *outcome) {
    return !choice->is_forced && choice->copy && sol_sharing_may_raise(outcome, choice->copy);
}

static bool has_unsafe_choice(const Decision *decision, const SolRewriter *outcome) {
    SOL_EACH (use, decision->uses) {
        if (is_unsafe(choice_of(&decision->choices, (*use)->shared), outcome))
            return true;
    }
    return false;
}

static void refuse_as_unsafe(SolRewriter *report, const Choice *choice) {
    report->rule = SOL_REWRITE_SHARE_SUBPLANS;
    sol_rule_refused(report, "%s could raise an error on a row that a reader skips", choice->use->shared->name);
}

/* Attempts the first choices, and inlines for good those that turn out unsafe. */
static SolRewriter attempt_safely(const Decision *decision, SolRewriter *report) {
    SolRewriter outcome = attempt(decision);
    while (has_unsafe_choice(decision, &outcome)) {
        SOL_EACH (use, decision->uses) {
            Choice *choice = choice_of(&decision->choices, (*use)->shared);
            if (is_unsafe(choice, &outcome)) {
                choice->is_kept = false;
                choice->is_forced = true;
                refuse_as_unsafe(report, choice);
            }
        }
        outcome = attempt(decision);
    }
    return outcome;
}

/* What kept the inlined readers from fusing is the reason why sharing won, so those notes outlive their attempt. */
static void explain_choice(SolRewriter *report, const Choice *choice, const SolRewriter *loser, double ratio) {
    const char *name = choice->use->shared->name;
    size_t readers = choice->use->readers.count;
    report->rule = SOL_REWRITE_SHARE_SUBPLANS;
    const char *outcome = ratio < TIE ? "save nothing" : sol_sprintf(report->arena, "cost %.1fx as much", ratio);
    if (!choice->is_kept) {
        sol_rule_refused(report, "%s is inlined in its %zu readers: computing it once would %s", name, readers,
                         outcome);
        return;
    }
    sol_rule_fired(report, "%s is computed once for %zu readers: inlining it would %s", name, readers, outcome);
    report->rule = SOL_REWRITE_FUSE_AGGREGATES;
    SOL_EACH (note, loser->notes) {
        if (note->rule == SOL_REWRITE_FUSE_AGGREGATES && note->is_refusal)
            sol_rule_refused(report, "%s", note->text);
    }
}

/* Tries the other way for each free choice in turn, readers before what they read. */
static SolRewriter choose_by_cost(Decision *decision, SolRewriter *report) {
    SolRewriter best = attempt_safely(decision, report);
    size_t trials = 0;
    for (size_t i = decision->uses.count; i-- > 0 && trials < MAX_TRIALS;) {
        Choice *choice = choice_of(&decision->choices, decision->uses.items[i]->shared);
        if (choice->is_forced)
            continue;
        trials++;
        double best_cost = sol_queries_cost(best.estimator, best.queries);
        choice->is_kept = !choice->is_kept;
        SolRewriter other = attempt(decision);
        if (has_unsafe_choice(decision, &other)) {
            choice->is_kept = !choice->is_kept;
            if (!choice->is_kept)
                refuse_as_unsafe(report, choice);
            continue;
        }
        double other_cost = sol_queries_cost(other.estimator, other.queries);
        if (other_cost < best_cost) {
            SOL_SWAP(best, other);
            SOL_SWAP(best_cost, other_cost);
        } else {
            choice->is_kept = !choice->is_kept;
        }
        explain_choice(report, choice, &other, other_cost / best_cost);
    }
    return best;
}

void sol_share_subplans(SolRewriter *rewriter, void (*rewrite)(SolRewriter *rewriter)) {
    Decision decision = {
        rewriter, rewrite, sol_shared_uses(rewriter->arena, rewriter->queries), {.arena = rewriter->arena}};
    if (!decision.uses.count) {
        rewrite(rewriter);
        return;
    }
    SolRewriter report = {.context = rewriter->context, .arena = rewriter->arena, .rule = SOL_REWRITE_SHARE_SUBPLANS};
    SOL_EACH (use, decision.uses) {
        Choice *choice = sol_plan_map_ensure(&decision.choices, (uintptr_t)(*use)->shared, sizeof *choice);
        choice->use = *use;
        measure(rewriter->arena, &decision.choices, (*use)->shared->plan, choice);

        choose_first(&report, choice);
    }
    *rewriter = choose_by_cost(&decision, &report);
    SOL_EACH (note, rewriter->notes)
        SOL_PUSH(rewriter->arena, &report.notes, *note);
    rewriter->notes = report.notes;
}
