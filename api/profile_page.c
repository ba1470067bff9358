/* A profile as one HTML page, with no script and nothing to fetch. Plans are nested lists that CSS draws as trees. */
#include "api/escape.h"
#include "api/profile.h"
#include "api/units.h"

#include <inttypes.h>

/* Every rule is scoped, so that the page can also stand inside a notebook. */
static const char page_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>Soliton profile</title>\n<style>\n"
    ".soliton {font: 14px/1.4 system-ui, sans-serif; color: #1c2430; background: #fff; padding: 8px 16px}\n"
    ".soliton h2 {font-size: 18px; margin: 24px 0 8px} .soliton h3 {font-size: 14px; margin: 16px 0 8px}\n"
    ".soliton pre {background: #f3f5f8; padding: 10px; border-radius: 6px; white-space: pre-wrap; max-height: 16em;"
    " overflow: auto; margin: 0 0 8px}\n"
    ".soliton .error {background: #fde8e8}\n"
    ".soliton .facts {display: flex; flex-wrap: wrap; gap: 2px 20px; color: #4a5565}\n"
    ".soliton .facts b {color: #1c2430}\n"
    ".soliton .graph {overflow-x: auto; padding-bottom: 8px}\n"
    ".soliton ul {display: flex; width: max-content; list-style: none; margin: 0 auto; padding: 0}\n"
    ".soliton li {position: relative; padding: 12px 6px 0; margin: 0}\n"
    ".soliton li li::before, .soliton li li::after {content: ''; position: absolute; top: 0; width: 50%; height: 12px;"
    " border-top: 1px solid #8792a2; box-sizing: border-box}\n"
    ".soliton li li::before {left: 0} .soliton li li::after {left: 50%; border-left: 1px solid #8792a2}\n"
    ".soliton li li:first-child::before, .soliton li li:last-child::after {border-top: none}\n"
    ".soliton li > ul {position: relative; padding-top: 10px}\n"
    ".soliton li > ul::before {content: ''; position: absolute; top: 0; left: 50%; height: 10px;"
    " border-left: 1px solid #8792a2}\n"
    ".soliton .node {width: 240px; margin: 0 auto; padding: 6px 10px; border: 1px solid #8792a2; border-radius: 6px;"
    " font-size: 12px; overflow-wrap: anywhere}\n"
    ".soliton .node:target {outline: 3px solid #2f6fde} .soliton .again {border-style: dashed; text-align: center}\n"
    ".soliton .name {display: flex; justify-content: space-between; font-size: 14px; font-weight: 600}\n"
    ".soliton .detail {font-family: ui-monospace, monospace; max-height: 7em; overflow: auto; margin: 2px 0}\n"
    ".soliton .node .facts {gap: 0 10px; color: #323b48}\n"
    "</style></head><body><div class=\"soliton\">\n"
    "<p>Rows flow upward. The darker an operator, the more of the task time it took.</p>\n";

typedef struct Drawing {
    SolText *text;
    const SolRecord *record;
    uint64_t task_nanos;
    bool *drawn;
} Drawing;

static void add_fact(SolText *text, const char *label, void (*spell)(SolText *, uint64_t), uint64_t value) {
    sol_text_puts(text, "<span>");
    for (; *label; label++)
        sol_text_putc(text, *label == '_' ? ' ' : *label);
    sol_text_puts(text, " <b>");
    spell(text, value);
    sol_text_puts(text, "</b></span>");
}

static void add_amounts(SolText *text, uint64_t rows, uint64_t peak_bytes, const uint64_t *totals) {
    add_fact(text, "rows", sol_text_count, rows);
    if (peak_bytes)
        add_fact(text, "peak memory", sol_text_bytes, peak_bytes);
    for (size_t i = 0; i < SOL_TOTAL_COUNT; i++)
        if (totals[i])
            add_fact(text, sol_total_names[i], i >= SOL_READ_BYTES ? sol_text_bytes : sol_text_count, totals[i]);
}

