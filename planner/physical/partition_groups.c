/* Sorts a region's files into groups: partitions that cannot give rows are dropped, small ones are joined, and
 * skewed ones are split. */
#include "planner/physical/partition_groups.h"

#include "io/tables/transform.h"
#include "kernels/expr/eval.h"

enum {
    BATCHES_PER_GROUP = 16, /* fewer would not repay setting the operators up */
    SKEW_RATIO = 4,         /* a split repeats the partner, so the split side must be this much larger */
};

typedef struct Partition {
    SolPartitionGroup group;
    double *leaf_rows;
} Partition;

typedef struct Grouper {
    SolContext *context;
    SolPartitionGroups *result;
    SolTraceLeaf *leaves;
    size_t leaf_count;
    SOL_LIST(Partition) partitions;
    double total_rows;
} Grouper;

/* Computes one of a scan's keys from a file's partition values. */
typedef struct KeyReader {
    const SolExpr *key;
    size_t field;
    SolEvaluator *evaluator;
} KeyReader;

static SolValue read_key(const KeyReader *reader, SolArena *scratch, const SolDataFile *file,
                         SolPartitionField transform) {
    long index = sol_spec_find_key(file->spec, reader->field, reader->key, &transform);
    SolPartitionField part = file->spec->items[index];
    SolValue value = file->partition_values[index];
    if (part.transform == SOL_TRANSFORM_IDENTITY) {
        sol_evaluate_row(reader->evaluator, scratch, &file->partition_values[index], &value);
        part.type = reader->key->type;
    } else if (part.transform == SOL_TRANSFORM_TRUNCATE && sol_type_is_integer(part.type) && !value.is_null) {
        value = (SolValue){.i64 = (int64_t)sol_value_to_integer(part.type, &value)};
        part.type = reader->key->type;
        if (value.i64 % part.parameter)
            sol_raise("ARITHMETIC_OVERFLOW", "The truncated value of '%s' has wrapped around.", file->path);
    }
    return sol_transform_coarsen(&part, &transform, &value);
}

static SolPartitionGroup new_group(const Grouper *grouper) {
    return (SolPartitionGroup){.files = SOL_NEW_ARRAY(grouper->context->arena, SolIndexList, grouper->leaf_count)};
}

static void add_partition(Grouper *grouper) {
    SolArena *arena = grouper->context->arena;
    SOL_PUSH(arena, &grouper->partitions,
             (Partition){new_group(grouper), SOL_NEW_ARRAY(arena, double, grouper->leaf_count)});
}

static double file_rows(const Grouper *grouper, size_t leaf, size_t file) {
    return (double)sol_file_table_rows(sol_as_file_table(grouper->leaves[leaf].plan->scan.table), grouper->context,
                                       file);
}

static void sort_files(Grouper *grouper, size_t index, SolArena *scratch) {
    SolContext *context = grouper->context;
    const SolTraceLeaf *leaf = &grouper->leaves[index];
    const SolFileTable *table = sol_as_file_table(leaf->plan->scan.table);
    KeyReader *readers = SOL_NEW_ARRAY(scratch, KeyReader, leaf->keys.count);
    for (size_t i = 0; i < leaf->keys.count; i++) {
        const SolExpr *key = leaf->keys.items[i];
        SolColumnList columns = {0};
        sol_expr_collect_columns(scratch, key, &columns);
        readers[i] = (KeyReader){key, (size_t)sol_scan_key_field(scratch, leaf->plan, key),
                                 sol_evaluator_create(context, scratch, SOL_EXPRS(context, key), columns)};
    }
    SolValue *values = SOL_NEW_ARRAY(scratch, SolValue, leaf->keys.count);
    SOL_EACH (file, *leaf->files) {
        sol_check_interrupt(context);
        for (size_t i = 0; i < leaf->keys.count; i++)
            values[i] =
                read_key(&readers[i], scratch, &table->files.items[*file], grouper->result->region.transforms.items[i]);
        uint32_t found = sol_tuple_map_add(grouper->result->partitions, values);
        if (found == grouper->partitions.count)
            add_partition(grouper);
        SOL_PUSH(context->arena, &grouper->partitions.items[found].group.files[index], *file);
    }
}

static bool may_give_rows(const Grouper *grouper, const SolPlan *plan, const SolPartitionGroup *group) {
    for (size_t i = 0; i < grouper->leaf_count; i++)
        if (grouper->leaves[i].plan == plan)
            return !grouper->leaves[i].files || group->files[i].count;
    bool left = may_give_rows(grouper, sol_plan_input(plan), group);
    if (plan->kind != SOL_PLAN_JOIN)
        return left;
    bool right = may_give_rows(grouper, sol_join_right(plan), group);
    return (left && (right || !sol_join_drops_unmatched(plan->join.kind, 0))) ||
           (right && !sol_join_drops_unmatched(plan->join.kind, 1));
}

static void count_rows(Grouper *grouper, Partition *partition) {
    for (size_t leaf = 0; leaf < grouper->leaf_count; leaf++) {
        SOL_EACH (file, partition->group.files[leaf])
            partition->leaf_rows[leaf] += file_rows(grouper, leaf, *file);
        partition->group.rows += partition->leaf_rows[leaf];
    }
    grouper->total_rows += partition->group.rows;
}

/* All threads share a large partition anyway. Splitting is for a side that would be held in memory beside a much
 * smaller partner. Returns the leaf to split, or -1. */
