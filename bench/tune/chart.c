#include "bench/tune/chart.h"

#include "bench/tune/advice.h"

enum { WIDTH = 520, HEIGHT = 290, LEFT = 72, TOP = 24, BASE = 204, LINE = 17 };
enum { MOST_TICKS = 5, BAR_WIDTH = 52, DOTS_WIDTH = 24 };

struct chart {
    const struct study *study;
    enum setting_id setting;
    const struct sweep *sweep;
    double step; /* Between the ticks. */
    int ticks;
    struct writer *out;
};

/* From zero, in steps of 1, 2 or 5 times a power of ten. */
static void choose_scale(struct chart *chart)
{
    static const double factors[] = {2, 2.5, 2};
    double highest = 1;
    for (size_t i = 0; i < chart->sweep->count; i++)
        highest = QM_MAX(highest, spread_of(&chart->sweep->points[i].scores).high);
    chart->step = 1;
    for (size_t i = 0; chart->step * MOST_TICKS < highest; i++)
        chart->step *= factors[i % QM_COUNT(factors)];
    for (chart->ticks = 1; chart->step * chart->ticks < highest;)
        chart->ticks++;
}

static double level_of(const struct chart *chart, double score)
{
    return BASE - score / (chart->step * chart->ticks) * (BASE - TOP);
}

static void write_label(const struct chart *chart, const char *class, double x, double y,
                        const char *text)
{
    write_format(chart->out, "<text class='%s' x='%.1f' y='%.1f'>%s</text>", class, x, y, text);
}

static void write_grid(const struct chart *chart)
{
    for (int tick = 0; tick <= chart->ticks; tick++) {
        double score = chart->step * tick, y = level_of(chart, score);
        write_format(chart->out, "<line x1='%d' x2='%d' y1='%.1f' y2='%.1f'/>", LEFT, WIDTH, y, y);
        write_label(chart, "tick", LEFT - 8, y + 4,
                    tick == 0 ? "0" : advice_score(chart->study, score).text);
    }
}

static double middle_of(const struct chart *chart, size_t position)
{
    return LEFT + ((double)position + 0.5) * (WIDTH - LEFT) / (double)chart->sweep->count;
}

static const char *standing_of(const struct chart *chart, size_t position)
{
    const struct sweep *sweep = chart->sweep;
    if (position == sweep->chosen)
        return "chosen";
    return samples_beat(chart->study->order.goal, &sweep->points[sweep->chosen].scores,
                        &sweep->points[position].scores)
               ? "worse"
               : "tie";
}

static struct words value_of(const struct chart *chart, const struct point *point)
{
    return setting_table[chart->setting].text(setting_value(chart->setting, &point->recipe.tuning));
}

static struct words median_of(const struct chart *chart, const struct point *point)
{
    return advice_score(chart->study, spread_of(&point->scores).median);
}

static struct words batch_of(const struct chart *chart, const struct point *point)
{
    return chart->setting == SETTING_BLOCK ? words_of_count(point->recipe.batch_messages)
                                           : (struct words){""};
}

static struct words clamp_of(const struct chart *chart, const struct point *point)
{
    size_t granted = setting_value(chart->setting, &point->granted);
    return granted < setting_value(chart->setting, &point->recipe.tuning) ? words_of_size(granted)
                                                                          : (struct words){""};
}

static struct words resent_of(const struct chart *chart, const struct point *point)
{
    (void)chart;
    return words_of_number((double)point->retransmissions);
}

/* A table under the bars, without the rows that would be blank. */
static void write_captions(const struct chart *chart)
{
    static const struct caption {
        const char *title, *class;
        struct words (*text)(const struct chart *chart, const struct point *point);
    } captions[] = {{"", "value", value_of},
                    {"BATCHSZ", "aside", batch_of},
                    {"clamped", "clamped", clamp_of},
                    {"median", "score", median_of},
                    {"resent", "aside", resent_of}};
    double y = BASE + LINE + 3;
    for (const struct caption *row = captions; row < captions + QM_COUNT(captions); row++) {
        bool is_blank = true;
        for (size_t i = 0; i < chart->sweep->count; i++) {
            struct words words = row->text(chart, &chart->sweep->points[i]);
            is_blank &= words.text[0] == '\0';
            write_label(chart, row->class, middle_of(chart, i), y, words.text);
        }
        write_label(chart, "tick", LEFT - 8, y, is_blank ? "" : row->title);
        y += is_blank ? 0 : LINE;
    }
}

static void write_bar(const struct chart *chart, size_t position)
{
    const struct samples *scores = &chart->sweep->points[position].scores;
    struct spread spread = spread_of(scores);
    const char *standing = standing_of(chart, position);
    double x = middle_of(chart, position);
    double y = level_of(chart, spread.median);
    write_format(chart->out,
                 "\n<rect class='%s' x='%.1f' y='%.1f' width='%d' height='%.1f'><title>%s: %s to %s"
                 "</title></rect>",
                 standing, x - BAR_WIDTH / 2.0, y, BAR_WIDTH, BASE - y, standing,
                 advice_score(chart->study, spread.low).text,
                 advice_score(chart->study, spread.high).text);
    for (size_t i = 0; i < scores->count; i++)
        write_format(chart->out, "<circle cx='%.1f' cy='%.1f' r='3'/>",
                     x + DOTS_WIDTH * (((double)i + 0.5) / (double)scores->count - 0.5),
                     level_of(chart, scores->values[i]));
    if (position == chart->sweep->current)
        write_label(chart, "current", x, level_of(chart, spread.high) - 9, "current");
}

void chart_write(const struct study *study, enum setting_id setting, struct writer *out)
{
    struct chart chart = {
        .study = study, .setting = setting, .sweep = &study->sweeps[setting], .out = out};
    choose_scale(&chart);
    write_format(out, "<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>", WIDTH, HEIGHT,
                 setting_table[setting].title);
    write_grid(&chart);
    for (size_t i = 0; i < chart.sweep->count; i++)
        write_bar(&chart, i);
    write_captions(&chart);
    write_format(out, "</svg>\n");
}