static void add_element(SolText *text, const char *start, const char *content, const char *end) {
    sol_text_puts(text, start);
    sol_text_html(text, content);
    sol_text_puts(text, end);
}

static void draw_box(const Drawing *drawing, size_t id) {
    SolText *text = drawing->text;
    const SolOperatorRecord *node = &drawing->record->operators.items[id];
    int percent = (int)(100 * (double)node->task_nanos / (double)SOL_MAX(drawing->task_nanos, 1) + 0.5);
    sol_text_printf(text, "<div class=\"node\" id=\"s%" PRIu64 "-%zu\" style=\"background: hsl(22, 95%%, %d%%)\">",
                    drawing->record->id, id, 100 - percent * 2 / 5);
    add_element(text, "<div class=\"name\"><span>", node->title, "</span><span>");
    sol_text_duration(text, node->task_nanos);
    sol_text_printf(text, " &middot; %d%%</span></div>", percent);
    add_element(text, "<div class=\"detail\">", node->detail, "</div><div class=\"facts\">");
    add_amounts(text, node->rows, node->peak_bytes, node->totals);
    if (node->path)
        add_element(text, "<span>path <b>", node->path, "</b></span>");
    sol_text_puts(text, "</div></div>\n");
}

static void draw_tree(const Drawing *drawing, size_t id) {
    sol_check_stack();
    SolText *text = drawing->text;
    const SolOperatorRecord *node = &drawing->record->operators.items[id];
    sol_text_puts(text, "<li>");
    if (drawing->drawn[id]) {
        sol_text_printf(text, "<div class=\"node again\"><a href=\"#s%" PRIu64 "-%zu\">", drawing->record->id, id);
        add_element(text, "shared ", node->title, ", computed once</a></div></li>\n");
        return;
    }
    drawing->drawn[id] = true;
    draw_box(drawing, id);
    sol_text_puts(text, node->inputs.count ? "<ul>" : "");
    SOL_EACH (input, node->inputs)
        draw_tree(drawing, *input);
    sol_text_puts(text, node->inputs.count ? "</ul></li>" : "</li>");
}

/* Side by side. */
static void draw_trees(const Drawing *drawing, const size_t *roots, size_t count) {
    sol_text_puts(drawing->text, "<div class=\"graph\"><ul>");
    for (size_t i = 0; i < count; i++)
        draw_tree(drawing, roots[i]);
    sol_text_puts(drawing->text, "</ul></div>\n");
}

static void draw_plans(SolText *text, const SolRecord *record) {
    Drawing drawing = {text, record, 0, SOL_NEW_ARRAY(text->arena, bool, record->operators.count)};
    SOL_EACH (node, record->operators)
        drawing.task_nanos += node->task_nanos;
    size_t count = record->roots.count;
    if (count > 0)
        draw_trees(&drawing, &record->roots.items[count - 1], 1);
    if (count > 1) {
        sol_text_puts(text, "<h3>Run while planning</h3>\n");
        draw_trees(&drawing, record->roots.items, count - 1);
    }
}

static void add_statement(SolText *text, const SolRecord *record) {
    sol_text_printf(text, "<h2>Statement %" PRIu64 ": %s</h2>\n", record->id, record->status);
    add_element(text, "<pre>", record->text, "</pre>\n");
    if (record->error)
        add_element(text, "<pre class=\"error\">", record->error, "</pre>\n");
    sol_text_puts(text, "<div class=\"facts\">");
    add_fact(text, "time", sol_text_duration, record->duration_nanos);
    add_fact(text, "task time", sol_text_duration, record->task_nanos);
    add_amounts(text, record->produced_rows, record->peak_bytes, record->totals);
    sol_text_puts(text, "</div>\n");
    draw_plans(text, record);
}

void sol_profile_page(SolText *text, SolRecordList records) {
    sol_text_puts(text, page_start);
    SOL_EACH (record, records)
        add_statement(text, *record);
    sol_text_puts(text, "</div></body></html>\n");
}
