#include "bench/sweep/pg_estimate.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/study/built_in.h"
#include "engine/base/text_buffer.h"

#include <ini.h>
#include <string.h>

/* By metric. */
typedef struct PriceList {
    const char *path;
    bool has_price[METRIC_COUNT];
    bool has_source[METRIC_COUNT];
    int64_t instructions[METRIC_COUNT];
} PriceList;

static bool is_work_counter(int metric)
{
    return metric >= FIRST_COUNTER_METRIC && !metric_is_time(metric);
}

static int store_key(void *context, const char *counter, const char *key, const char *value)
{
    PriceList *prices = context;
    int metric = metric_find(counter);
    if (!is_work_counter(metric)) {
        tool_fail("%s: there is no counter \"%s\"", prices->path, counter);
    }
    if (strcmp(key, "price") == 0) {
        prices->instructions[metric] = definition_parse_number(value, 0, prices->path);
        prices->has_price[metric] = true;
    } else if (strcmp(key, "source") == 0) {
        prices->has_source[metric] = true;
    } else {
        tool_fail("%s: [%s] has the key \"%s\"; use price and source", prices->path, counter, key);
    }
    return true;
}

static PriceList read_prices(Arena *arena)
{
    PriceList prices = {.path = built_in_path(arena, "prices/postgres.ini")};
    int bad_line = ini_parse_string(io_read_text(arena, prices.path), store_key, &prices);
    if (bad_line != 0) {
        tool_fail("%s:%d: expected [counter] or key = value", prices.path, bad_line);
    }
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (prices.has_price[metric] != prices.has_source[metric]) {
            tool_fail("%s: [%s] needs both a price and a source", prices.path, metric_name(metric));
        }
    }
    return prices;
}

/* The interval is that of the counters, and says nothing about how good the prices are. */
void pg_estimate_add(Arena *arena, const Sweep *sweep)
{
    PriceList prices = read_prices(arena);
    list_for_each (Point, point, &sweep->points) {
        Estimate sum = {0};
        for (int metric = FIRST_COUNTER_METRIC; metric < METRIC_COUNT; metric++) {
            if (prices.has_price[metric] && point->has[metric]) {
                double price = (double)prices.instructions[metric];
                sum.value += price * point->metrics[metric].value;
                sum.low += price * point->metrics[metric].low;
                sum.high += price * point->metrics[metric].high;
                point->has[METRIC_PG_INSTRUCTIONS] = true;
            }
        }
        point->metrics[METRIC_PG_INSTRUCTIONS] = sum;
    }
}

const char *pg_estimate_caveat(Arena *arena, const Sweep *sweep)
{
    PriceList prices = read_prices(arena);
    TextBuffer text = text_buffer(arena);
    text_buffer_format(&text, "That is an estimate: counters times PostgreSQL's prices");
    const char *separator = ". Left out, having no price: ";
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (is_work_counter(metric) && !prices.has_price[metric] &&
            sweep_has_metric(sweep, metric, true)) {
            text_buffer_format(&text, "%s%s", separator, metric_name(metric));
            separator = ", ";
        }
    }
    text_buffer_append_character(&text, '.');
    return text.data;
}