static long leaf_to_split(const Grouper *grouper, const Partition *partition) {
    SolSwitch wanted = grouper->context->settings.partially_clustered;
    size_t largest = 0;
    for (size_t i = 0; i < grouper->leaf_count; i++) {
        if (!grouper->leaves[i].files)
            return -1;
        if (partition->leaf_rows[i] > partition->leaf_rows[largest])
            largest = i;
    }
    double rows = partition->leaf_rows[largest];
    bool is_skewed =
        partition->group.rows * (double)sol_tuple_map_count(grouper->result->partitions) > grouper->total_rows;
    bool pays = grouper->leaves[largest].is_built && rows > SKEW_RATIO * (partition->group.rows - rows);
    bool is_possible = grouper->leaves[largest].can_split && partition->group.files[largest].count > 1;
    return is_skewed && is_possible && (wanted == SOL_UNSET ? pays : wanted == SOL_ON) ? (long)largest : -1;
}

/* Each piece has at least as many rows as the partner that it repeats, unless Spark's setting asks for every file. */
static void add_pieces(Grouper *grouper, const Partition *partition, size_t leaf) {
    SolArena *arena = grouper->context->arena;
    double partner_rows = partition->group.rows - partition->leaf_rows[leaf];
    double enough = grouper->context->settings.partially_clustered == SOL_ON ? 0 : 2 * partner_rows;
    SolPartitionGroup *piece = NULL;
    SOL_EACH (file, partition->group.files[leaf]) {
        if (!piece || piece->rows >= enough) {
            SolIndexList *files = sol_arena_copy(arena, partition->group.files, grouper->leaf_count * sizeof *files);
            files[leaf] = (SolIndexList){0};
            SOL_PUSH(arena, &grouper->result->groups, (SolPartitionGroup){files, partner_rows});
            piece = &grouper->result->groups.items[grouper->result->groups.count - 1];
        }
        SOL_PUSH(arena, &piece->files[leaf], *file);
        piece->rows += file_rows(grouper, leaf, *file);
    }
    grouper->result->split++;
}

/* `open` is the group that still takes small partitions, or SOL_NO_TUPLE. Returns the partition's group. */
static uint32_t add_whole(Grouper *grouper, const Partition *partition, uint32_t *open) {
    SolArena *arena = grouper->context->arena;
    SolPartitionGroups *result = grouper->result;
    if (*open == SOL_NO_TUPLE) {
        *open = (uint32_t)result->groups.count;
        SOL_PUSH(arena, &result->groups, new_group(grouper));
    }
    uint32_t index = *open;
    SolPartitionGroup *group = &result->groups.items[index];
    for (size_t leaf = 0; leaf < grouper->leaf_count; leaf++)
        SOL_EACH (file, partition->group.files[leaf])
            SOL_PUSH(arena, &group->files[leaf], *file);
    group->rows += partition->group.rows;
    if (group->rows >= (double)(BATCHES_PER_GROUP * grouper->context->settings.batch_rows))
        *open = SOL_NO_TUPLE;
    return index;
}

static bool is_one_sided(const Grouper *grouper, const Partition *partition) {
    for (size_t i = 0; i < grouper->leaf_count; i++)
        if (grouper->leaves[i].files && !partition->group.files[i].count)
            return true;
    return false;
}

static void form_groups(Grouper *grouper, const SolPlan *root) {
    SolPartitionGroups *result = grouper->result;
    size_t known = grouper->partitions.count;
    add_partition(grouper);
    result->partition_groups = SOL_BUFFER(grouper->context->arena, uint32_t, known + 1);
    for (size_t i = 0; i <= known; i++) {
        Partition *partition = &grouper->partitions.items[i];
        bool is_needed = may_give_rows(grouper, root, &partition->group);
        if (is_needed)
            count_rows(grouper, partition);
        result->partition_groups[i] = is_needed ? 0 : SOL_NO_TUPLE;
        result->skipped += i < known && !is_needed;
        result->one_sided += i < known && is_one_sided(grouper, partition);
    }
    uint32_t open = SOL_NO_TUPLE;
    for (size_t i = 0; i <= known; i++) {
        if (result->partition_groups[i] == SOL_NO_TUPLE)
            continue;
        long leaf = leaf_to_split(grouper, &grouper->partitions.items[i]);
        if (leaf >= 0)
            add_pieces(grouper, &grouper->partitions.items[i], (size_t)leaf);
        else
            result->partition_groups[i] = add_whole(grouper, &grouper->partitions.items[i], &open);
    }
}

SolPartitionGroups *sol_partition_groups_create(SolContext *context, const SolPlan *root, SolRegion region) {
    SolPartitionGroups *result = SOL_NEW(context->arena, SolPartitionGroups);
    result->region = region;
    SolTypeList types = {0};
    for (size_t i = 0; i < region.transforms.count; i++) {
        SolPartitionField *transform = &region.transforms.items[i];
        if (transform->transform == SOL_TRANSFORM_IDENTITY || transform->transform == SOL_TRANSFORM_TRUNCATE)
            transform->type = region.leaves.items->keys.items[i]->type;
        SOL_PUSH(context->arena, &types, transform->type);
    }
    result->partitions = sol_tuple_map_create(context->arena, types);
    Grouper grouper = {
        .context = context, .result = result, .leaves = region.leaves.items, .leaf_count = region.leaves.count};
    for (size_t i = 0; i < grouper.leaf_count; i++)
        if (grouper.leaves[i].files)
            sort_files(&grouper, i, context->arena);
    form_groups(&grouper, root);
    return result;
}
