#include "bench/tune/report.h"

#include "bench/tune/advice.h"
#include "bench/tune/chart.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
    "<title>ferry tune</title>\n<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1c2530; background: #fff;\n"
    "       max-width: 1100px; margin: 2em auto; padding: 0 1.2em }\n"
    "h1, h3, figure, figure p { margin: 0 } h2 { margin: 1.4em 0 .4em }\n"
    "th { text-align: left; vertical-align: top; padding-right: 1.5em; white-space: nowrap }\n"
    "tr:last-child td { font-weight: bold; color: #0b6b4f }\n"
    "pre { background: #f3f5f7; padding: .8em 1em; margin: 0; overflow-x: auto; font-size: 13px }\n"
    ".columns { display: grid; gap: 1.4em 2.5em;\n"
    "           grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)) }\n"
    "figure p, h3 small { color: #566270; font-size: 13px; font-weight: normal }\n"
    "svg { width: 100%; font-size: 12px; text-anchor: middle; fill: #1c2530 }\n"
    "line { stroke: #e1e5ea } circle { stroke: #fff } .tick { text-anchor: end; fill: #566270 }\n"
    ".value { font-size: 14px; font-weight: bold } .aside { fill: #566270 }\n"
    ".clamped { fill: #b3400f }\n"
    ".current { font-weight: bold; paint-order: stroke; stroke: #fff; stroke-width: 4px }\n"
    ".chosen { fill: #14966e; background: #14966e } .tie { fill: #8fbce6; background: #8fbce6 }\n"
    "table { border-spacing: 0 2px } .worse { fill: #d0d4d9; background: #d0d4d9 }\n"
    "i { display: inline-block; width: .9em; height: .9em; margin: 0 .4em -.1em 0 }\n"
    ".key span { margin-right: 1.4em; white-space: nowrap }\n"
    "</style></head><body>\n<h1>ferry tune</h1>\n";

typedef void text_writer(const struct study *study, struct writer *out);

/* What to put around each line of a text, and in place of a tab. */
struct markup {
    const char *before, *tab, *after;
};

static void write_marked(const struct study *study, text_writer *write, struct markup markup,
                         struct writer *out)
{
    struct writer text = {0};
    write(study, &text);
    const char *start = writer_text(&text);
    for (const char *next = start; *next != '\0'; next++) {
        if (next == start || next[-1] == '\n')
            write_format(out, "%s", markup.before);
        if (*next == '\t' || *next == '\n')
            write_format(out, "%s", *next == '\t' ? markup.tab : markup.after);
        else if (*next == '<' || *next == '>' || *next == '&')
            write_format(out, "&#%d;", *next);
        else
            write_u8(out, (uint8_t)*next);
    }
    writer_free(&text);
}

static void write_advice(const struct study *study, struct writer *out)
{
    static const struct markup plain = {"", " ", "\n"};
    write_format(out, "<p>");
    write_marked(study, advice_write_subject, plain, out);
    write_format(out, "</p>\n<table>\n");
    write_marked(study, advice_write_findings,
                 (struct markup){"<tr><th>", "</th><td>", "</td></tr>\n"}, out);
    write_format(out, "</table>\n<h2>Settings to use</h2>\n<div class='columns'>\n"
                      "<figure><p>For every channel, in qm.ini at both ends</p><pre>");
    write_marked(study, advice_write_settings, plain, out);
    write_format(out, "</pre></figure>\n<figure><p>Or for one channel, in MQSC</p><pre>");
    write_marked(study, advice_write_commands, plain, out);
    write_format(out, "</pre></figure>\n</div>\n<ul>\n");
    write_marked(study, advice_write_notes, (struct markup){"<li>", " ", "</li>\n"}, out);
    write_format(out, "</ul>\n");
}

static void write_charts(const struct study *study, struct writer *out)
{
    write_format(
        out,
        "<h2>%s</h2>\n<p>Each setting was tried with the values chosen for those before it. "
        "A bar is the median of %zu trials, and a dot is one trial. A value wins only if its "
        "trials are better more often than chance explains, and its median by %d%%. On a "
        "tie, the current value stays. &ldquo;Resent&rdquo; counts the segments that TCP "
        "retransmitted.</p>\n"
        "<p class='key'><span><i class='chosen'></i>chosen</span> <span><i class='tie'></i>"
        "a tie with it</span> <span><i class='worse'></i>worse</span></p>\n"
        "<div class='columns'>\n",
        study->order.goal == GOAL_LATENCY ? "Time from put to confirm: lower is better"
                                          : "Messages a second: higher is better",
        study->order.repeats, LEAST_GAIN_PERCENT);
    for (enum setting_id setting = 0; setting < SETTING_COUNT; setting++) {
        const struct setting_facts *row = &setting_table[setting];
        write_format(out, "<figure><h3>%d. %s <small>%s</small></h3><p>%s</p>\n", setting + 1,
                     row->title, row->attribute, row->meaning);
        chart_write(study, setting, out);
        write_format(out, "</figure>\n");
    }
    write_format(out, "</div>\n");
}

void report_write_html(const struct study *study, struct writer *out)
{
    write_format(out, "%s", head);
    write_advice(study, out);
    write_charts(study, out);
    write_format(out, "</body></html>\n");
}
